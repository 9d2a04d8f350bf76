"""Runs 10,000 blogs, readers, apps, announcements and abusers for ten minutes, while a worker and the servers fail."""

import argparse
import asyncio
import re
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from statistics import median, quantiles
from typing import Any

import aiohttp
import psutil

from benchmarks import crowd
from benchmarks.audience import App, Room
from benchmarks.crowd import Crowd, TimedRequest
from benchmarks.farm import Farm
from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql, worker_of
from tests.support import hostile
from tests.support.servers import eventually

BLOGS = 10_000
FIRST_POSTS = 3
POSTS_A_SECOND = 10
STREAMS = 50
HOSTILE: dict[int, Any] = dict(enumerate(hostile.FEEDS))  # the first blogs of the list
HOSTILE_EVERY_SECONDS = 60
OUTAGE_SECONDS = 10
APPS = 5
SYNC_EVERY_SECONDS = 15
ANNOUNCED_BLOGS = range(50, BLOGS, 50)  # These are ids.
LOG_AND_POSTS = """
    SELECT count(*), max(number), count(*) FILTER (WHERE type = 'post.created'), (SELECT count(*) FROM aggregator_post)
    FROM aggregator_change
"""
NEWS = "SELECT id, blog_id, url FROM aggregator_post WHERE NOT backlog AND visible AND title LIKE 'Post %'"


class Soak(Crowd):
    def __init__(self, rig: Rig, farm: Farm, seconds: float, embedded: bool) -> None:
        self.rig = rig
        self.farm = farm
        self.seconds = seconds
        self.embedded = embedded
        self.site = rig.blogwire(farm, embedded, BLOGWIRE_RATE_LIMIT="600/minute", BLOGWIRE_READ_PAGES="on")
        self.database = database_of(self.site)
        self.token = self.site.run("token", "soak").stdout.strip()
        commands = {"web": "web", "beat": "beat", "worker": "worker", "killed worker": "worker"}
        if embedded:
            commands = {"up": "up"}
        self.started = {name: self.site.start(command) for name, command in commands.items()}
        self.apps = [App(self.site, number) for number in range(APPS)]
        self.room = Room()
        announcer = {"url": self.room.address, "filter": {"blog": list(ANNOUNCED_BLOGS)}, "delay_minutes": 0}
        assert self.site.call("announcers/", announcer, token=self.token).status == 201
        self.generation, _, head = self.site.call("changes/").json()["cursor"].partition("-")
        self.positions = [int(head)] * STREAMS
        self.head_at_end = 0
        self.gaps = 0
        self.unrefreshed: set[int] = set()
        self.database_down_from = 0.0
        self.database_down_until = 0.0
        self.memory: dict[str, list[float]] = defaultdict(list)
        super().__init__(self.site.port, time.monotonic() + seconds)

    async def run(self, readers: ProcessPoolExecutor) -> None:
        reading = readers.submit(crowd.readers, self.port, self.end)  # in a process of their own, which never lags
        await self.room.open()
        async with self:
            streams = [asyncio.create_task(self.stream(number)) for number in range(STREAMS)]
            await asyncio.gather(
                self.faults(),
                self.repeat(self.publish, 1 / POSTS_A_SECOND),
                self.repeat(self.provoke, HOSTILE_EVERY_SECONDS),
                self.repeat(self.weigh, 1),
                *(self.repeat(app.sync, SYNC_EVERY_SECONDS) for app in self.apps),
                *self.abusers(bulky_blog=len(HOSTILE)),
            )
            await self.ask_for_refreshes()
            await asyncio.to_thread(self.wait_for_stragglers)
            await asyncio.gather(*(app.sync() for app in self.apps))
            for stream in streams:
                stream.cancel()
        self.calls |= reading.result()

    async def publish(self) -> None:
        """Publishes on one blog and asks for a refresh, since the schedule alone would poll few in ten minutes."""
        blog = self.rng.choice(self.farm.healthy)
        self.farm.posts[blog] += 1
        self.unrefreshed.add(blog)
        await self.ask_for_refreshes()

    async def provoke(self) -> None:
        for blog in HOSTILE:
            self.farm.posts[blog] += 1
            self.unrefreshed.add(blog)

    async def ask_for_refreshes(self) -> None:
        for blog in list(self.unrefreshed):
            staff = {"Authorization": f"Bearer {self.token}"}
            if await self.call("blogs", f"/api/v1/blogs/{blog + 1}/refresh/", {}, "192.0.2.250", staff) != 202:
                return
            self.unrefreshed.remove(blog)

    async def stream(self, number: int) -> None:
        while True:
            headers = {
                "Last-Event-ID": f"{self.generation}-{self.positions[number]}",
                "X-Forwarded-For": f"203.0.113.{number}",
            }
            with suppress(aiohttp.ClientError):
                no_timeout = aiohttp.ClientTimeout()
                async with self.session.get("/api/v1/changes/stream/", headers=headers, timeout=no_timeout) as answer:
                    rest = bytearray()
                    async for chunk in answer.content.iter_any():
                        rest += chunk
                        if b"\n\n" in rest[-len(chunk) - 1 :]:
                            *events, rest = rest.split(b"\n\n")
                            self.note_events(number, events)
            await asyncio.sleep(1)

    def note_events(self, stream: int, events: list[bytearray]) -> None:
        """Moves the stream's position on, and counts each event that does not follow the one before."""
        for event in events:
            if not event.startswith(b"id: "):
                continue
            id_line = event[: event.index(b"\n")]
            position = int(id_line.rpartition(b"-")[2])
            if position != self.positions[stream] + 1:
                self.gaps += 1
            self.positions[stream] = position

    async def weigh(self) -> None:
        def sizes() -> dict[str, float]:
            whole = self.started.get("up")
            worker = worker_of(whole) if whole else psutil.Process(self.started["worker"].pid)
            others = {"All of `up`": whole} if whole else {"Web": self.started["web"]}
            found = {name: megabytes(process, "pss") for name, process in others.items()}
            found["The worker, resident"] = worker.memory_info().rss / 1e6
            return found | {"The worker and its sandbox": megabytes(worker, "pss")}

        with suppress(psutil.Error):
            for name, size in (await asyncio.to_thread(sizes)).items():
                self.memory[name].append(size)

    async def faults(self) -> None:
        await asyncio.sleep(self.seconds * 0.1)
        if self.embedded:
            worker_of(self.started["up"]).kill()
            await asyncio.sleep(self.seconds * 0.5)
            await asyncio.to_thread(self.lock_sqlite)
            return
        self.site.kill(self.started["killed worker"])
        self.site.start("worker")
        for server in (self.rig.redis, self.rig.postgres):
            await asyncio.sleep(self.seconds * 0.25)
            if server is self.rig.postgres:
                self.database_down_from = time.monotonic()
                self.database_down_until = float("inf")
            await asyncio.to_thread(server.stop)
            await asyncio.sleep(OUTAGE_SECONDS)
            await asyncio.to_thread(server.start)
        self.database_down_until = time.monotonic() + 1

    def lock_sqlite(self) -> None:
        with closing(sqlite3.connect(self.database, timeout=60)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            time.sleep(OUTAGE_SECONDS)

    def wait_for_stragglers(self) -> None:
        """Waits, without helping, for the last posts, announcements and events. The verdict counts what never came."""
        posts = "SELECT count(*) FROM aggregator_post WHERE title LIKE 'Post %'"
        waits = {
            "posts": lambda: sql(self.database, posts)[0][0] >= self.farm.published(),
            "announcements": lambda: self.room.heard.keys() >= self.urls_to_announce(),
        }
        for name, has_arrived in waits.items():
            with suppress(AssertionError):
                eventually(has_arrived, 180, 1)
            print(f"The wait for the last {name} ended {time.monotonic() - self.end:.0f} s after the run.")
        # Pages are still being read, so the log goes on. The streams must reach the place where it stands now.
        ((self.head_at_end,),) = sql(self.database, "SELECT head FROM aggregator_changelog")
        with suppress(AssertionError):
            eventually(lambda: min(self.positions) >= self.head_at_end, 180, 1)

    def urls_to_announce(self) -> set[str]:
        """A blog has at most three posts announced in a day, so one with more than that is left out of the count."""
        urls_by_blog = defaultdict(list)
        for _, blog_id, url in sql(self.database, NEWS):
            if blog_id in ANNOUNCED_BLOGS:
                urls_by_blog[blog_id].append(url)
        return {url for urls in urls_by_blog.values() if len(urls) <= 3 for url in urls}

    def is_excused(self, call: TimedRequest) -> bool:
        met_the_outage = call.started < self.database_down_until and call.ended > self.database_down_from
        return call.status == 503 and met_the_outage

    def verdict(self) -> bool:
        stored = Counter(title for (title,) in sql(self.database, "SELECT title FROM aggregator_post"))
        wanted = {f"Post {n} of blog {blog}" for blog in self.farm.healthy for n in range(self.farm.posts[blog])}
        ((changes, last, created, posts),) = sql(self.database, LOG_AND_POSTS)
        failing = {
            pk - 1 for (pk,) in sql(self.database, "SELECT blog_id FROM aggregator_pollhealth WHERE last_error != ''")
        }
        posts_doubled = [title for title in wanted if stored[title] > 1]
        streams_behind = [position for position in self.positions if position < self.head_at_end]
        not_served = [call for call in self.calls["readers"] if call.status not in (200, 302, 404)]
        statuses = Counter(call.status for calls in self.calls.values() for call in calls)
        news_ids = {post_id for post_id, _, _ in sql(self.database, NEWS)}
        faults = {
            "Posts lost": len(wanted - stored.keys()),
            "Posts doubled": len(posts_doubled),
            "Healthy blogs failing": len(failing.intersection(self.farm.healthy)),
            "Gaps in the change log": last - changes + abs(created - posts),
            "Gaps in streams, or streams left behind": self.gaps + len(streams_behind),
            "Readers refused or failed": len([call for call in not_served if not self.is_excused(call)]),
            "Answers of 500": statuses[500],
            "New posts that an app never heard of": sum(len(news_ids - app.heard_of) for app in self.apps),
            "Posts doubled in an app's list": sum(app.doubled for app in self.apps),
            "Marks lost": sum(app.marks_lost() for app in self.apps),
            "Announcements lost": len(self.urls_to_announce() - self.room.heard.keys()),
            "Announcements doubled": self.room.heard.total() - len(self.room.heard),
        }
        ((pages,),) = sql(self.database, "SELECT count(*) FROM aggregator_postpage")
        syncs = [seconds for app in self.apps for seconds in app.seconds]
        print(
            f"{len(syncs)} syncs took {median(syncs):.2f} s each, and {sum(app.failures for app in self.apps)} failed."
        )
        print("Announcements:", sql(self.database, "SELECT status, count(*) FROM aggregator_delivery GROUP BY status"))
        heading(f"{len(wanted):,} posts, {changes:,} changes, {pages:,} pages", "Count")
        for name, count in faults.items():
            row(name, count)
        heading("MB", "Median", "Highest")
        for name, sizes in self.memory.items():
            row(name, round(median(sizes)), round(max(sizes)))
        self.report_readers()
        for who, calls in self.calls.items():
            print(f"Answers to {who}:", dict(Counter(call.status for call in calls)))
        return not any(faults.values())

    def report_readers(self) -> None:
        start = self.end - self.seconds
        calls = sorted(self.calls["readers"])
        _report_waits("Readers' wait", calls, lambda call: "All")
        _report_waits("In minute", calls, lambda call: str(int(call.started - start) // 60 + 1))
        _report_waits("For", calls, lambda call: re.sub(r"\d{2,}|(?<=[+/])\d", "N", call.path))
        print()


def _report_waits(title: str, calls: list[TimedRequest], group_of: Callable[[TimedRequest], str]) -> None:
    groups = defaultdict(list)
    for call in calls:
        groups[group_of(call)].append((call.ended - call.started) * 1000)
    heading(title, "Median, ms", "99th percentile")
    for name, waits in groups.items():
        row(name, round(median(waits)), round(quantiles(waits, n=100)[98]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, choices=range(2, 31), metavar="2-30")
    parser.add_argument("--embedded", action="store_true", help="`blogwire up` on SQLite")
    arguments = parser.parse_args()
    farm = Farm(BLOGS, FIRST_POSTS, HOSTILE, summaries=True)
    with farm, Rig() as rig, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        soak = Soak(rig, farm, arguments.minutes * 60, arguments.embedded)
        asyncio.run(soak.run(pool))
        sys.exit(not soak.verdict())
