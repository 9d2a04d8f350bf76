"""Times what an app asks of a large site, for a new reader and for one who has marked posts for years."""

import argparse
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from benchmarks.first_sync import STATE, Account, new_app
from benchmarks.rig import Rig, database_of, heading, row, sql
from tests.support.instances import Instance

ROUNDS = 7
MARKED_POSTS = 60_000
FILL = "from benchmarks.made_up_site import fill_with_news; fill_with_news({posts})"
UNREAD = f"s={STATE}reading-list&xt={STATE}read"


def milliseconds(call: Callable[[], object], rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def tag(app: Account, state: str, ids: range) -> None:
    form = [("a", STATE + state), *(("i", str(post_id)) for post_id in ids)]
    assert app.request("reader/api/0/edit-tag", form) == b"OK"


def time_requests(site: Instance, token: str, app: Account, posts: int) -> dict[str, float]:
    def rest(path: str, body: object = None) -> None:
        answer = site.call(path, body, token=token)
        assert answer.status in (200, 204), answer.body

    def get(path: str) -> Callable[[], bytes]:
        return partial(app.request, f"reader/api/0/{path}")

    page = {"more": True, "cursor": ""}
    while page["more"]:
        page = site.call(f"me/sync/?since={page['cursor']}", token=token).json()
    an_hour_ago = datetime.now(UTC) - timedelta(hours=1)
    calls: dict[str, Callable[[], object]] = {
        "An idle `me/sync/`": partial(rest, f"me/sync/?since={page['cursor']}"),
        "`me/unread/`": partial(rest, "me/unread/"),
        "`posts/?sort=saved`": partial(rest, "posts/?sort=saved"),
        "`subscription/list`": get("subscription/list"),
        "`unread-count`": get("unread-count"),
        "1,000 unread ids": get(f"stream/items/ids?n=1000&{UNREAD}"),
        "The ids of the last hour": get(f"stream/items/ids?n=1000&ot={an_hour_ago.timestamp():.0f}"),
        "The starred ids": get(f"stream/items/ids?n=10000&s={STATE}starred"),
        "One blog's posts": get("stream/contents/feed/7"),
        "Marking a post": partial(tag, app, "read", range(posts, posts + 1)),
        "Marking a post, offline": partial(rest, "me/unread/", {"posts": [posts - 1], "at": an_hour_ago.isoformat()}),
        "Marking a blog": partial(app.request, "reader/api/0/mark-all-as-read", [("s", "feed/9")]),
    }
    return {name: milliseconds(call) for name, call in calls.items()}


def read_for_years(app: Account, posts: int) -> float:
    """Marks one post in three read and stars 5,000. Returns the time of the slowest request, which folds."""
    tag(app, "starred", range(1, posts, posts // 5000))
    ids = range(posts - 3 * MARKED_POSTS, posts, 3)
    batches = [ids[start : start + 1000] for start in range(0, len(ids), 1000)]
    return max(milliseconds(partial(tag, app, "read", batch), 1) for batch in batches)


def main(posts: int) -> None:
    columns = []
    slowest_batches = []
    with Rig() as rig:
        for embedded in (True, False):
            site = rig.blogwire(embedded=embedded)
            site.run("migrate")
            site.run("shell", "-v0", "-c", FILL.format(posts=posts))
            sql(database_of(site), "ANALYZE")
            site.start("web")
            token, app = new_app(site)
            columns.append(time_requests(site, token, app, posts))
            slowest_batches += ["", read_for_years(app, posts)]
            sql(database_of(site), "ANALYZE aggregator_mark")
            columns.append(time_requests(site, token, app, posts))
            site.kill()
    heading("ms", "SQLite, new", "SQLite, after years", "PostgreSQL, new", "PostgreSQL, after years")
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
    row("The slowest 1,000 marks", *slowest_batches)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000, help="a multiple of 5,000, and at least 200,000")
    main(parser.parse_args().posts)
