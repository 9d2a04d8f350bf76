"""Runs Blogwire as real processes, and calls it over HTTP."""

import json
import os
import signal
import subprocess
import sys
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.support.servers import eventually, free_port

ROOT = Path(__file__).parents[2]
TEST_SETTINGS = {"BLOGWIRE_PRIVATE_NETWORKS": "127.0.0.0/8", "BLOGWIRE_THUMBNAILS": "off", "BLOGWIRE_RATE_LIMIT": "off"}

# Under PYTHONDONTWRITEBYTECODE, each process would compile the project anew.
NOT_INHERITED = ("BLOGWIRE_", "DATABASE_", "REDIS_", "PYTHONDONTWRITEBYTECODE")


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


def new_database(server_url, name=None, template="template1"):
    """Creates a database on a PostgreSQL server, and returns its URL."""
    name = name or f"blogwire_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Instance:
    """Holds a data folder, an environment, and the processes started in them. Their output goes to `log`."""

    def __init__(self, folder, program=(sys.executable, ROOT / "manage.py"), host="127.0.0.1", **environment):
        self.program = program
        self.processes = []
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "output.log"
        self.host = host
        self.port = free_port()
        self.url = f"http://{host}:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        self.headers = {"Content-Type": "application/json"}
        self.environment = {**inherited, **TEST_SETTINGS, "BLOGWIRE_DATA_DIR": str(self.folder / "data"), **environment}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def run(self, *args, check=True):
        command = [*self.program, *map(str, args)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        if check:
            assert done.returncode == 0, done.stderr
        return done

    def start(self, command, *args, wait=True):
        """Starts `up`, `web`, `worker` or `beat`. For the first two it waits until they answer."""
        serves = command in ("up", "web")
        port = ["--port", str(self.port)] if serves else []
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*self.program, command, *port, *map(str, args)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        if serves and wait:
            eventually(lambda: process.poll() is not None or self.call("/healthz"), 90)
            assert process.poll() is None, self.log.read_text()
        return process

    def kill(self, *processes):
        """Kills the given processes, or all that were started, together with their children, as kill -9 does."""
        for process in processes or list(self.processes):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self.processes.remove(process)

    def call(self, path, body=None, *, method=None, token=None, headers=None):
        """Makes one request. `path` is a URL, a path, or what follows /api/v1/. Any body but bytes goes as JSON."""
        parts = urlsplit(path if path.startswith(("http", "/")) else f"/api/v1/{path}")
        sent = dict(self.headers)
        if token:
            sent["Authorization"] = f"Bearer {token}"
        sent |= headers or {}
        if not method:
            method = "GET" if body is None else "POST"
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        connection = HTTPConnection(self.host, self.port, timeout=60)
        try:
            target = parts.path + (f"?{parts.query}" if parts.query else "")
            connection.request(method, target, data, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def everything(self, path, token=None):
        found = []
        while path:
            page = self.call(path, token=token).json()
            found += page["results"]
            path = page["next"]
        return found

    def graphql(self, query, **variables):
        return self.call("/graphql/", {"query": query, "variables": variables}).json()
