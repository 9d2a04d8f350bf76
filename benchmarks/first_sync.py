"""Times a feed reader app's first sync over the Google Reader API, from Blogwire on each stack and from Miniflux."""

import gzip
import json
import statistics
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.farm import POSTS_IN_A_FEED, Farm
from benchmarks.rig import Miniflux, Rig, heading, miniflux_parser, row, sql
from tests.support.instances import Instance

ROUNDS = 9
TARGET = 2  # times as fast as Miniflux in the same run
STATE = "user/-/state/com.google/"

_addresses = count(1)


class Habit(NamedTuple):
    name: str
    ids_per_request: int
    requests_at_once: int


HABITS = (Habit("NetNewsWire", 150, 1), Habit("Read You", 100, 8), Habit("RSS Guard", 999, 1))


@dataclass
class Account:
    url: str
    token: str = ""
    address: str = ""

    def sign_in(self, username: str, password: str) -> "Account":
        answer = self.request("accounts/ClientLogin", [("Email", username), ("Passwd", password)])
        self.token = answer.decode().partition("Auth=")[2].strip()
        return self

    def request(self, path: str, form: list[tuple[str, str]] | None = None) -> bytes:
        headers = {"Authorization": f"GoogleLogin auth={self.token}", "Accept-Encoding": "gzip"}
        if self.address:
            headers["X-Forwarded-For"] = self.address
        body = urlencode(form).encode() if form else None
        with urllib.request.urlopen(urllib.request.Request(f"{self.url}/{path}", body, headers), timeout=60) as answer:
            data = answer.read()
            return gzip.decompress(data) if answer.headers["Content-Encoding"] == "gzip" else data

    def ids(self, query: str) -> list[str]:
        page = json.loads(self.request(f"reader/api/0/stream/items/ids?output=json&n=10000&{query}"))
        return [reference["id"] for reference in page["itemRefs"] or []]

    def contents(self, ids: list[str]) -> bytes:
        long_ids = [("i", f"tag:google.com,2005:reader/item/{int(item_id):016x}") for item_id in ids]
        return self.request("reader/api/0/stream/items/contents", [("output", "json"), ("T", self.token), *long_ids])


def first_sync(account: Account, habit: Habit, expected_posts: int) -> float:
    """Returns the seconds that a sync takes after signing in. Each comes from a new address, as a new phone's does."""
    account.address = f"2001:db8:{next(_addresses):x}::1"
    started = time.monotonic()
    account.request("reader/api/0/tag/list?output=json")
    account.request("reader/api/0/subscription/list?output=json")
    account.ids(f"s={STATE}starred")
    unread = account.ids(f"s={STATE}reading-list&xt={STATE}read")
    size = habit.ids_per_request
    batches = [unread[start : start + size] for start in range(0, len(unread), size)]
    with ThreadPoolExecutor(habit.requests_at_once) as threads:
        answers = list(threads.map(account.contents, batches))
    seconds = time.monotonic() - started
    texts = [item["summary"]["content"] for answer in answers for item in json.loads(answer)["items"]]
    assert len(texts) == expected_posts, len(texts)
    assert min(map(len, texts)) > 3000
    return seconds


def miniflux_account(program: str, rig: Rig, farm: Farm) -> Account:
    miniflux = Miniflux(program, rig, farm)
    miniflux.refresh()
    switch_on = "googlereader_enabled = true, googlereader_username = 'admin', googlereader_password = users.password"
    sql(miniflux.database, f"UPDATE integrations SET {switch_on} FROM users")
    sql(miniflux.database, "VACUUM ANALYZE")
    return Account(miniflux.url).sign_in("admin", miniflux.password)


def blogwire_account(rig: Rig, farm: Farm, workers: int, embedded: bool) -> Account:
    blogwire = rig.blogwire(farm, embedded, BLOGWIRE_RATE_LIMIT="")  # An empty value gives the default limit.
    blogwire.run("poll")
    if not embedded:
        sql(blogwire.environment["DATABASE_URL"], "VACUUM ANALYZE")
    blogwire.start("web", "--workers", workers)
    return new_app(blogwire)[1]


def new_app(blogwire: Instance) -> tuple[str, Account]:
    """Returns a new reader's token, and an app that is signed in as that reader."""
    token = blogwire.call("readers/", {}).json()["token"]
    made = blogwire.call("me/app-password/", {}, token=token).json()
    return token, Account(made["url"]).sign_in(made["username"], made["password"])


def main(program: str, posts: int, workers: int) -> None:
    with Farm(posts // POSTS_IN_A_FEED, bare=True) as farm, Rig() as rig:
        accounts = [
            miniflux_account(program, rig, farm),
            blogwire_account(rig, farm, workers, embedded=True),
            blogwire_account(rig, farm, workers, embedded=False),
        ]
        heading("Asking as", "Miniflux, ms", "SQLite, ms", "Times as fast", "PostgreSQL, ms", "Times as fast", "Target")
        for habit in HABITS:
            rounds = [[first_sync(account, habit, posts) for account in accounts] for _ in range(ROUNDS)]
            yardstick, sqlite, postgresql = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
            row(habit.name, yardstick, sqlite, yardstick / sqlite, postgresql, yardstick / postgresql, TARGET)


if __name__ == "__main__":
    parser = miniflux_parser(__doc__)
    parser.add_argument("--posts", type=int, default=1000, help="a multiple of 20, up to 5,000")
    parser.add_argument("--workers", type=int, default=1, help="Blogwire's web processes")
    options = parser.parse_args()
    main(options.miniflux, options.posts, options.workers)
