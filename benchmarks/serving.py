"""Measures requests a second under wrk beside Miniflux, and the cost of 2,000 event streams on one process."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psutil

from benchmarks.farm import Farm, paragraphs
from benchmarks.rig import Miniflux, Rig, heading, megabytes, miniflux_parser, row, sql
from tests.support.instances import Instance
from tests.support.servers import eventually, free_port, listens

SECONDS = 10
STREAMS = 2000
TARGET_FOR_AN_UNCACHED_REST_PAGE = 8  # times Miniflux's rate in the same run
RANKS_OF_WORDS = {"The 100th commonest word": 100, "The 1,000th": 1000, "The 10,000th": 10_000}
FIELDS = "id title excerpt url author language tags imageUrl listedAt clickUrl blog { id name url }"
QUERY = json.dumps(
    {"query": f"{{ posts(first: 20) {{ edges {{ node {{ {FIELDS} }} }} pageInfo {{ hasNextPage endCursor }} }} }}"}
)


def wrk(url: str, folder: Path, headers: dict[str, str], body: str = "") -> float:
    """Returns the requests a second that wrk achieves, after a second's warming."""
    script = folder / "request.lua"
    script.write_text(f'wrk.method = "POST"\nwrk.body = [[{body}]]' if body else "")
    sent = {"Accept-Encoding": "gzip", "Content-Type": "application/json", **headers}
    command = ["wrk", "-t1", "-c32", "--timeout", "10s", "-s", str(script)]
    command += [f"-H{name}: {value}" for name, value in sent.items()]
    subprocess.run([*command, "-d1s", url], capture_output=True, check=True)
    report = subprocess.run([*command, f"-d{SECONDS}s", url], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    assert "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])


def listings(rig: Rig, blogwire: Instance, miniflux: Miniflux) -> None:
    folder = blogwire.folder
    token = blogwire.run("token", "wrk").stdout.strip()
    staff = {"Authorization": f"Bearer {token}"}
    blogwire.start("web", "--workers", 2)
    rest = f"{blogwire.url}/api/v1/posts/"
    graphql = f"{blogwire.url}/graphql/"
    port = free_port()
    (folder / "page").write_bytes(blogwire.call("posts/", headers={"Accept-Encoding": "gzip"}).body)
    options = f"--interface asginl --workers 2 --no-ws --no-log --port {port} benchmarks.bare:application"
    bare = subprocess.Popen(
        [sys.executable, "-m", "granian", *options.split()], env={**os.environ, "PAGE": str(folder / "page")}
    )
    rig.callback(bare.terminate)
    eventually(lambda: listens(port))

    listing = f"{miniflux.url}/v1/entries?limit=20&order=published_at&direction=desc"
    yardstick = wrk(listing, folder, {"X-Auth-Token": miniflux.token})
    heading("A page of 20 posts", "Requests a second", "Times Miniflux", "Target")
    row("Miniflux", yardstick, "1", "")
    for name, target, url, headers, body in (
        ("Bare granian, the same bytes", "", f"http://127.0.0.1:{port}/", {}, ""),
        ("REST, warm", "", rest, {}, ""),
        ("GraphQL, warm", "", graphql, {}, QUERY),
        ("REST, uncached", TARGET_FOR_AN_UNCACHED_REST_PAGE, rest, staff, ""),
        ("REST, uncached, with content", "", f"{rest}?include=content", staff, ""),
        ("GraphQL, uncached", "", graphql, staff, QUERY),
    ):
        rate = wrk(url, folder, headers, body)
        row(name, rate, rate / yardstick, target)
    searches(blogwire, miniflux, staff)
    blogwire.kill()


def searches(blogwire: Instance, miniflux: Miniflux, staff: dict[str, str]) -> None:
    """Both programs give 20 posts with their content. Miniflux also counts its matches, and always ranks them."""
    counts = Counter(re.findall(r"(?<= )[a-z]+(?= )", " ".join(paragraphs(5000))))
    words = [word for word, _ in counts.most_common()]
    heading("A search, uncached, requests a second", "Miniflux", "Newest first", "Ratio", "By relevance", "Ratio")
    for name, rank in RANKS_OF_WORDS.items():
        theirs = f"{miniflux.url}/v1/entries?limit=20&search={words[rank]}"
        ours = f"{blogwire.url}/api/v1/posts/?include=content&q={words[rank]}"
        yardstick = wrk(theirs, blogwire.folder, {"X-Auth-Token": miniflux.token})
        newest = wrk(ours, blogwire.folder, staff)
        ranked = wrk(f"{ours}&sort=relevance", blogwire.folder, staff)
        row(name, yardstick, newest, newest / yardstick, ranked, ranked / yardstick)


async def streams(blogwire: Instance, farm: Farm) -> None:
    """Times a new post from its commit to its arrival at the last of the streams."""
    web = blogwire.start("web")
    database = blogwire.environment["DATABASE_URL"]

    async def connect(number: int) -> Any:
        reader, writer = await asyncio.open_connection("127.0.0.1", blogwire.port)
        client = f"2001:db8:{number:x}::1"
        writer.write(
            f"GET /api/v1/changes/stream/ HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: {client}\r\n\r\n".encode()
        )
        await reader.readuntil(b"retry:")
        return reader, writer

    async def arrival(reader: asyncio.StreamReader) -> float:
        await reader.readuntil(b"event: post.created")
        return time.time()

    async with asyncio.timeout(120):
        connections = [await connect(number) for number in range(STREAMS)]
        arrivals = asyncio.gather(*(arrival(reader) for reader, _ in connections))
        farm.posts[0] += 1
        await asyncio.to_thread(blogwire.run, "poll", farm.url(0))
        last = max(await arrivals)
    committed_at = sql(database, "SELECT max(at) FROM aggregator_change")[0][0]
    delay = last - committed_at.timestamp()
    threads = sum(process.num_threads() for process in psutil.Process(web.pid).children())
    ((open_connections,),) = sql(
        database, "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
    )
    heading("Streams on one process", "Slowest delivery, s", "Threads", "Database connections", "MB")
    row(f"{STREAMS:,}", f"{delay:.2f}", threads, open_connections, megabytes(web, "pss"))


def main(program: str) -> None:
    with Farm(1000, bare=True) as farm, Rig() as rig:
        blogwire = rig.blogwire(farm, BLOGWIRE_RATE_LIMIT="100000000/minute")
        miniflux = Miniflux(program, rig, farm)
        blogwire.run("poll")
        miniflux.refresh()
        for database in (blogwire.environment["DATABASE_URL"], miniflux.database):
            sql(database, "VACUUM ANALYZE")
        listings(rig, blogwire, miniflux)
        asyncio.run(streams(blogwire, farm))


if __name__ == "__main__":
    main(miniflux_parser(__doc__).parse_args().miniflux)
