"""Plays those whom the soak must tell of each new post: feed reader apps, and a room that gets announcements."""

import asyncio
import json
import time
from collections import Counter
from urllib.error import URLError

from aiohttp import web

from benchmarks.first_sync import STATE, Account, new_app
from tests.support.instances import Instance
from tests.support.servers import free_port

POSTS_OPENED_IN_A_SYNC = 10


class App:
    """Asks for what has arrived since its last sync, and opens the newest few of those and marks them read."""

    def __init__(self, site: Instance, number: int) -> None:
        self.account: Account = new_app(site)[1]
        self.account.address = f"192.0.2.{200 + number}"
        self.synced_at = int(time.time())
        self.heard_of: set[int] = set()
        self.marked: set[int] = set()
        self.doubled = 0
        self.seconds: list[float] = []
        self.failures = 0

    async def sync(self) -> None:
        started = time.time()
        try:
            await asyncio.to_thread(self._sync)
        except (URLError, OSError):
            self.failures += 1  # The next sync asks from the same time again.
        else:
            self.synced_at = int(started)
            self.seconds.append(time.time() - started)

    def _sync(self) -> None:
        ids = self.account.ids(f"s={STATE}reading-list&ot={self.synced_at}")
        self.doubled += len(ids) - len(set(ids))
        self.heard_of.update(map(int, ids))
        if opened := ids[:POSTS_OPENED_IN_A_SYNC]:
            self.account.contents(opened)
            self.account.request("reader/api/0/edit-tag", [("a", f"{STATE}read"), *(("i", each) for each in opened)])
            self.marked.update(map(int, opened))

    def marks_lost(self) -> int:
        """Asks the site about each post that this app has marked read."""
        ids = list(map(str, self.marked))
        items = []
        for start in range(0, len(ids), 100):
            items += json.loads(self.account.contents(ids[start : start + 100]))["items"]
        return len([item for item in items if f"{STATE}read" not in item["categories"]])


class Room:
    """Takes announcements as JSON, on loopback, and counts their texts."""

    def __init__(self) -> None:
        self.port = free_port()
        self.address = f"json://127.0.0.1:{self.port}/"
        self.heard: Counter[str] = Counter()

    async def open(self) -> None:
        application = web.Application()
        application.router.add_post("/", self._hear)
        runner = web.AppRunner(application)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port).start()

    async def _hear(self, request: web.Request) -> web.Response:
        self.heard[(await request.json())["message"].splitlines()[-1]] += 1  # The last line is the post's address.
        return web.Response()
