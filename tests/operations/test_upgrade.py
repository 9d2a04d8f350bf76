"""Checks that a site that the first release built opens whole, both from its database and from its backup."""

import json
import re
from urllib.parse import quote

import pytest
from standardwebhooks import Webhook

from tests.support.releases import released_program
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item, rss

pytestmark = pytest.mark.deployment

RELEASE = "933c6a7"
NEW_FIELDS = {
    *("saved", "following", "muted", "etag"),
    "attachments",
    "suggestion",
    "found_at",
    "names",
    "chosen",
    "mentions",
    "category_source",
    "snippet",
    "snippet_matches",
    "added_at",
    *("handle", "exclude", "only_tags", "excerpt_only", "failing_since", "notes", "archived", "backlog", "entry_id"),
    "is_sensitive",
    *("found", "searching", "reason", "reason_code", "problem_code", "_source", "date_modified"),
    *("is_summary", "reading_minutes", "comments", "comments_url", "read_pages"),
    *("width", "height", "color", "announce"),
}
BROWSER = {"User-Agent": "Mozilla/5.0 Firefox/130.0"}
PROSE = '<p>It rained <b>all</b> week, and the <a href="/tanks">tanks</a> are full again.</p><pre>\n\nrain --more</pre>'
ANSWER = '<a href="https://blog.example/monsoon">C++ hackers</a>'
# The release runs this, so it imports from the release's own modules.
IN_ITS_ADMIN = """
from django.contrib.auth.models import User
from aggregator.credentials import issue
from aggregator.models import Category, ClientKey, Post
from aggregator.posts import visibility
visibility.hide(Post.objects.filter(title="Rude"))
Category.objects.create(slug="rain", name="Rain", rules="monsoon")
User.objects.create_superuser("volunteer", password="a long password")
print(issue(ClientKey(name="A front end")))
"""
IN_TODAYS_ADMIN = """
from django.contrib.auth import authenticate
from aggregator.models import Post
from aggregator.models.transitions import Event
from aggregator.store.posts.moderating import apply_to_posts
from django.contrib.auth.models import Group
assert Group.objects.get(name="Moderator").permissions.filter(codename="change_post").exists()
assert authenticate(username="volunteer", password="a long password")
apply_to_posts(Post.objects.filter(title="Rude"), Event.RESTORE)
"""
INDEXING = """
from aggregator.store.learning import vocabulary
from aggregator.store.posts import mentions, reindexing
reindexing.reindex_posts()
mentions.update_links()
vocabulary.update_vocabulary()
"""
WAIT_FOR_RESANITISING = """
from aggregator.store.job_state import state_of
from tests.support.servers import eventually
eventually(lambda: state_of("resanitising").get("before", 1) is None, 60)
"""


def as_released(document):
    """Returns a JSON object without the fields that have been added or changed since the release."""
    new = set(NEW_FIELDS)
    if "groups" in document:  # a blog
        new |= {"categories", "filter"}
    else:  # a post's blog has gained these, which a whole blog had already
        new |= {"icon_url", "excerpt_only"}
    if "date_published" in document:  # an entry in a feed, whose id in the release was not its blog's own
        new.add("id")
    return {name: value for name, value in document.items() if name not in new}


class UsedSite:
    """Fills a Blogwire with blogs in every status, and with what readers, front ends and staff make of them."""

    def __init__(self, blogwire, site):
        self.site = site
        self.ids = {}
        self.diary = [
            item("Monsoon", date=ago(hours=5), text=PROSE, tags=["Travel"], author="Ann", guid="1"),
            item("අද උදේ අපි ගමට ගියා", "https://blog.example/si", date=ago(days=2), text="ගමන හරිම ලස්සනයි."),
            item("Rude", date=ago(days=3)),
            item("Undated"),
        ]
        self.staff = blogwire.run("token", "staff").stdout.strip()
        blogwire.start("web")
        self.first_cursor = blogwire.call("changes/").json()["cursor"]
        self._add_blogs(blogwire)
        self.key = blogwire.run("shell", "-v0", "-c", IN_ITS_ADMIN).stdout.strip()
        self._read(blogwire)
        self.webhook = blogwire.call("webhooks/", {"url": f"{site.url}/hook"}, token=self.staff).json()
        site.pages["/hook"] = Reply(status=204)

    def serve_diary(self, *items):
        feed = rss(*items, name="diary")
        etag = f'"{len(items)}"'
        self.site.pages["/diary"] = lambda seen: (
            Reply(status=304) if seen.headers.get("if-none-match") == etag else Reply(feed, headers={"ETag": etag})
        )

    def patch(self, blogwire, name, /, **fields):
        return blogwire.call(f"blogs/{self.ids[name]}/", fields, method="PATCH", token=self.staff).json()

    def _add_blogs(self, blogwire):
        site = self.site
        for name in ("diary", "held", "hidden", "paused", "gone", "pending", "removed"):
            text = ANSWER if name == "paused" else None
            site.pages[f"/{name}"] = rss(item(f"Of {name}", date=ago(days=4), text=text), name=name)
            if name == "diary":
                self.serve_diary(*self.diary)
            if name == "pending":
                self.submission = blogwire.call("submissions/", {"url": f"{site.url}/pending"}).json()["status_url"]
            else:
                self.ids[name] = blogwire.call("blogs/", {"url": f"{site.url}/{name}"}, token=self.staff).json()["id"]
        blogwire.run("poll", "--all")
        for name in ("held", "hidden"):
            site.pages[f"/{name}"] = rss(item(f"Spam of {name}", f"https://pills.example/{name}"), name="Pills")
        site.pages["/gone"] = Reply(status=410)
        blogwire.run("poll", "--all")
        self.patch(blogwire, "diary", groups=["Hill country"], name="Ann's diary")
        self.patch(blogwire, "hidden", status="hidden")
        self.patch(blogwire, "paused", status="paused")
        blogwire.call(f"blogs/{self.ids['removed']}/", method="DELETE", token=self.staff)

    def _read(self, blogwire):
        (post,) = blogwire.everything("posts/?q=monsoon")
        blogwire.call(f"/go/{post['id']}/", headers=BROWSER)
        self.reader = blogwire.call("readers/", {}).json()["token"]
        blogwire.call("me/read/", {"posts": [post["id"]]}, token=self.reader)
        self.marks_cursor = blogwire.call("me/read/", token=self.reader).json()["cursor"]
        blogwire.call("me/read/", {"blog": self.ids["paused"]}, token=self.reader)
        saved = {"name": "Hills", "filter": {"group": "hill country", "sort": "popular", "unread": True}}
        self.list = blogwire.call("lists/", saved, token=self.reader).json()
        blogwire.call("lists/", {"name": "Staff picks", "filter": {"ids": [post["id"]]}}, token=self.staff)
        self.next_pages = [
            blogwire.call(f"{path}limit=1", token=self.reader).json()["next"]
            for path in ("posts/?", "posts/?sort=popular&", "blogs/?")
        ]

    def everything_seen(self, blogwire):
        """Returns what both APIs answer, with every credential and cursor that was given out."""

        def ask(path, token=self.staff, **options):
            answer = blogwire.call(path, token=token, **options)
            assert answer.status == 200, (path, answer.body)
            # After a restore, the part of a change cursor before its hyphen is new.
            text = re.sub(r'"[0-9a-f]{8}-(\d+)"', r"\1", answer.body.decode().replace(blogwire.url, ""))
            return json.loads(text, object_hook=as_released)

        of_staff = [
            *(
                "posts/?include=content",
                "posts/?sort=popular",
                f"posts/?q={quote('ගමට')}",
                "posts/?category=travel&tag=travel",
            ),
            *("blogs/?status=active,held,hidden,paused,gone,pending", "blogs/?sort=popular", "groups/", "categories/"),
            *("languages/", "stats/", "webhooks/", "lists/", f"changes/?since={self.first_cursor}", self.submission),
            f"blogs/{self.ids['diary']}/polls/",
        ]
        of_reader = ["posts/", f"posts/?list={self.list['id']}", "lists/", "me/unread/", "me/read/"]
        of_reader += [f"me/read/?since={self.marks_cursor}", *self.next_pages]
        query = {"query": "{ posts { edges { cursor node { id title contentHtml read blog { name tier groups } } } } }"}
        seen = {path: ask(path) for path in of_staff} | {
            f"reader: {path}": ask(path, self.reader) for path in of_reader
        }
        seen["graphql"] = ask("/graphql/", self.reader, body=query)
        seen["key"] = ask("posts/", None, headers={"X-API-Key": self.key})
        seen["feed"] = ask(self.list["feed_url"].replace(".atom", ".json"), None)["items"]
        for page in seen.values():  # the release spells links in another order, and its links are among the paths above
            if "next" in page:
                page["next"] = bool(page["next"])
                page["previous"] = bool(page["previous"])
        return seen


def test_a_site_of_the_release_opens_whole_and_goes_on_working(instance, site, tmp_path):
    in_place = instance(migrated=False)
    restored = instance(migrated=False)
    todays_program = in_place.program
    in_place.program = released_program(RELEASE, tmp_path)
    community = UsedSite(in_place, site)
    assert in_place.run("showmigrations", "aggregator").stdout.split()[-1] == "0004_quick_compression"
    before = community.everything_seen(in_place)
    titles = [post["title"] for post in before["posts/?include=content"]["results"]]
    assert len(titles) == 6
    assert not any(word in str(titles) for word in ("Rude", "Spam", "hidden", "pending"))
    in_place.run("backup", tmp_path / "backup.gz")
    in_place.kill()

    in_place.program = todays_program
    restored.run("restore", tmp_path / "backup.gz")
    for blogwire in (in_place, restored):
        community.serve_diary(*community.diary)
        blogwire.start("web")
        assert community.everything_seen(blogwire) == before
        assert_is_indexed_while_it_serves(blogwire, community.staff)
        assert_goes_on_working(blogwire, community, site)
        blogwire.kill()


def assert_is_indexed_while_it_serves(blogwire, token):
    def titles_and_mentions(query):
        return [(post["title"], post["mentions"]) for post in blogwire.everything(f"posts/?{query}", token)]

    def found():
        queries = ("q=hackers", "q=hacker", "q=c%2B%2B", "q=travel", "author=ann", "sort=discussed&q=tanks")
        return list(map(titles_and_mentions, queries))

    answer = [("Of paused", 0)]
    monsoon = [("Monsoon", 1)]
    assert found() == [answer, [], [], [], [], [("Monsoon", 0)]]
    assert [tag["name"] for tag in blogwire.everything("tags/")] == ["Travel"]
    blogwire.run("shell", "-c", INDEXING)
    assert found() == [answer] * 3 + [monsoon] * 3
    assert blogwire.call("posts/?q=monsono", token=token).json()["suggestion"] == "monsoon"


def assert_goes_on_working(blogwire, community, site):
    head = blogwire.call("changes/", token=community.staff).json()["cursor"]
    site.requests.clear()
    blogwire.run("poll", "--all")
    assert "if-none-match" not in site.asked("/diary")[0].headers, "today's rules read every feed again"
    blogwire.start("worker")
    blogwire.start("beat")
    blogwire.run("shell", "-c", WAIT_FOR_RESANITISING)
    changes = blogwire.call(f"changes/?since={head}", token=community.staff).json()["results"]
    assert {change["type"] for change in changes} == {"post.updated"}
    # The other posts have only gained `is_summary`.
    (cleaned,) = [change["data"] for change in changes if change["data"]["is_summary"] is not True]
    assert cleaned["excerpt"] == "It rained all week, and the tanks are full again.", "it has lost its code"
    eventually(lambda: site.asked("/hook"))
    site.requests.clear()

    community.serve_diary(item("Since the upgrade"), *community.diary)
    blogwire.call(f"blogs/{community.ids['diary']}/refresh/", {})
    (delivery,) = eventually(lambda: site.asked("/hook"))
    assert Webhook(community.webhook["secret"]).verify(delivery.body, delivery.headers)["type"] == "post.created"

    assert community.patch(blogwire, "diary")["name"] == "Ann's diary", "the name that was chosen for it"
    blogwire.run("shell", "-c", IN_TODAYS_ADMIN)
    statuses = [community.patch(blogwire, name, status="active")["status"] for name in ("hidden", "held", "paused")]
    titles = [post["title"] for post in blogwire.everything("posts/", community.staff)]
    assert statuses == ["held", "active", "active"]
    assert len(titles) == 10
    assert len(set(titles)) == 10
    assert {"Since the upgrade", "Rude", "Spam of held", "Of hidden"} < set(titles)
    assert "Spam of hidden" not in titles
    newcomer = blogwire.call("blogs/", {"url": f"{site.url}/removed"}, token=community.staff).json()
    assert newcomer["id"] > community.ids["removed"], "an id that cursors and marks may name is never given out again"
    assert '"level":"error"' not in blogwire.log.read_text()
