"""Times each uncached listing at 100,000 and at 1,000,000 posts, and admin's pages at the larger size."""

import gzip
import re
import time
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.farm import Farm
from benchmarks.rig import Rig, heading, row, sql
from tests.support.instances import Answer, Instance
from tests.support.servers import eventually

SIZES = (100_000, 1_000_000)  # posts
BLOGS = 10_000
MORE_BLOGS = 100_000  # the added blogs have no posts
LISTINGS = {
    "First page": "",
    "Deep page": "cursor={deep}",
    "Common language": "language=si",
    "Rare language": "language=dv",
    "Two languages": "language=ta,dv",
    "Common category": "category=travel",
    "Rare category": "category=poetry",
    "Rare tag": "tag=tag+1500",
    "Two tags": "tag=tag+20,tag+900",
    "Blog": "blog=10",
    "Group": "group=hills",
    "Language and category": "language=si&category=travel",
    "Saved list of 500 blogs": "list={list}",
    "Unread": "unread=true",
    "Popular today": "sort=popular&window=day",
    "Popular this month, one language": "sort=popular&window=month&language=si",
    "Popular ever": "sort=popular",
    "Trending": "sort=trending",
    "Search, a word in 1 post of 3": "q=common",
    "Search, 1 in 170": "q=awkward",
    "Search, 1 in 500": "q=middling",
    "Search, 1 in 20,000": "q=rare",
    "Search, a common word in a rare language": "q=common&language=dv",
    "Search, a common word, popular": "q=common&sort=popular",
    "Search, a common phrase": "q=%22common+phrase%22",
    "Search, a beginning": "q=middl*",
    "Search, one word without another": "q=middling+-common",
    "By relevance, a word in 1 post of 3": "q=common&sort=relevance",
    "By relevance, 1 in 40": "q=frequent&sort=relevance",
    "By relevance, 1 in 500": "q=middling&sort=relevance",
    "By relevance, 1 in 20,000": "q=rare&sort=relevance",
    "By relevance, three words": "q=common+frequent+w1&sort=relevance",
    "By relevance, a word of many titles": "q=w0&sort=relevance",
    "Most discussed": "sort=discussed",
    "Most discussed this month": "sort=discussed&window=month",
    "Oldest": "sort=oldest",
    "One month, long ago": "after={month}&before={next_month}",
    "Author": "author=author+500",
    "All blogs but two": "exclude_blog=1,2",
    "One address": "url=blog.example/7",
}
FINDING = (
    *("posts/{new}/related/", "posts/{old}/related/", "posts/5001/mentions/", "posts/random/"),
    *("posts/random/?tag=tag+1500", "posts/random/?q=rare", "stories/", "stories/?window=month&language=en"),
    *("stats/topics/", "tags/", "tags/?language=si", "tags/?language=si,ta", "tags/?blog=1", "archive/"),
    *("archive/?blog=1", "blogs/?sort=newest", "blogs/?sort=last_post", "stats/timeseries/?blog=1&days=366"),
    *("languages/", "categories/", "stats/", "blogs/?sort=popular", "blogs/?sort=popular&window=month"),
    *("stats/timeseries/?days=366", "stats/timeseries/?by=language&days=90", "stats/timeseries/?by=blog&days=90"),
    *("stats/timeseries/?by=category&interval=hour&days=14", "stats/timeseries/?metric=freshness&days=366"),
    "stats/timeseries/?by=blog&days=366",
)
PICKY = (
    *("posts/", "posts/?saved=true", "posts/?following=true", "posts/?following=true&unread=true"),
    *("me/unread/", "me/unread/?following=true", "stories/", "tags/", "archive/", "categories/", "languages/"),
)
PICK = """INSERT INTO aggregator_pick (reader_id, kind, number, removed, {})
    SELECT (SELECT max(id) FROM aggregator_reader), '{}', n, false, n * {} FROM generate_series(1, {}) n"""
PICKS = (("post_id", "saved", 19, 5000), ("blog_id", "following", 5, 2000), ("blog_id", "muted", 9, 1000))
OTHERS = ("blogs/", "blogs/?sort=popular", "blogs/?sort=last_post", "stats/")
ADMIN = (
    "",
    "aggregator/blog/",
    "aggregator/blog/?q=7777",
    "aggregator/blog/1/change/",
    "aggregator/post/",
    "aggregator/post/?q=rare",
)
FLOODS = (100, 10_000)
FLOOD = "UPDATE aggregator_post SET blog_id = 1, found_at = now() WHERE id > (SELECT max(id) FROM aggregator_post) - %s"
PREPARE = """
import time
from django.contrib.auth.models import User
from django.test import Client
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.by_date import LATEST
from aggregator.models import Post
from aggregator.core.addresses import link_key
from aggregator.store.learning import grouping, word_usage
from aggregator.operations import recounting
Post.objects.filter(pk=7).update(link_key=link_key("https://blog.example/7"))
word_usage.count_again()
grouping.group_again()
started = time.monotonic()
recounting.recount()
counting = time.monotonic() - started
client = Client()
client.force_login(User.objects.create_superuser("admin"))
print(client.cookies["sessionid"].value, Cursor("latest", LATEST.position_of(Post.objects.get(pk=1000))), counting)
"""


def days_ago(days: int) -> date:
    return datetime.now(UTC).date() - timedelta(days=days)


class Archive:
    def __init__(self, rig: Rig, posts: int) -> None:
        self.posts = posts
        self.site: Instance = rig.blogwire(Farm(1))
        self.run_script("blogs.sql", blogs=BLOGS)
        self.run_script("archive.sql", posts=posts)
        sql(self.site.environment["DATABASE_URL"], "VACUUM ANALYZE")
        self.session, deep, counting = self.site.run("shell", "-v0", "-c", PREPARE).stdout.split()
        sql(self.site.environment["DATABASE_URL"], "VACUUM ANALYZE")
        print(f"Counting {posts:,} posts again took {float(counting):.0f} s.")
        self.site.start("web")
        self.token = self.site.call("readers/", {}).json()["token"]  # a reader is never served from the cache
        followed = {"name": "Followed", "filter": {"blog": list(range(20, 10_001, 20))}}
        saved_list = self.site.call("lists/", followed, token=self.token).json()
        self.values = {"deep": deep, "list": saved_list["id"], "month": days_ago(90), "next_month": days_ago(60)}
        self.site.call("me/read/", {"posts": list(range(posts - 400, posts))}, token=self.token)

    def run_script(self, name: str, **values: int) -> None:
        script = Path(__file__).with_name(name).read_text()
        script = re.sub(r"(?<!:):(posts|blogs)", lambda match: str(values[match[1]]), script)
        sql(self.site.environment["DATABASE_URL"], script)

    def picky_reader(self) -> str:
        """Returns the token of a new reader that has as many bookmarks, follows and mutes as it may."""
        token = self.site.call("readers/", {}).json()["token"]
        for pick in PICKS:
            sql(self.site.environment["DATABASE_URL"], PICK.format(*pick))
        sql(self.site.environment["DATABASE_URL"], "ANALYZE aggregator_pick")
        return token

    def api(self, path: str) -> Callable[[], Answer]:
        """Returns a function that asks for the path.

        `{new}` and `{old}` name other posts at each call, since the cost of a post's words varies widely.
        """
        post_ids = ({"new": self.posts - 50 - number, "old": 5001 + number} for number in count())
        return lambda: self.site.call(path.format(**self.values, **next(post_ids)), token=self.token)

    def admin(self, path: str) -> Callable[[], Answer]:
        return lambda: self.site.call(f"/admin/{path}", headers={"Cookie": f"sessionid={self.session}"})


def milliseconds(calls: list[Callable[[], Answer]], rounds: int) -> list[float]:
    """Returns the median time of each call. The calls alternate, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, taken in zip(calls, times, strict=True):
            started = time.perf_counter()
            answer = call()
            taken.append((time.perf_counter() - started) * 1000)
            assert answer.status in (200, 204), answer.body
    return [median(taken) for taken in times]


def compare(name: str, calls: list[Callable[[], Answer]], rounds: int) -> None:
    small, large = milliseconds(calls, rounds)
    row(name, small, large, f"{large / small:.2f}")


def report_picky_readers(readers: list[Callable[..., Answer]]) -> None:
    heading("For a reader at every cap, ms", *(f"{posts:,} posts" for posts in SIZES), "Ratio")
    for path in PICKY:
        compare(f"`{path}`", [partial(call, path) for call in readers], 9)
    compare("Marking all of 10,000 blogs read", [partial(call, "me/read/", {"all": True}) for call in readers], 1)
    compare("`me/unread/` after that", [partial(call, "me/unread/") for call in readers], 9)


def report_snapshot(site: Instance) -> None:
    """Times how long a removed post stays in the snapshot, while a worker serves the queue that builds it."""
    staff = site.run("token", "benchmark").stdout.strip()

    def seconds_until_current(started: float) -> float:
        head = site.call("changes/", token=staff).json()["cursor"]
        eventually(lambda: site.call("snapshot/", method="HEAD").headers["Blogwire-Cursor"] == head, 1800, 0.1)
        return time.monotonic() - started

    heading("The snapshot, at the larger size", "s")
    worker = site.start("worker", "--beat", "--queues", "deliveries")
    row("The first build", seconds_until_current(time.monotonic()))
    blogs_posts = site.call("blogs/2500/").json()["post_count"]
    for name, path, body in (
        ("Hiding a post", "posts/5002/", {"hidden": True}),
        (f"Hiding a blog of {blogs_posts} posts, spread over the years", "blogs/2500/", {"status": "hidden"}),
    ):
        started = time.monotonic()
        assert site.call(path, body, method="PATCH", token=staff).status == 200
        row(name, seconds_until_current(started))
    site.kill(worker)
    started = time.monotonic()
    whole = site.call("snapshot/").body
    row(f"Downloading its {len(whole) / 1e6:.0f} MB", time.monotonic() - started)
    with gzip.open(BytesIO(whole)) as lines:
        ids = {int(line.split(b",")[1][5:]) for line in lines if line.startswith(b'{"type":"post"')}
    assert 5002 not in ids
    assert len(ids) == SIZES[-1] - 1 - blogs_posts


def report(archives: list[Archive]) -> None:
    heading("Uncached, ms", *(f"{posts:,} posts" for posts in SIZES), "Ratio")
    paths = {name: f"posts/?{query}" for name, query in LISTINGS.items()}
    paths |= {f"`{path}`": path for path in FINDING}
    for name, path in paths.items():
        calls = [archive.api(path) for archive in archives]
        if "related" not in path:  # Posts of random words are seldom related, but take as long to compare.
            assert all(call().json().get("results", True) for call in calls), name
        compare(name, calls, 21)
    report_picky_readers([partial(archive.site.call, token=archive.picky_reader()) for archive in archives])
    archives[-1].run_script("blogs.sql", blogs=MORE_BLOGS)
    sql(archives[-1].site.environment["DATABASE_URL"], "VACUUM ANALYZE")
    report_snapshot(archives[-1].site)
    heading(f"At the larger size, with {MORE_BLOGS:,} blogs, uncached", "ms")
    for path in OTHERS:
        row(f"`{path}`", *milliseconds([archives[-1].api(path)], 5))
    for path in ADMIN:
        row(f"`/admin/{path}`", *milliseconds([archives[-1].admin(path)], 5))
    for flood in FLOODS:
        sql(archives[-1].site.environment["DATABASE_URL"], FLOOD, flood)
        row(f"`posts/`, when the newest {flood:,} are one blog's", *milliseconds([archives[-1].api("posts/")], 21))


if __name__ == "__main__":
    with Rig() as rig:
        report([Archive(rig, size) for size in SIZES])
