"""Ten minutes of 10,000 blogs, hostile feeds, readers and abusers, while a worker is killed and the servers fail."""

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
from benchmarks.crowd import Call, Crowd
from benchmarks.farm import Farm
from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql, worker_of
from tests.support import hostile
from tests.support.servers import eventually

BLOGS, FIRST_POSTS, POSTS_A_SECOND, STREAMS = 10_000, 3, 10, 50
HOSTILE: dict[int, Any] = dict(enumerate(hostile.FEEDS))  # the first blogs of the list
HOSTILE_EVERY, OUTAGE = 60, 10  # seconds


class Soak(Crowd):
    def __init__(self, rig: Rig, farm: Farm, seconds: float, embedded: bool) -> None:
        self.rig, self.farm, self.seconds, self.embedded = rig, farm, seconds, embedded
        self.site = rig.blogwire(farm, embedded, BLOGWIRE_RATE_LIMIT="600/minute")
        self.database, self.token = database_of(self.site), self.site.run("token", "soak").stdout.strip()
        self.started = {name: self.site.start(name) for name in (["up"] if embedded else ["web", "beat"])}
        self.started |= {} if embedded else {name: self.site.start("worker") for name in ("worker", "killed worker")}
        self.generation, _, head = self.site.call("changes/").json()["cursor"].partition("-")
        self.positions, self.gaps, self.unannounced = [int(head)] * STREAMS, 0, set[int]()
        self.database_down = [0.0, 0.0]
        self.memory: dict[str, list[float]] = defaultdict(list)
        super().__init__(self.site.port, time.monotonic() + seconds)

    async def run(self, readers: ProcessPoolExecutor) -> None:
        reading = readers.submit(crowd.readers, self.port, self.end)  # in a process of their own, which never lags
        async with self:
            streams = [asyncio.create_task(self.stream(number)) for number in range(STREAMS)]
            await asyncio.gather(
                self.faults(),
                self.repeat(self.publish, 1 / POSTS_A_SECOND),
                self.repeat(self.provoke, HOSTILE_EVERY),
                self.repeat(self.weigh, 1),
                *self.abusers(bulky_blog=len(HOSTILE)),
            )
            await self.announce()
            await asyncio.to_thread(self.settle)
            for stream in streams:
                stream.cancel()
        self.calls |= reading.result()

    async def publish(self) -> None:
        """A blog that publishes asks for a refresh, as the schedule alone would poll few in ten minutes."""
        blog = self.dice.choice(self.farm.healthy)
        self.farm.posts[blog] += 1
        self.unannounced.add(blog)
        await self.announce()

    async def provoke(self) -> None:
        for blog in HOSTILE:
            self.farm.posts[blog] += 1
            self.unannounced.add(blog)

    async def announce(self) -> None:
        for blog in list(self.unannounced):
            staff = {"Authorization": f"Bearer {self.token}"}
            if await self.call("blogs", f"/api/v1/blogs/{blog + 1}/refresh/", {}, "192.0.2.250", staff) != 202:
                return
            self.unannounced.remove(blog)

    async def stream(self, number: int) -> None:
        while True:
            headers = {
                "Last-Event-ID": f"{self.generation}-{self.positions[number]}",
                "X-Forwarded-For": f"203.0.113.{number}",
            }
            with suppress(aiohttp.ClientError):
                path, patient = "/api/v1/changes/stream/", aiohttp.ClientTimeout()
                async with self.session.get(path, headers=headers, timeout=patient) as answer:
                    rest = bytearray()
                    async for chunk in answer.content.iter_any():
                        rest += chunk
                        if b"\n\n" in rest[-len(chunk) - 1 :]:
                            *events, rest = rest.split(b"\n\n")
                            for event in (event for event in events if event.startswith(b"id: ")):
                                position = int(event[: event.index(b"\n")].rpartition(b"-")[2])
                                self.gaps += position != self.positions[number] + 1
                                self.positions[number] = position
            await asyncio.sleep(1)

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
                self.database_down = [time.monotonic(), float("inf")]
            await asyncio.to_thread(server.stop)
            await asyncio.sleep(OUTAGE)
            await asyncio.to_thread(server.start)
        self.database_down[1] = time.monotonic() + 1

    def lock_sqlite(self) -> None:
        with closing(sqlite3.connect(self.database, timeout=60)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            time.sleep(OUTAGE)

    def settle(self) -> None:
        """Waits, without helping, for the last posts to arrive and the streams to catch up."""
        posts, head = (
            "SELECT count(*) FROM aggregator_post WHERE title LIKE 'Post %'",
            "SELECT head FROM aggregator_changelog",
        )
        with suppress(AssertionError):
            eventually(lambda: sql(self.database, posts)[0][0] >= self.farm.published(), 300, 2)
            eventually(lambda: not sql(self.database, "SELECT 1 FROM aggregator_queueentry WHERE lease != 0"), 120, 1)
            eventually(lambda: set(self.positions) == set(sql(self.database, head)[0]), 600, 1)

    def is_excused(self, call: Call) -> bool:
        return call.status == 503 and call.started < self.database_down[1] and call.ended > self.database_down[0]

    def verdict(self) -> bool:
        stored = Counter(title for (title,) in sql(self.database, "SELECT title FROM aggregator_post"))
        wanted = {f"Post {n} of blog {blog}" for blog in self.farm.healthy for n in range(self.farm.posts[blog])}
        log = "SELECT count(*), max(number), count(*) FILTER (WHERE type = 'post.created') FROM aggregator_change"
        ((changes, last, created),) = sql(self.database, log)
        failing = {
            pk - 1 for (pk,) in sql(self.database, "SELECT blog_id FROM aggregator_pollhealth WHERE last_error != ''")
        }
        faults = {
            "Posts lost": len(wanted - stored.keys()),
            "Posts doubled": sum(stored[title] > 1 for title in wanted),
            "Healthy blogs failing": len(failing.intersection(self.farm.healthy)),
            "Gaps in the change log": last - changes + abs(created - stored.total()),
            "Gaps in streams, or streams left behind": self.gaps + sum(position != last for position in self.positions),
            "Readers refused or failed": sum(
                call.status not in (200, 302, 404) and not self.is_excused(call) for call in self.calls["readers"]
            ),
            "Answers of 500": sum(call.status == 500 for calls in self.calls.values() for call in calls),
        }
        heading(f"{len(wanted):,} posts, {changes:,} changes", "Count")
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
        start, calls = self.end - self.seconds, sorted(self.calls["readers"])
        _report_waits("Readers' wait", calls, lambda call: "All")
        _report_waits("In minute", calls, lambda call: str(int(call.started - start) // 60 + 1))
        _report_waits("For", calls, lambda call: re.sub(r"\d{2,}|(?<=[+/])\d", "N", call.path))
        print()


def _report_waits(title: str, calls: list[Call], group_of: Callable[[Call], str]) -> None:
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
    given = parser.parse_args()
    with Farm(BLOGS, FIRST_POSTS, HOSTILE) as farm, Rig() as rig, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        soak = Soak(rig, farm, given.minutes * 60, given.embedded)
        asyncio.run(soak.run(pool))
        sys.exit(not soak.verdict())
