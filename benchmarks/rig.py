"""Sets up what the benchmarks share: private servers, Blogwire, Miniflux, and a table of results."""

import argparse
import os
import platform
import secrets
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from base64 import b64encode
from contextlib import ExitStack, closing, suppress
from typing import Any

import psutil
import psycopg

from benchmarks.farm import Farm
from tests.support.instances import Instance, new_database
from tests.support.servers import Postgres, Redis, eventually, free_port, listens

STACKS = {"SQLite": True, "PostgreSQL": False}  # Each name maps to whether that stack is the embedded one.


def miniflux_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("miniflux", help="the path of the miniflux program, version 2.2.6")
    return parser


def sql(database: str, statement: str, *values: Any) -> list[Any]:
    """Runs a statement, and returns its rows. `database` is PostgreSQL's address, or SQLite's file."""
    if "://" not in database:
        with closing(sqlite3.connect(database, timeout=60, isolation_level=None)) as embedded:
            return embedded.execute(statement, values).fetchall()
    with psycopg.connect(database, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def database_of(blogwire: Instance) -> str:
    return blogwire.environment.get("DATABASE_URL") or str(blogwire.folder / "data" / "blogwire.sqlite3")


def worker_of(up: subprocess.Popen[bytes]) -> psutil.Process:
    def workers() -> list[psutil.Process]:
        return [child for child in psutil.Process(up.pid).children() if "worker" in child.cmdline()]

    return eventually(workers)[0]


def megabytes(process: subprocess.Popen[bytes] | psutil.Process, kind: str = "rss") -> float:
    """Returns the memory of a process and its children. With `pss`, a page that several share is counted once."""
    root = psutil.Process(process.pid)
    total = 0
    for member in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):  # the sandbox's processes come and go
            total += getattr(member.memory_full_info(), kind)
    return total / 1e6


def row(*cells: object) -> None:
    texts = [f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


class Rig(ExitStack):
    def __enter__(self) -> "Rig":
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
        self.postgres = self.enter_context(Postgres(durable=True))
        self.redis = self.enter_context(Redis())
        self._instances = 0
        return self

    def blogwire(self, farm: Farm | None = None, embedded: bool = False, **environment: Any) -> Instance:
        environment = {"BLOGWIRE_READ_PAGES": "off"} | environment  # Miniflux reads no pages either.
        if not embedded:
            self._instances += 1
            environment |= {
                "DATABASE_URL": new_database(self.postgres.url),
                "REDIS_URL": f"{self.redis.url}/{self._instances}",
            }
        folder = self.enter_context(tempfile.TemporaryDirectory())
        instance = self.enter_context(Instance(folder, **environment))
        if farm:
            (instance.folder / "farm.opml").write_bytes(farm.opml())
            instance.run("add", "farm.opml")
        return instance

    def made_up_site(self, posts: int, embedded: bool) -> Instance:
        """Returns a site with this many made-up posts, which must be a multiple of 5,000. Nothing runs on it yet."""
        blogwire = self.blogwire(embedded=embedded)
        fill_with_made_up_posts(blogwire, posts)
        return blogwire


def fill_with_made_up_posts(blogwire: Instance, posts: int) -> None:
    prepare = "from aggregator.operations.startup import prepare; prepare()"
    script = f"{prepare}; from benchmarks.made_up_site import fill; fill({posts})"
    has_failed = blogwire.start("shell", "--no-imports", "-c", script).wait()  # `run` would not wait long enough.
    assert not has_failed, blogwire.log.read_text()


class Miniflux:
    """Runs Miniflux with 48 workers and 20 open connections, which is several times its defaults."""

    def __init__(self, program: str, rig: Rig, farm: Farm) -> None:
        port = free_port()
        self.password = secrets.token_hex()
        self.program = program
        self.database = new_database(rig.postgres.url)
        self.url = f"http://127.0.0.1:{port}"
        self.token = secrets.token_hex()
        self.environment = {
            "DATABASE_URL": f"{self.database}?sslmode=disable",
            "LISTEN_ADDR": f"127.0.0.1:{port}",
            "DISABLE_SCHEDULER_SERVICE": "1",
            "BATCH_SIZE": "100000",
            "DATABASE_MIN_CONNS": "20",
            "WORKER_POOL_SIZE": "48",
            "LOG_LEVEL": "error",
            "SSL_CERT_FILE": os.environ["SSL_CERT_FILE"],
        }
        first = {"RUN_MIGRATIONS": "1", "CREATE_ADMIN": "1", "ADMIN_USERNAME": "admin", "ADMIN_PASSWORD": self.password}
        server = subprocess.Popen([program], env=self.environment | first)
        rig.callback(server.kill)
        eventually(lambda: listens(port))
        login = {"Authorization": "Basic " + b64encode(f"admin:{self.password}".encode()).decode()}
        urllib.request.urlopen(urllib.request.Request(f"{self.url}/v1/import", farm.opml(), login), timeout=300).close()
        sql(self.database, "INSERT INTO api_keys (user_id, token, description) VALUES (1, %s, 'wrk')", self.token)

    def refresh(self) -> float:
        """Polls every feed, and returns the seconds that it took."""
        sql(self.database, "UPDATE feeds SET next_check_at = now() - interval '1 day', parsing_error_count = 0")
        started = time.monotonic()
        subprocess.run(
            [self.program, "-refresh-feeds"], env=self.environment, check=True, timeout=600, stderr=subprocess.DEVNULL
        )
        return time.monotonic() - started
