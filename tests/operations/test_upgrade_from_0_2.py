"""Checks that a site that 0.2.0 built opens whole, with its copies, decisions, owners, picks, archive and moves."""

import json
import re

import pytest

from tests.support.pages import OPENING, picture_tag, post_page
from tests.support.releases import released_program
from tests.support.sites import ago, item, rss

pytestmark = pytest.mark.deployment

RELEASE = "bb7b31e"
DATE = ago(hours=3)
TEXT = "It rained all week, and the tanks are full again at last."


def article(title):
    link = f"https://ann.example/{title.lower()}"
    return item(title, link, guid=f"tag:ann.example,2026:{title}", date=DATE, text=f"{title}. {TEXT}")


SHARED, HIDDEN, ERASED, WRONGED = map(article, ["Shared", "Hidden", "Erased", "Wronged"])
OWN = [item(title, f"https://ann.example/{title}", date=ago(days=2)) for title in ("Retracted", "Cats")]
QUOTE_A_SECRET_ADDRESS = """
from aggregator.models import Poll
Poll.objects.update(detail="It redirects to https://a.example/s3cr3t/feed, which is empty.")
"""


CROSS_POSTED = (
    f"{TEXT} The paddy is green up to the temple, and the buffaloes have not left the water since Monday."
    " We shall walk round the lake as soon as the path is dry."
)
NEW_FIELDS = {
    "backlog",
    "is_sensitive",
    "is_summary",
    "reading_minutes",
    "comments",
    "comments_url",
    "read_pages",
    "suggestion",
}
NEW_FIELDS |= {"width", "height", "color", "followers", "held_for", "announce"}


def as_released(document):
    is_in_owners_list = "kept_out_by" in document
    left_out = NEW_FIELDS | {"language"} if is_in_owners_list else NEW_FIELDS
    if "proof" in document:
        left_out = left_out | {"language", "last_move", "other_owners"}
    if "groups" not in document:  # A post's blog has gained these, and a whole blog always had them.
        left_out = left_out | {"icon_url", "excerpt_only"}
    return {name: value for name, value in document.items() if name not in left_out}


class UsedSite:
    def __init__(self, blogwire, site):
        self.site = site
        self.ids = {}
        self.staff = blogwire.run("token", "staff").stdout.strip()
        blogwire.start("web")
        self.first_cursor = blogwire.call("changes/").json()["cursor"]
        self.reader = blogwire.call("readers/", {}).json()["token"]
        self.serve("ann", SHARED, HIDDEN, ERASED, *OWN)
        self.serve("bo", SHARED, HIDDEN, ERASED, WRONGED)
        self.serve("cy", item("Of Cy", date=ago(days=1)))
        site.pages["/ella"] = post_page("Ella", head=picture_tag("/ella.jpg"))
        summary = item("Ella", f"{site.url}/ella", date=ago(days=3), text=OPENING.format(title="Ella"))
        self.serve("ed", summary, item("Twice", "https://ed.example/1", date=ago(days=5), text=CROSS_POSTED))
        self.serve("fay", item("Twice", "https://fay.example/1", date=ago(days=4), text=CROSS_POSTED))
        for name in ("ann", "bo", "cy", "ed", "fay"):
            self.ids[name] = self.ask(blogwire, "POST", "blogs/", {"url": f"{site.url}/{name}"})["id"]
        blogwire.run("poll", "--all")
        self._decide(blogwire)
        self._own(blogwire)
        self._move_wrongly_and_load(blogwire)
        self._pick(blogwire)

    def serve(self, name, *items, head=""):
        self.site.pages[f"/{name}"] = rss(*items, name=name, site=f"https://{name}.example/", head=head)

    def ask(self, blogwire, method, path, body=None, token=None):
        answer = blogwire.call(path, body, method=method, token=token or self.staff)
        assert answer.status < 300, (path, answer.body)
        return answer.json() if answer.body else None

    def posts(self, blogwire, name):
        return {post["title"]: post["id"] for post in blogwire.everything(f"posts/?blog={self.ids[name]}", self.staff)}

    def _decide(self, blogwire):
        """Hides and erases posts. Bo's repost is hidden before Ann's own post comes, which 0.2.0 then hides too."""
        self.of_ann = self.posts(blogwire, "ann")
        self.of_bo = self.posts(blogwire, "bo")
        self.ask(blogwire, "PATCH", f"posts/{self.of_ann['Hidden']}/", {"hidden": True})
        self.ask(blogwire, "DELETE", f"posts/{self.of_ann['Erased']}/")
        self.ask(blogwire, "PATCH", f"posts/{self.of_bo['Wronged']}/", {"hidden": True})

    def _own(self, blogwire):
        claim = {"blog": self.ids["ann"]}
        proof = self.ask(blogwire, "POST", "me/blogs/", claim, self.reader)["proof"]
        self.serve("ann", WRONGED, SHARED, HIDDEN, ERASED, *OWN, head=f"<description>{proof}</description>")
        assert self.ask(blogwire, "POST", "me/blogs/", claim, self.reader)["verified"]
        self.ask(blogwire, "PATCH", f"posts/{self.of_ann['Retracted']}/", {"hidden": True}, self.reader)
        self.ask(blogwire, "PATCH", f"blogs/{self.ids['ann']}/", {"exclude": "Cats"}, self.reader)

    def _move_wrongly_and_load(self, blogwire):
        self.serve("stranger", item("Not of Cy", "https://stranger.example/1", date=ago(hours=1)))
        self.ask(blogwire, "PATCH", f"blogs/{self.ids['cy']}/", {"feed_url": f"{self.site.url}/stranger"})
        blogwire.run("poll", "--all")
        old = [{"feed_url": f"{self.site.url}/cy", "title": f"Old {n}", "published_at": "2015-03-01"} for n in range(3)]
        (blogwire.folder / "archive.jsonl").write_text("\n".join(map(json.dumps, old)))
        blogwire.run("load", "archive.jsonl")

    def _pick(self, blogwire):
        for pick in (f"saved/{self.of_ann['Shared']}", f"following/{self.ids['ann']}", f"muted/{self.ids['bo']}"):
            self.ask(blogwire, "PUT", f"me/{pick}/", token=self.reader)
        self.ask(blogwire, "POST", "me/read/", {"posts": [self.of_ann["Shared"]]}, self.reader)

    def everything_seen(self, blogwire):
        def seen(path, token):
            text = json.dumps(self.ask(blogwire, "GET", path, token=token)).replace(blogwire.url, "")
            text = re.sub(r'"[0-9a-f]{8}-(\d+)"', r"\1", text)  # a restore gives cursors a new first part
            return json.loads(text, object_hook=as_released)

        of_staff = ["posts/?include=content", f"posts/?blog={self.ids['bo']}", "posts/?q=tanks", "blogs/", "archive/"]
        of_staff += ["stats/", f"changes/?since={self.first_cursor}"]
        of_reader = ["posts/", "posts/?saved=true", "me/saved/", "me/following/", "me/muted/", "me/read/", "me/unread/"]
        of_reader += ["me/blogs/", f"me/blogs/{self.ids['ann']}/posts/"]
        return [seen(path, self.staff) for path in of_staff] + [seen(path, self.reader) for path in of_reader]


def test_a_site_of_0_2_opens_whole_and_its_decisions_hold(instance, site, tmp_path):
    in_place = instance(migrated=False)
    restored = instance(migrated=False)
    in_place.program = released_program(RELEASE, tmp_path)
    community = UsedSite(in_place, site)
    assert in_place.run("showmigrations", "aggregator").stdout.split()[-1] == "0013_many_machines"
    in_place.run("shell", "--command", QUOTE_A_SECRET_ADDRESS)
    before = community.everything_seen(in_place)
    assert set(community.posts(in_place, "ann")) == {"Shared"}
    in_place.run("backup", tmp_path / "backup.gz")
    in_place.kill()

    in_place.program = restored.program
    restored.run("restore", tmp_path / "backup.gz")
    for blogwire in (in_place, restored):
        blogwire.start("web")
        assert community.everything_seen(blogwire) == before
        assert_stored_posts_are_completed(blogwire, community)
        assert_decisions_hold(blogwire, community, site)
        blogwire.kill()


def assert_stored_posts_are_completed(blogwire, community):
    """No feed is due, so this is all done from what 0.2.0 stored."""
    assert "Read 1 posts' pages" in blogwire.run("poll").stdout
    (found,) = blogwire.everything("posts/?q=kingfisher", community.staff)
    assert found["image_url"].endswith("/ella.jpg")
    twice = blogwire.everything("posts/?q=buffaloes", community.staff)
    assert [post["blog"]["name"] for post in twice] == ["ed"]


def assert_decisions_hold(blogwire, community, site):
    polls = blogwire.call(f"blogs/{community.ids['cy']}/polls/").body.decode()
    assert "It redirects to an address at a.example, which is empty." in polls

    def titles(name):
        return set(community.posts(blogwire, name))

    community.serve("di", HIDDEN, ERASED)
    community.ids["di"] = community.ask(blogwire, "POST", "blogs/", {"url": f"{site.url}/di"})["id"]
    blogwire.run("poll", "--all")
    assert titles("ann") == {"Shared", "Wronged"}, "the author's post is not hidden with a copy"
    assert titles("bo") == {"Shared"}
    assert titles("di") == set()

    community.ask(blogwire, "PATCH", f"posts/{community.of_ann['Hidden']}/", {"hidden": False})
    assert titles("bo") == {"Shared", "Hidden"}
    assert titles("di") == {"Hidden"}

    community.ask(blogwire, "PATCH", f"blogs/{community.ids['cy']}/", {"feed_url": f"{site.url}/cy"})
    assert titles("cy") == {"Of Cy", "Old 0", "Old 1", "Old 2"}
    assert '"level":"error"' not in blogwire.log.read_text()
