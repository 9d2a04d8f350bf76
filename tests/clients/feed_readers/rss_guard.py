"""Runs the real RSS Guard 4.0, as Debian 12 packages it, with no display and as an ordinary user.

The program has no commands, so it is set up through its settings and its database, and read from that database.
"""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import threading
from base64 import b64encode
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

from tests.clients.feed_readers.network import OverHttp
from tests.support.servers import eventually

PROGRAM = shutil.which("rssguard")
FRESHRSS = 1  # This is the kind of account, as the program numbers them.
HTTP_PROXY = 3  # This is the kind of proxy, as Qt numbers them.
# The program refuses to run as root.
ORDINARY_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
KEY = 0x0123456789ABCDEF
HAS_STARTED = "No execution message received"  # It logs this last of all, once it has loaded its accounts.
HAS_FETCHED = "Finished feed updates"
HAS_TIMED_OUT = "connection timed out or was cancelled"
MAX_STARTS = 3
SITE_TIMEOUT_SECONDS = 20  # This is less than the program's own 30, so that a site that hangs is always recorded.
SETTINGS = """
[main]
first_run=false
first_run_4.0.4=false
update_on_start=false
[feeds]
feeds_update_on_startup={update}
feeds_update_on_startup_delay=0
[proxy]
proxy_type={proxy_type}
host=127.0.0.1
port={proxy_port}
"""


def scrambled(password):
    """Returns a password as the program stores it, in version 3 of the SimpleCrypt format, with no checksum."""
    stored = bytearray([3, 0])
    previous = 0
    for byte, key_byte in zip(b"\0" + password.encode(), cycle(KEY.to_bytes(8, "little"))):
        previous ^= byte ^ key_byte
        stored.append(previous)
    return b64encode(stored).decode()


class Relay(BaseHTTPRequestHandler):
    """Passes on the requests for one site, and refuses all others.

    No setting stops the program from asking a search engine for icons, so this is its proxy.
    """

    def do_GET(self):
        if not self.path.startswith(f"{self.server.origin}/"):
            self.send_error(403)
            return
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:  # The program gave up before it had sent the whole request.
            return
        url = self.path.partition("?")[0]
        try:
            answer = OverHttp().send(self.command, self.path, dict(self.headers), body, seconds=SITE_TIMEOUT_SECONDS)
        except OSError as error:
            self.server.answers.append((url, error))
            raise
        self.server.answers.append((url, answer.status))
        self.send_response_only(answer.status)
        for name, value in answer.headers.items():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    do_POST = do_GET

    def log_message(self, *args):
        """Logs nothing."""


class RssGuard:
    def __init__(self, origin, cleanup):
        self.home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="blogwire-rssguard-")))
        self.log = self.home / "output.log"
        (self.home / "config").mkdir()
        (self.home / "config/key.private").write_text(str(KEY))
        self.proxy = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Relay))
        self.proxy.origin = origin
        self.proxy.answers = []
        threading.Thread(target=self.proxy.serve_forever, args=[0.01], daemon=True).start()
        cleanup.callback(self.proxy.shutdown)

    def add_account(self, address, username, password):
        """Starts the program twice: to make its database, and then to get the new account's folders and feeds."""
        self._run(until=HAS_STARTED)
        account = {"service": FRESHRSS, "url": address, "username": username, "password": scrambled(password)}
        account |= {"batch_size": 100, "intelligent_synchronization": True}
        self.sql("INSERT INTO Accounts (id, type, custom_data) VALUES (1, 'greader', ?)", json.dumps(account))
        self._run(until=HAS_STARTED)

    def add_filter(self, script):
        """Adds a script that runs on each article that is downloaded. The program sends on the marks that it makes."""
        self.sql("INSERT INTO MessageFilters (id, name, script) VALUES (1, 'Marks', ?)", script)
        self.sql("INSERT INTO MessageFiltersInFeeds SELECT 1, custom_id, account_id FROM Feeds")

    def sync(self):
        """Starts the program, which sends the marks that are waiting and then fetches every feed."""
        self._run(until=HAS_FETCHED, update=True)

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.home / "database/database.db", timeout=30)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def titles(self, condition="1"):
        return [title for (title,) in self.sql(f"SELECT title FROM Messages WHERE {condition} ORDER BY title")]

    def _logged(self):
        return self.log.read_text(errors="replace")

    def _run(self, until, update=False):
        """Runs the program, and again if it timed out by itself.

        On a busy machine, about one start in a hundred stalls before it has sent its first request.
        """
        for _ in range(MAX_STARTS):
            self._run_once(until, update)
            if HAS_TIMED_OUT not in self._logged():
                return
            assert [(url, status) for url, status in self.proxy.answers if isinstance(status, OSError)] == []
        raise AssertionError(f"RSS Guard timed out at each start:\n{self._logged()}")

    def _run_once(self, until, update):
        """Runs the program until it has logged the given words."""
        settings = SETTINGS.format(update=json.dumps(update), proxy_type=HTTP_PROXY, proxy_port=self.proxy.server_port)
        (self.home / "config/config.ini").write_text(settings)
        if ORDINARY_USER:
            for path in [self.home, *self.home.rglob("*")]:
                shutil.chown(path, ORDINARY_USER["user"])
        environment = {"HOME": str(self.home), "XDG_RUNTIME_DIR": str(self.home), "LANG": "C.UTF-8"}
        environment |= {"QT_QPA_PLATFORM": "offscreen", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [PROGRAM, "--data", self.home],
                env=environment,
                cwd=self.home,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **ORDINARY_USER,
            )
        try:
            eventually(lambda: process.poll() is not None or until in self._logged(), seconds=60, pause=0.02)
            assert process.poll() is None, "RSS Guard stopped by itself"
        except AssertionError as error:
            error.add_note(self._logged())
            raise
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
