"""Ten minutes of 10,000 blogs, readers and an abuser on two workers, while a worker, Redis and PostgreSQL fail."""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from statistics import quantiles
from typing import Any

import aiohttp

from benchmarks.farm import Farm
from benchmarks.rig import Rig, heading, megabytes, row, sql
from tests.support.servers import eventually

BLOGS, FIRST_POSTS, POSTS_A_SECOND, READERS, STREAMS = 10_000, 3, 10, 40, 50
PATHS = ("posts/", "posts/?sort=popular&window=day", "posts/?category=travel", "posts/?q=the", "blogs/", "stats/")
QUERY = {"query": "{ posts { edges { node { id title blog { name } } } } }"}


class Soak:
    def __init__(self, rig: Rig, farm: Farm, seconds: float) -> None:
        self.rig, self.farm, self.seconds, self.dice = rig, farm, seconds, random.Random(1)
        self.site = rig.blogwire(farm, BLOGWIRE_RATE_LIMIT="600/minute")
        self.database, self.token = self.site.environment["DATABASE_URL"], self.site.run("token", "soak").stdout.strip()
        self.processes = {"web": self.site.start("web"), "beat": self.site.start("beat")}
        self.cursor = self.site.call("changes/").json()["cursor"]
        self.statuses: dict[str, Counter[object]] = defaultdict(Counter)
        self.latencies: tuple[list[float], list[float]] = ([], [])  # the first half holds the import
        self.positions = [int(self.cursor.partition("-")[2])] * STREAMS
        self.gaps, self.database_down, self.unannounced = 0, [0.0, 0.0], set[int]()
        self.memory: dict[str, list[float]] = defaultdict(list)

    async def run(self) -> None:
        self.processes |= {name: self.site.start("worker") for name in ("worker", "killed worker")}
        self.end = time.monotonic() + self.seconds
        async with aiohttp.ClientSession(self.site.url, connector=aiohttp.TCPConnector(limit=0)) as self.session:
            streams = [asyncio.create_task(self.stream(number)) for number in range(STREAMS)]
            await asyncio.gather(
                self.faults(),
                self.repeat(self.publish, 1 / POSTS_A_SECOND),
                self.repeat(self.weigh, self.seconds / 10),
                *(self.repeat(self.read, 1, number) for number in range(READERS)),
                *(self.repeat(self.abuse, 0.02) for _ in range(4)),
            )
            await self.announce()
            await asyncio.to_thread(self.settle)
            for stream in streams:
                stream.cancel()

    async def repeat(self, step: Callable[..., Awaitable[None]], every: float, *args: Any) -> None:
        while (started := time.monotonic()) < self.end:
            await step(*args)
            await asyncio.sleep(every - (time.monotonic() - started))

    async def call(self, who: str, path: str, body: Any = None, **headers: str) -> object:
        started, sent = time.monotonic(), {name.replace("_", "-"): value for name, value in headers.items()}
        status: object
        try:
            async with self.session.request(
                "GET" if body is None else "POST", path, json=body, headers=sent, allow_redirects=False
            ) as answer:
                await answer.read()
                status = answer.status
        except (aiohttp.ClientError, TimeoutError) as error:
            status = type(error).__name__
        excused = status == 503 and started < self.database_down[1] and time.monotonic() > self.database_down[0]
        self.statuses[who]["503, database down" if excused else status] += 1
        if who == "readers":
            self.latencies[started > self.end - self.seconds / 2].append(time.monotonic() - started)
        return status

    async def publish(self) -> None:
        """A blog that publishes asks for a refresh, as the schedule alone would poll few in ten minutes."""
        blog = self.dice.randrange(BLOGS)
        self.farm.posts[blog] += 1
        self.unannounced.add(blog)
        await self.announce()

    async def announce(self) -> None:
        for blog in list(self.unannounced):
            if (
                await self.call("blogs", f"/api/v1/blogs/{blog + 1}/refresh/", {}, Authorization=f"Bearer {self.token}")
                != 202
            ):
                return
            self.unannounced.remove(blog)

    async def read(self, number: int) -> None:
        paths = ["/graphql/", f"/go/{self.dice.randint(1, 100)}/", *(f"/api/v1/{path}" for path in PATHS)]
        path = self.dice.choice(paths)
        await self.call(
            "readers",
            path,
            QUERY if path == "/graphql/" else None,
            X_Forwarded_For=f"192.0.2.{number}",
            User_Agent="Firefox",
        )

    async def abuse(self) -> None:
        await self.call(
            "abuser", f"/api/v1/posts/?limit=100&q=the+{self.dice.random()}", X_Forwarded_For="198.51.100.1"
        )

    async def stream(self, number: int) -> None:
        era = self.cursor.partition("-")[0]
        while True:
            headers = {"Last-Event-ID": f"{era}-{self.positions[number]}", "X-Forwarded-For": f"203.0.113.{number}"}
            with suppress(aiohttp.ClientError):
                async with self.session.get(
                    "/api/v1/changes/stream/", headers=headers, timeout=aiohttp.ClientTimeout()
                ) as answer:
                    rest = b""
                    async for chunk in answer.content.iter_any():
                        *events, rest = (rest + chunk).split(b"\n\n")
                        for event in (event for event in events if event.startswith(b"id: ")):
                            position = int(event[: event.index(b"\n")].rpartition(b"-")[2])
                            self.gaps += position != self.positions[number] + 1
                            self.positions[number] = position
            await asyncio.sleep(1)

    async def weigh(self) -> None:
        for name in ("web", "worker", "beat"):
            self.memory[name].append(await asyncio.to_thread(megabytes, self.processes[name]))

    async def faults(self) -> None:
        await asyncio.sleep(self.seconds * 0.1)
        self.site.kill(self.processes["killed worker"])
        self.site.start("worker")
        for server in (self.rig.redis, self.rig.postgres):
            await asyncio.sleep(self.seconds * 0.25)
            if server is self.rig.postgres:
                self.database_down = [time.monotonic(), float("inf")]
            await asyncio.to_thread(server.stop)
            await asyncio.sleep(10)
            await asyncio.to_thread(server.start)
        self.database_down[1] = time.monotonic() + 1

    def settle(self) -> None:
        """Waits, without helping, for the last posts to arrive and the streams to catch up."""
        with suppress(AssertionError):
            eventually(
                lambda: sql(self.database, "SELECT count(*) FROM aggregator_post")[0][0] >= sum(self.farm.posts), 120, 1
            )
            eventually(
                lambda: set(self.positions) == set(sql(self.database, "SELECT head FROM aggregator_changelog")[0]),
                30,
                1,
            )

    def verdict(self) -> bool:
        stored = Counter(title for (title,) in sql(self.database, "SELECT title FROM aggregator_post"))
        wanted = {f"Post {number} of blog {blog}" for blog in range(BLOGS) for number in range(self.farm.posts[blog])}
        ((changes, last, created),) = sql(
            self.database,
            "SELECT count(*), max(number), count(*) FILTER (WHERE type = 'post.created') FROM aggregator_change",
        )
        fine = {200, 202, 302, 404, "503, database down"}
        faults = {
            "Posts lost": len(wanted - stored.keys()),
            "Posts doubled": stored.total() - len(stored),
            "Gaps in the change log": last - changes + abs(created - stored.total()),
            "Gaps in streams, or streams left behind": self.gaps + sum(position != last for position in self.positions),
            "Readers and blogs refused or failed": sum(
                n for who in ("readers", "blogs") for status, n in self.statuses[who].items() if status not in fine
            ),
            "Other 5xx": sum(n for status, n in self.statuses["abuser"].items() if status not in fine | {429}),
        }
        heading(f"{len(wanted):,} posts, {changes:,} changes", "Count")
        for name, count in faults.items():
            row(name, count)
        heading("Resident MB", *(f"{tenth}0%" for tenth in range(1, 10)))
        for name, sizes in self.memory.items():
            row(name, *(round(size) for size in sizes[1:10]))
        print(
            "\nAnswers:", json.dumps({who: {str(k): n for k, n in seen.items()} for who, seen in self.statuses.items()})
        )
        for half, latencies in zip(("first", "second"), self.latencies, strict=True):
            cuts = [cut * 1000 for cut in quantiles(latencies, n=100)]
            print(f"Readers' latency, {half} half: median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms")
        return not any(faults.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, choices=range(2, 31), metavar="2-30")
    with Farm(BLOGS, FIRST_POSTS) as farm, Rig() as rig:
        soak = Soak(rig, farm, parser.parse_args().minutes * 60)
        asyncio.run(soak.run())
        sys.exit(not soak.verdict())
