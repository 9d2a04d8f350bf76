import gzip
import json
import os
import signal
from datetime import timedelta
from io import BytesIO
from operator import itemgetter
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from PIL import Image

from aggregator.core.errors import Forbidden
from aggregator.intake.joining.adding import add_by_address, add_listed
from aggregator.intake.joining.submissions import submit
from aggregator.models import Blog, Category, Job, Post
from aggregator.models.transitions import Event
from aggregator.operations import retention
from aggregator.outputs.sync import copying, mirroring, snapshots
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.store import job_state
from aggregator.store.blogs import editing, removing
from aggregator.store.changelog.recording import recording
from aggregator.store.learning import rounds
from aggregator.store.poll_queue import requesting
from aggregator.store.posts import completing, mentions, moderating
from tests.support.pages import SummaryBlog, post_page
from tests.support.prose import SUBJECTS, prose
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item

OWN = {"clicks", "spice", "click_url", "thumbnails", "icon_url"}
OF_POLLING = {"next_poll_at", "last_polled_at", "failing_since", "last_error", "tier", "activity_score"}
WORD = "සිංහල"
LISTINGS = (
    "blogs/",
    "posts/?include=content&limit=100",
    f"posts/?q={quote(WORD)}",
    "posts/?tag=hiking",
    "posts/?category=walks",
    "posts/?q=hikes&sort=relevance",
    "posts/?url=blog.example/first",
    "tags/",
    "archive/",
)


def contents(source):
    def mirrored_fields(row):
        fields = {name: row[name] for name in row.keys() - OWN - OF_POLLING}
        if "blog" in row:  # A post, whose pictures are at each site's own addresses.
            fields["blog"] = row["blog"] | {"icon_url": bool(row["blog"]["icon_url"])}
            fields["thumbnails"] = row["thumbnails"] and row["thumbnails"] | {"small": "", "large": ""}
        return fields

    return {path: list(map(mirrored_fields, source.everything(path))) for path in LISTINGS}


@pytest.mark.deployment
def test_a_mirror_stays_equal_to_upstream_through_changes_outages_expiry_and_a_restore(
    serve, instance, member, site, api, tmp_path, settings
):
    def mirror_catches_up():
        expected = contents(api)
        eventually(lambda: contents(mirror) == expected, pause=0.2)

    def pause_mirror(paused):
        os.killpg(process.pid, signal.SIGSTOP if paused else signal.SIGCONT)

    picture = BytesIO()
    Image.new("RGB", (640, 480), "teal").save(picture, "PNG")
    site.pages["/picture.png"] = Reply(picture.getvalue(), headers={"Content-Type": "image/png"})
    first = item("First", text=f'<p>{WORD}</p><img src="{site.url}/picture.png">', tags=["Hiking"], date=ago(days=9))
    Category.objects.create(slug="walks", name="Walks", rules="hiking")
    kept, hidden, removed = (member(groups=groups, site=site.url) for groups in (["Friends"], [], []))
    kept.publish(first, item("Second", date=ago(days=8)))
    hidden.publish(item("Third", guid="urn:third", text="<p>An opening.</p><pre>and more</pre>"), item("Off topic"))
    member(path="/private/0123456789abcdef/feed", site=site.url).publish(item("From a secret feed"))
    editing.edit(hidden.id, exclude="Off", excerpt_only=True, handle="third")
    Post.objects.filter(title="Second").update(archived=True)
    removed.publish(*(item(f"Number {number}") for number in range(mirroring.SNAPSHOT_BATCH_ROWS)))
    summaries = SummaryBlog(site, head="")
    summaries.read(summaries.entry("Ella", post_page("Ella", head='<meta name="author" content="Ann">')))
    completing.correct_language(summaries.post("Ella").pk, "ta")
    settings.THUMBNAILS = True
    snapshots.build()
    upstream = serve(BLOGWIRE_THUMBNAILS="on")
    assert upstream.call(api.get(f"posts/{kept.post('First').pk}/")["thumbnails"]["large"]).status == 200
    site.pages["/favicon.ico"] = site.pages["/picture.png"]
    assert upstream.call(api.get(f"blogs/{kept.id}/")["icon_url"]).status == 200
    mirror = instance(BLOGWIRE_UPSTREAM=upstream.url, BLOGWIRE_THUMBNAILS="on")
    requests_so_far = len(site.requests)
    process = mirror.start("up")
    mirror_catches_up()
    assert all(contents(mirror).values())
    assert api.titles("q=kingfisher&author=Ann") == ["Ella"]
    assert mirror.everything("posts/?q=kingfisher") == []

    post = mirror.everything("posts/?tag=hiking")[0]
    assert mirror.call(post["thumbnails"]["small"]).status == 200
    assert len(site.requests) == requests_so_far
    assert mirror.call(post["click_url"], headers={"User-Agent": "Mozilla/5.0"}).status == 302
    token = mirror.run("token", "staff").stdout.strip()
    assert mirror.call("blogs/", {"url": site.url}, token=token).status == 403
    assert mirror.call("submissions/", {"url": site.url}).status == 403
    for method in ("PATCH", "DELETE"):
        assert mirror.call(f"blogs/{kept.id}/", {}, method=method, token=token).status == 403

    kept.publish(item("New"), first.replace("Hiking", "HIKING"), item("Second", date=ago(days=8), text="Edited"))
    editing.edit(kept.id, name="Renamed", groups=["Family"])
    moderating.apply_to_posts(Post.objects.filter(title="New"), Event.HIDE)
    editing.edit(hidden.id, status="hidden")
    editing.edit(summaries.id, read_pages=False)
    removing.remove(removed.id)
    mirror_catches_up()

    upstream.kill()
    editing.edit(hidden.id, status="active")
    eventually(lambda: "Following upstream" in mirror.log.read_text())
    assert mirror.call("/healthz").status == 200
    upstream.start("web")
    mirror_catches_up()
    call_command("backup", tmp_path / "backup")

    pause_mirror(True)
    moderating.apply_to_posts(Post.objects.filter(title="Second"), Event.HIDE)
    removing.remove(hidden.id)
    member(site=site.url).publish(item("While away"))
    retention.prune_hourly(timezone.now() + timedelta(days=31))
    snapshots.build()
    pause_mirror(False)
    mirror_catches_up()

    pause_mirror(True)
    call_command("restore", tmp_path / "backup", "--replace")
    kept.publish(item("Under a used id"), first)
    snapshots.build()
    pause_mirror(False)
    mirror_catches_up()

    assert mirror.log.read_text().count("Starting over") == 2
    assert "Traceback" not in mirror.log.read_text()
    assert mirror.everything("posts/?tag=hiking")[0]["clicks"] == 1
    assert kept.post("First").clicks == 0
    assert len(site.asked("/picture.png")) == 1
    assert len([seen for seen in site.requests if seen.path.startswith("/feed")]) == 7  # one for each `publish`


def test_a_mirror_refuses_a_database_with_blogs_of_its_own(settings, site, member):
    settings.UPSTREAM = site.url
    mirroring.catch_up()  # having once tried to be a mirror is no licence
    settings.UPSTREAM = ""
    member()
    settings.UPSTREAM = site.url
    with pytest.raises(CommandError, match="blogs of its own"):
        call_command("token", "any")


def test_a_broken_snapshot_removes_nothing_and_is_asked_for_again_after_a_pause(settings, site, blog):
    blog.publish(item("Kept"))
    Blog.objects.update(is_mirrored=True)
    settings.UPSTREAM = site.url
    header = json.dumps({"type": "snapshot", "cursor": "00000000-1"}).encode() + b"\n"
    for reply in (Reply(status=202), "", "<html>", gzip.compress(header)[:-4]):
        site.pages["/api/v1/snapshot/"] = reply
        Job.objects.all().delete()
        mirroring.catch_up()
        mirroring.catch_up()
        assert job_state.state_of(mirroring.JOB).keys() == {"error"}
    assert blog.titles == ["Kept"]
    assert len(site.asked("/api/v1/snapshot/")) == 4


def test_a_mirror_refuses_every_change_to_blogs_and_posts_and_asks_no_blog_anything(blog, site, settings, api):
    blog.publish(item("Kept"))
    site.requests.clear()
    settings.UPSTREAM = "https://upstream.example"
    for change in (
        lambda: add_by_address(site.url + "/new"),
        lambda: add_listed([ListedBlog(site.url + "/new")]),
        lambda: submit(site.url + "/new"),
        lambda: editing.edit(blog.id, name="Mine"),
        lambda: editing.decide(blog.id, Event.HIDE),
        lambda: removing.remove(blog.id),
        lambda: moderating.apply_to_posts(Post.objects.all(), Event.HIDE),
        lambda: requesting.refresh(blog.row, by_staff=False),
        requesting.make_all_due,
    ):
        with pytest.raises(Forbidden, match=r"managed at https://upstream\.example"):
            change()
    assert api.titles() == ["Kept"]
    assert site.requests == []
    assert Blog.objects.count() == 1


@pytest.mark.deployment
def test_a_mirror_finds_what_upstream_finds(serve, instance, member, api):
    def found(source):
        post = next(post for post in source.everything("posts/?limit=100") if post["title"] == "Answered")
        paths = ("posts/?sort=discussed", f"posts/{post['id']}/related/", f"posts/{post['id']}/mentions/")
        stories = [[told["id"] for told in story["posts"]] for story in source.everything("stories/")]
        findings = itemgetter("id", "mentions", "categories", "category_source")
        return [stories, *(list(map(findings, source.everything(path))) for path in paths)]

    for subject, words in SUBJECTS.items():
        Category.objects.get_or_create(slug=subject, defaults={"rules": subject})  # an earlier test may have flushed it
        member().publish(
            *(item(f"{subject} {n}", text=prose(f"{subject}{n}", words), tags=[subject]) for n in range(8))
        )
    member().publish(item("Answered", text=prose(1, SUBJECTS["food"]), date=ago(days=2)))
    member().publish(item("Answer", text='<a href="https://blog.example/answered">Yes</a>', date=ago(days=1)))
    mentions.update_links()
    rounds.learn()
    snapshots.build()
    expected = found(api)
    assert all(expected)
    assert expected[1][0][1:] == (1, ["food"], "learned")

    mirror = instance(BLOGWIRE_UPSTREAM=serve().url)
    token = mirror.run("token", "past the cache").stdout.strip()
    mirror.start("up")
    uncached = SimpleNamespace(everything=lambda path: mirror.everything(path, token))
    eventually(lambda: mirror.everything("stories/") and found(uncached) == expected, pause=0.2)
    eventually(lambda: mirror.call("posts/?q=answerde", token=token).json()["suggestion"] == "answered")


def test_a_mirror_knows_that_a_post_is_sensitive(blog, api):
    rating = '<media:rating xmlns:media="http://search.yahoo.com/mrss/">adult</media:rating>'
    post = blog.publish(item("Late", more=rating)).post("Late")
    from_upstream = api.get(f"posts/{post.pk}/")
    Post.objects.update(is_sensitive=False)
    with recording() as log:
        copying.copy("post", [from_upstream], log)
    assert Post.objects.get().is_sensitive
