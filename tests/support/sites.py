"""Runs web servers on loopback, and builds feeds for them to serve."""

import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds, to play a slow server


class Raw(bytes):
    """Holds a whole HTTP response, which is sent as it is."""


@dataclass
class Seen:
    method: str
    path: str
    headers: dict  # names in lower case
    body: bytes


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        seen = Seen(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.requests.append(seen)
        reply = self.server.pages.get(self.path.partition("?")[0], Reply(status=404))
        reply = reply(seen) if callable(reply) else reply
        if isinstance(reply, Raw):
            self.wfile.write(reply)
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.delay)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def log_message(self, *args):
        pass


class Site(ThreadingTCPServer):
    """Answers each path in `pages` with a body, a Reply, or a function from what was Seen to either."""

    request_queue_size = 256
    daemon_threads = True
    tls = None  # an SSLContext

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), Handler)
        self.pages = {}
        self.requests = []
        self.url = "http://{}:{}".format(*self.server_address)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, request, client_address):
        super().finish_request(self.tls.wrap_socket(request, server_side=True) if self.tls else request, client_address)

    def handle_error(self, request, client_address):
        """Logs nothing, because many tests' clients hang up on purpose."""

    def asked(self, path):
        return [seen for seen in self.requests if seen.path.partition("?")[0] == path]

    def close(self):
        self.shutdown()
        self.server_close()


def ago(**span):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**span)


def item(title, link=..., *, guid=None, date=None, text=None, tags=(), author=None, more=""):
    """Returns an RSS item. Its link follows from its title unless a link, or None, is given.

    `text` is HTML, and `more` is XML.
    """
    if link is ...:
        link = f"https://blog.example/{title.lower().replace(' ', '-')}"
    if isinstance(date, str):
        date = datetime.fromisoformat(date).replace(tzinfo=UTC)
    fields = [("title", title), ("link", link), ("description", text), ("dc:creator", author)]
    fields += [("pubDate", date and format_datetime(date)), *(("category", tag) for tag in tags)]
    inner = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields if value)
    guid_element = f'<guid isPermaLink="false">{escape(guid)}</guid>' if guid else ""
    return f"<item>{inner}{more}{guid_element}</item>"


def rss(*items, name="A blog", site="https://blog.example/", head=""):
    namespaces = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom"'
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0" {namespaces}><channel>'
        f"<title>{escape(name)}</title><link>{escape(site)}</link>{head}{''.join(items)}</channel></rss>"
    )


def page_naming(feed):
    html = f'<!doctype html><html><link rel="alternate" type="application/rss+xml" href="{feed}">'
    return Reply(html, headers={"Content-Type": "text/html"})
