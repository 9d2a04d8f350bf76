"""Runs the demo's own web server, which has the sample blogs."""

import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from demo.pages import page
from demo.samples import SampleBlog

LOOPBACK = "127.0.0.1"


class DemoServer(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class QuietHandler(BaseHTTPRequestHandler):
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


def serve_blogs(blogs: dict[str, SampleBlog], port: int) -> str:
    """Starts serving each blog at /SLUG/, and returns the server's origin."""

    class BlogHandler(QuietHandler):
        def do_GET(self) -> None:
            slug, _, name = self.path[1:].partition("/")
            found = page(blogs[slug], f"{origin}/{slug}/", name) if slug in blogs else None
            if found:
                self.reply(*found)
            else:
                self.send_error(404)

    origin = _serve(port, BlogHandler)
    return origin


def origin_of(host: str, port: int) -> str:
    """Returns the origin at which this machine reaches a server that listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve(port: int, handler: type[QuietHandler]) -> str:
    """Starts a server that runs for as long as the process lives, and returns its origin."""
    try:
        server = DemoServer((LOOPBACK, port), handler)
    except (OSError, OverflowError) as error:
        sys.exit(f"The demo cannot listen on port {port}: {error}. It takes two ports in a row; PORT= gives the first.")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return origin_of(LOOPBACK, port)
