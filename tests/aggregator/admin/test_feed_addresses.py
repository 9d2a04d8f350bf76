"""The public is given a feed's address whole or not at all, and staff review the doubtful ones."""

import gzip

import feedparser
import pytest

from aggregator.intake.fetching import parsing
from aggregator.models import Blog, Post
from aggregator.operations.moderation import daily_email
from aggregator.outputs.sync import copying, snapshots
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import recording
from tests.support.commands import command
from tests.support.sites import Reply, item, rss

TOKEN = "u3wbDvo4lRit0lRZ5R0m"
DOUBTFUL = f"/{TOKEN}/feed"
SECRET = f"/feed?tag=tea&token={TOKEN}"


@pytest.fixture
def shown(api):
    return lambda blog: api.get(f"blogs/{blog.id}/")["feed_url"]


@pytest.fixture
def everything_public(api, client, tmp_path):
    def gather(blog):
        snapshots.build()
        paths = ["blogs/", f"blogs/{blog.id}/polls/", "posts/?include=content", "blogs.opml"]
        paths += [f"posts.{form}" for form in ("atom", "rss", "json")]
        public = [api.call("GET", path).content for path in paths]
        public.append(api.graphql("{ blogs { edges { node { feedUrl } } } }"))
        public.append(gzip.decompress(api.call("GET", "snapshot/").content))
        public += [client.get(f"/go/{post.pk}/")["Location"] for post in blog.posts]
        public.append(command("publish", tmp_path / "site"))
        return str(public + [path.read_bytes() for path in (tmp_path / "site").iterdir()])

    return gather


@pytest.mark.parametrize("path", [DOUBTFUL, SECRET])
@pytest.mark.parametrize("names_itself_as_its_site", [False, True])
def test_neither_a_secret_nor_a_cut_address_is_public(member, site, everything_public, path, names_itself_as_its_site):
    blog = member(path=path)
    plain_path = path.partition("?")[0]
    home = blog.url if names_itself_as_its_site else ""
    site.pages[plain_path] = rss(item("One", None, text='<a href="#note">1</a><img src="one.png">'), site=home)
    assert blog.poll().titles == ["One"]
    site.pages[f"/new{plain_path}"] = rss(name="Other")
    site.pages[plain_path] = Reply(status=301, headers={"Location": f"/new{path}"})
    assert "admin has to decide" in blog.poll().row.health.last_error
    public = everything_public(blog)
    assert TOKEN not in public
    assert f"{site.url}/feed" not in public


def test_a_secret_that_a_feed_repeats_in_its_links_is_not_public(member, site, everything_public):
    blog = member(path=SECRET)
    site.pages["/feed"] = rss(item("One", text=f'<a href="https://blog.example/file?token={TOKEN}">File</a>'))
    assert blog.poll().titles == ["One"]
    assert TOKEN not in everything_public(blog)


def test_a_feeds_older_page_is_still_asked_for_with_its_secret():
    body = rss(item("One"), head='<atom:link rel="next" href="feed?page=2"/>').encode()
    parsed = parsing.parse(body, parsing.FeedSource(f"https://a.example{DOUBTFUL}"))
    assert parsed.feed.next_url == f"https://a.example{DOUBTFUL}?page=2"


@pytest.mark.parametrize("query", ["lang_code=si", "key=news"])
def test_an_innocent_address_is_given_whole(member, site, api, shown, query):
    blog = member(path=f"/feed?{query}")
    site.pages["/feed"] = rss(item("One"))
    assert shown(blog.poll()) == blog.url
    assert [listed.feed_url for listed in read_list(api.call("GET", "blogs.opml").content).blogs] == [blog.url]
    assert feedparser.parse(api.call("GET", "posts.rss").content).entries[0].source.href == blog.url


def test_a_doubtful_address_waits_on_the_dashboard_until_it_is_called_public(member, admin, staff, shown):
    blog = member(path=DOUBTFUL)
    _ = member()
    assert shown(blog) is None
    assert staff.get(f"blogs/{blog.id}/")["feed_url"] == blog.url
    assert blog.url in admin.get("/admin/")
    assert len(admin.listed("blog/?trouble=doubtful")) == 1
    assert "Nothing is waiting" in admin.post(f"blog/{blog.id}/do/show_feed_url/?dashboard", {"about": blog.url})
    assert shown(blog) == blog.url


def test_staff_can_call_any_address_secret(blog, admin, shown):
    assert "Nothing is waiting" in admin.post(f"blog/{blog.id}/do/withhold_feed_url/?dashboard")
    assert shown(blog) is None


def test_a_plain_secret_cannot_be_called_public(member, admin, shown):
    blog = member(path=SECRET)
    assert "does not apply" in admin.post(f"blog/{blog.id}/do/show_feed_url/")
    assert shown(blog) is None


@pytest.mark.parametrize(("answer", "path"), [("show_feed_url", f"/{TOKEN}/other"), ("withhold_feed_url", "/plain")])
def test_staff_are_asked_again_about_a_new_address(member, site, admin, shown, answer, path):
    blog = member(path=DOUBTFUL)
    admin.post(f"blog/{blog.id}/do/{answer}/")
    editing.edit(blog.id, feed_url=site.url + path)
    assert shown(blog) is None
    assert site.url + path in admin.get("/admin/")


def test_an_answer_does_not_reach_an_address_that_came_after_the_page_was_shown(member, site, admin, shown):
    blog = member(path=DOUBTFUL)
    assert f'name="about" value="{blog.url}"' in admin.get("/admin/")
    editing.edit(blog.id, feed_url=f"{site.url}/{TOKEN}/other")
    assert "has changed since" in admin.post(f"blog/{blog.id}/do/show_feed_url/", {"about": blog.url})
    assert shown(blog) is None


def test_an_answer_reaches_the_snapshot(member, admin, api):
    blog = member(path=DOUBTFUL)
    snapshots.build()
    admin.post(f"blog/{blog.id}/do/show_feed_url/")
    snapshots.build()
    assert blog.url.encode() in gzip.decompress(api.call("GET", "snapshot/").content)


def test_the_daily_email_asks_about_an_address_without_quoting_it(member, smtp):
    member(path=DOUBTFUL)
    daily_email.send_if_due()
    (mail,) = smtp.mails
    assert "may hold a secret" in str(mail)
    assert TOKEN not in str(mail)


def test_a_mirror_shows_just_the_addresses_that_upstream_does(member, api):
    upstream = api.get(f"blogs/{member().id}/")
    Blog.objects.all().delete()
    for addresses in ([None, None], [f"https://a.example{DOUBTFUL}", None], [None, None]):
        with recording() as log:
            copying.copy("blog", [upstream | {"id": pk, "feed_url": url} for pk, url in enumerate(addresses, 1)], log)
        assert [blog.public_feed_url or None for blog in Blog.objects.order_by("pk")] == addresses


def test_a_secret_that_only_staff_know_of_stays_out_of_links(member, everything_public):
    blog = member(path="/sesame/feed")
    blog.publish(item("One", "one", date="2020-05-01T10:07", text='<img src="one.png">'), site="")
    assert "is secret" in command("settle", blog.url, "secret")
    assert blog.poll().titles == ["One"]
    assert "sesame" not in everything_public(blog)


def test_an_entrys_id_loses_a_secret_that_was_stored_in_it(member, site, everything_public):
    blog = member(path=SECRET)
    site.pages["/feed"] = rss(item("One", guid="one-"), item("Two", guid="two"))
    blog.poll()
    Post.objects.filter(guid="one-").update(guid=f"one-{TOKEN}")  # Version 0.2.0 stored it like this.
    site.pages["/feed"] = rss(item("One", guid=f"one-{TOKEN}", text="New"), item("Two", guid="new two"))
    assert sorted(blog.poll().titles) == ["One", "Two"]
    assert TOKEN not in everything_public(blog)
    assert blog.post("Two").entry_id == "two"


def test_a_site_with_no_admin_can_show_a_doubtful_address_but_no_plain_secret(member, shown):
    doubtful = member(path=DOUBTFUL)
    secret = member(path=SECRET)
    command("settle", doubtful.url, "public")
    command("settle", secret.url, "public", fails=True)
    assert shown(doubtful) == doubtful.url
    assert shown(secret) is None
