import errno
import socket
import time
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import connection

from aggregator.core.stopping import ORPHAN_GRACE_SECONDS
from aggregator.operations import recounting
from aggregator.store.origin import note_origin
from backend import without_django
from backend.services import ServiceCommand

APPLICATION = "backend.asgi:application"
MAX_IDLE_SECONDS = 30  # A connection that sends no request for this long is closed.
RETRY_SECONDS = 0.1


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")


def free_address(host: str, port: int) -> str:
    """Returns the host as an IP address, and raises CommandError if the port cannot be listened on there.

    granian would share a port that is in use, and answer only some of its requests.
    """
    try:
        family, _, _, _, address = socket.getaddrinfo("127.0.0.1" if host == "localhost" else host, None)[0]
        _try_listening(str(address[0]), port, family)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    return str(address[0])


def _try_listening(address: str, port: int, family: int) -> None:
    """Opens the port and closes it again, allowing time for the orphans of a killed Blogwire to let go of it."""
    deadline = time.monotonic() + ORPHAN_GRACE_SECONDS + 1
    while True:
        try:
            return socket.create_server((address, port), family=family).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
        time.sleep(RETRY_SECONDS)


def local_origin(address: str, port: int) -> str:
    """Returns the origin at which this machine reaches a server that listens on this address."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Command(ServiceCommand):
    help = "Serves the site, the APIs and the admin."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)
        parser.add_argument(
            "--workers", type=int, default=1, help="how many web processes to run (default: %(default)s)"
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        address = free_address(host, port)
        recounting.follow_time_zone()
        note_origin(local_origin(address, port))
        connection.close()
        options = {"address": address, "port": port, "workers": workers, "idle_seconds": MAX_IDLE_SECONDS}
        without_django.restart_and_call("backend.server:serve", application=APPLICATION, **options)
