"""Plays the soak's clients: ordinary readers, and abusers that send the costliest requests that the limits allow."""

import asyncio
import random
import socket
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import aiohttp

READERS = 40
PATHS = ("posts/", "posts/?sort=popular&window=day", "posts/?category=travel", "posts/?q=the", "blogs/", "stats/")
QUERY = {"query": "{ posts { edges { node { id title blog { name } } } } }"}
COSTLY_FIELDS = (  # each with the number of aliases of it that one query may hold
    (10, "timeseries(days: 366, by: BLOG) { series { key points { at value } } }"),
    (15, 'posts(first: 60, q: "\\"the of the of\\"") { edges { node { id } } }'),
)


class TimedRequest(NamedTuple):
    started: float
    ended: float
    status: int | str
    path: str


class Crowd:
    def __init__(self, port: int, end: float) -> None:
        self.port = port
        self.end = end
        self.rng = random.Random(1)
        self.calls: dict[str, list[TimedRequest]] = defaultdict(list)

    async def __aenter__(self) -> None:
        self.session = aiohttp.ClientSession(f"http://127.0.0.1:{self.port}", connector=aiohttp.TCPConnector(limit=0))

    async def __aexit__(self, *error: object) -> None:
        await self.session.close()

    async def repeat(self, step: Callable[..., Awaitable[None]], every: float, *args: Any) -> None:
        await asyncio.sleep(self.rng.random() * min(every, 1))
        while time.monotonic() < self.end:
            started = time.monotonic()
            await step(*args)
            await asyncio.sleep(min(started + every, self.end) - time.monotonic())

    async def call(
        self, who: str, path: str, body: Any, client: str, headers: Any = None, timeout_seconds: float = 60
    ) -> object:
        started = time.monotonic()
        sent = {"X-Forwarded-For": client, "User-Agent": "Firefox", **(headers or {})}
        status: int | str
        try:
            async with (
                asyncio.timeout(timeout_seconds),
                self.session.request(
                    "GET" if body is None else "POST", path, json=body, headers=sent, allow_redirects=False
                ) as answer,
            ):
                await answer.read()
                status = answer.status
        except (aiohttp.ClientError, TimeoutError) as error:
            status = type(error).__name__
        self.calls[who].append(TimedRequest(started, time.monotonic(), status, path))
        return status

    async def read(self, number: int) -> None:
        """Makes one request as a reader. One in nine is a search that nobody else makes, and so is never cached."""
        search = f"/api/v1/posts/?q=blog+{self.rng.randrange(10_000)}"
        click = f"/go/{self.rng.randint(1, 100)}/"
        path = self.rng.choice(["/graphql/", click, search, *(f"/api/v1/{path}" for path in PATHS)])
        await self.call("readers", path, QUERY if path == "/graphql/" else None, f"192.0.2.{number}")

    def abusers(self, bulky_blog: int) -> Iterator[Awaitable[None]]:
        """Yields the tasks of three abusive clients, each of which has a rate limit of its own."""
        yield from (self.repeat(self.flood, 0.05) for _ in range(4))
        yield from (self.repeat(self.ask_too_much, 1) for _ in range(8))
        yield from (self.repeat(self.ask_and_never_read, 30, bulky_blog) for _ in range(30))

    async def flood(self) -> None:
        path = self.rng.choice([f"/api/v1/posts/?limit=100&q=the+{self.rng.random()}", "/healthz"])
        await self.call("the flooder", path, None, "198.51.100.1")

    async def ask_too_much(self) -> None:
        """Sends a query with as many aliases as are allowed, under new names each time, and often hangs up."""
        count, field = self.rng.choice(COSTLY_FIELDS)
        query = " ".join(f"a{self.rng.getrandbits(40)}: {field}" for _ in range(count))
        await self.call(
            "the costly", "/graphql/", {"query": f"{{ {query} }}"}, "198.51.100.2", None, self.rng.uniform(0, 20)
        )

    async def ask_and_never_read(self, blog: int) -> None:
        with socket.socket() as connection, suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.setblocking(False)
            await asyncio.get_running_loop().sock_connect(connection, ("127.0.0.1", self.port))
            path = f"/api/v1/posts/?blog={blog}&include=content&limit={self.rng.randint(3, 100)}"
            connection.send(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: 198.51.100.3\r\n\r\n".encode())
            await asyncio.sleep(min(29, self.end - time.monotonic()))


def readers(port: int, end: float) -> dict[str, list[TimedRequest]]:
    async def read() -> None:
        async with crowd:
            await asyncio.gather(*(crowd.repeat(crowd.read, 1, number) for number in range(READERS)))

    crowd = Crowd(port, end)
    asyncio.run(read())
    return crowd.calls
