"""The demo's own web servers: one for the sample blogs, and one for the example page."""

import socket
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from demo.pages import page
from demo.samples import Blog

EXAMPLE = Path(__file__).parents[1] / "clients" / "web"


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def serve_blogs(blogs: list[Blog]) -> str:
    """Returns the origin. Each blog lives at /SLUG/."""
    by_slug = {blog.slug: blog for blog in blogs}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            slug, _, name = self.path[1:].partition("/")
            if slug not in by_slug or not (found := page(by_slug[slug], f"{origin}/{slug}/", name)):
                return self.send_error(404)
            content_type, body = found
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            return None

        def log_message(self, *args: Any, **kwargs: Any) -> None:
            pass

    origin = _serve("127.0.0.1", Handler)
    return origin


def serve_example(host: str) -> str:
    """Returns the origin."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *args: Any, **kwargs: Any) -> None:
            pass

    return _serve(host, lambda *args: Handler(*args, directory=EXAMPLE))


def origin_of(host: str, port: int) -> str:
    """Where this machine reaches what listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve(host: str, handler: Callable[..., BaseHTTPRequestHandler]) -> str:
    """On any free port, for as long as the process lives."""
    Server.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    server = Server((host, 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return origin_of(host, server.server_address[1])
