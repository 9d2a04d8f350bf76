"""Blogwire as real processes, spoken to over HTTP."""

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
SAFE = {"BLOGWIRE_PRIVATE_NETWORKS": "127.0.0.0/8", "BLOGWIRE_THUMBNAILS": "off", "BLOGWIRE_RATE_LIMIT": "off"}


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


def new_database(server_url):
    name = f"blogwire_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Instance:
    """A data folder, an environment, and the processes started in them. Their output goes to `log`."""

    def __init__(self, folder, program=(sys.executable, ROOT / "manage.py"), host="127.0.0.1", **environment):
        self.folder, self.program, self.processes = Path(folder), program, []
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log, self.port = self.folder / "output.log", free_port()
        self.host, self.url = host, f"http://{host}:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("BLOGWIRE_", "DATABASE_", "REDIS_"))}
        self.headers = {"Content-Type": "application/json"}
        self.environment = {**inherited, **SAFE, "BLOGWIRE_DATA_DIR": str(self.folder / "data"), **environment}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def run(self, *args, check=True):
        command = [*self.program, *map(str, args)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def start(self, command, *args, wait=True):
        """Starts `up`, `web`, `worker` or `beat`. For the first two it waits until they answer."""
        serves = command in ("up", "web")
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*self.program, command, *(["--port", str(self.port)] if serves else []), *map(str, args)],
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
        """As kill -9 does, to those named or to all."""
        for process in processes or list(self.processes):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self.processes.remove(process)

    def call(self, path, body=None, *, method=None, token=None, headers=None):
        """`path` is a URL, a path, or what follows /api/v1/. A body that is not bytes is sent as JSON."""
        parts = urlsplit(path if path.startswith(("http", "/")) else f"/api/v1/{path}")
        sent = {**self.headers, **({"Authorization": f"Bearer {token}"} if token else {})}
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        connection = HTTPConnection(self.host, self.port, timeout=60)
        try:
            target = parts.path + (f"?{parts.query}" if parts.query else "")
            connection.request(method or ("GET" if body is None else "POST"), target, data, sent | (headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def everything(self, path, token=None):
        found = []
        while path:
            page = self.call(path, token=token).json()
            found, path = found + page["results"], page["next"]
        return found

    def graphql(self, query, **variables):
        return self.call("/graphql/", {"query": query, "variables": variables}).json()
