"""Runs a PostgreSQL and a Redis that belong to the caller, who may stop or flush them.

`python -m tests.support.servers COMMAND...` runs a command with both at TEST_DATABASE_URL and TEST_REDIS_URL.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
PORTS = range(20_000, 32_000)  # below those that the system hands to any socket that asks for none


def free_port(in_a_row=1):
    """Returns a free TCP port, or the first of several in a row.

    The UDP port of the same number is held until this process ends. Other callers see that, so the TCP port stays
    free while its server starts or is down.
    """
    for first in PORTS:
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + in_a_row):
                held.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
                socket.create_server(("127.0.0.1", port)).close()
            atexit.register(held.pop_all().close)
            return first
    raise AssertionError("no port is free")


def eventually(check, seconds=30, pause=0.05):
    """Returns the first true value of `check()`. Until the time is up, a refused connection counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := check():
                return value
        except OSError:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() <= deadline, f"this did not come true within {seconds} s"
        time.sleep(pause)


def listens(port, host="127.0.0.1"):
    with socket.create_connection((host, port), 1):
        return True


class Postgres:
    def __init__(self, durable=False):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="blogwire-postgres-"))
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.options = f"-p {self.port} -k {self.folder} -c max_connections=200"
        if not durable:
            self.options += " -c fsync=off"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)

    def __enter__(self):
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop("immediate", check=False)
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-o", self.options, "-l", str(self.folder / "log"))

    def stop(self, mode="fast", check=True):
        self._run("pg_ctl", "stop", "-w", "-m", mode, check=check)

    def _run(self, program, *args, check=True):
        path = shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"), default=program)
        command = [path, "-D", str(self.folder / "data"), *args]
        subprocess.run(command, user=self.user, cwd=self.folder, check=check, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self, *options):
        self.port = free_port()
        self.options = options
        self.url = f"redis://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", "", "--databases", "64"]
        self.process = subprocess.Popen(["redis-server", *options, *map(str, self.options)], stdout=subprocess.DEVNULL)
        eventually(lambda: listens(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


class PgBouncer:
    """Pools in transaction mode. Each transaction gets another connection than the last, so none can be relied on."""

    def __init__(self, postgres, host="127.0.0.1", **settings):
        self.postgres = postgres
        self.host = host
        self.port = free_port()
        self.settings = settings

    def __enter__(self):
        folder = self.postgres.folder
        (folder / "users").write_text('"postgres" ""\n')
        settings = {"listen_addr": self.host, "listen_port": self.port, "unix_socket_dir": "", "auth_type": "trust"}
        settings |= {"auth_file": folder / "users", "pool_mode": "transaction", "default_pool_size": 10}
        settings |= {"min_pool_size": 3, "server_round_robin": 1, "max_client_conn": 300, **self.settings}
        lines = ["[databases]", f"* = host=127.0.0.1 port={self.postgres.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (folder / "pgbouncer.ini").write_text("\n".join(lines))
        self.process = subprocess.Popen([PGBOUNCER, "-q", folder / "pgbouncer.ini"], user=self.postgres.user)
        eventually(lambda: listens(self.port, self.host))
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def before(self, database_url):
        """Returns the URL at which that database is reached through PgBouncer."""
        return f"postgresql://postgres@{self.host}:{self.port}/{database_url.rpartition('/')[2]}"


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        servers = {"TEST_DATABASE_URL": postgres.url, "TEST_REDIS_URL": redis.url}
        status = subprocess.call(sys.argv[1:], env={**os.environ, **servers})
    sys.exit(status)
