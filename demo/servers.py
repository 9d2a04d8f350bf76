"""The demo's own web servers: one for the sample blogs, and one for the community's site."""

import socket
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from demo.pages import page
from demo.samples import Blog

SITE = Path(__file__).parents[1] / "clients" / "web"


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Quiet(SimpleHTTPRequestHandler):
    def reply(self, content_type: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, *args: Any, **kwargs: Any) -> None:
        pass


def serve_blogs(blogs: dict[str, Blog], port: int) -> str:
    """Returns the origin. Each blog lives at /SLUG/."""

    class Handler(Quiet):
        def do_GET(self) -> None:
            slug, _, name = self.path[1:].partition("/")
            if slug in blogs and (found := page(blogs[slug], f"{origin}/{slug}/", name)):
                self.reply(*found)
            else:
                self.send_error(404)

    origin = _serve("127.0.0.1", port, Handler)
    return origin


def serve_site(host: str, port: int, api_port: int) -> str:
    """Returns the origin. The site finds the API on whichever host name it was opened by."""

    class Handler(Quiet):
        def do_GET(self) -> None:
            if self.path == "/config.js":
                self.reply("text/javascript", b"export const API = `http://${location.hostname}:%d`;" % api_port)
            else:
                super().do_GET()

    return _serve(host, port, Handler)


def origin_of(host: str, port: int) -> str:
    """Where this machine reaches what listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve(host: str, port: int, handler: type[Quiet]) -> str:
    """For as long as the process lives."""
    Server.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        server = Server((host, port), partial(handler, directory=SITE))
    except (OSError, OverflowError) as error:
        sys.exit(
            f"The demo cannot listen on port {port}: {error}. It takes three ports in a row; PORT= gives the first."
        )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return origin_of(host, port)
