"""The one module that opens outbound connections.

Requests run on an event loop in a thread of its own, so callers stay synchronous and may still have hundreds in flight.
"""

import asyncio
import atexit
import ipaddress
import os
import socket
import ssl
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import IO

import aiohttp
import uvloop
from django.conf import settings

from aggregator.feeds.links import web_url

MAX_BYTES = 20_000_000
MAX_SECONDS = 30
MAX_REDIRECTS = 5
IN_MEMORY = 200_000  # larger bodies wait on disk, so that many at once cannot exhaust memory
NAT64 = ipaddress.ip_network("64:ff9b::/96")
NOT_PUBLIC = "not a public address"


class FetchError(Exception):
    """No whole answer came. The message says why in plain words."""


class OverLimit(FetchError):
    pass


@dataclass(frozen=True)
class Request:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None  # makes it a POST
    max_bytes: int = MAX_BYTES
    max_seconds: float = MAX_SECONDS
    max_redirects: int = MAX_REDIRECTS  # with 0, a redirect is the answer


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # names in lower case
    links: Mapping[str, str]  # from Link headers, by relation
    url: str  # after every redirect
    permanent_url: str  # after the permanent redirects that came first
    file: IO[bytes]

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    def read(self) -> bytes:
        with self.file:
            return self.file.read()


def fetch(request: Request) -> Response:
    return start(request).result()


def start(request: Request) -> Future[Response]:
    with _starting:
        loop, session = _client(os.getpid())
    return asyncio.run_coroutine_threadsafe(_exchange(session, request), loop)


def may_reach(host: str) -> bool:
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    public = address.is_global and not (address.is_multicast or address.is_reserved)
    if isinstance(address, ipaddress.IPv6Address) and address.is_site_local:
        public = False
    return public or any(address in network for network in settings.PRIVATE_NETWORKS)


def _checked_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Judges the very address about to be connected, so neither a redirect nor a second DNS answer slips by."""
    family, kind, protocol, _, address = target
    if not may_reach(address[0]):
        raise OSError(NOT_PUBLIC)
    return socket.socket(family, kind, protocol)


_starting = threading.Lock()


@cache
def _client(pid: int) -> tuple[asyncio.AbstractEventLoop, aiohttp.ClientSession]:
    """Keyed by process, because a fork does not inherit the loop's thread."""

    async def open_session() -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True, socket_factory=_checked_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            max_field_size=65536,
        )

    loop = uvloop.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(64))
    threading.Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    session = asyncio.run_coroutine_threadsafe(open_session(), loop).result()
    atexit.register(session.detach)
    return loop, session


async def _exchange(session: aiohttp.ClientSession, request: Request) -> Response:
    try:
        async with asyncio.timeout(request.max_seconds):
            return await _follow(session, request)
    except TimeoutError:
        raise FetchError(f"The server did not finish answering within {request.max_seconds:g} seconds.") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise FetchError(_in_plain_words(error)) from error


async def _follow(session: aiohttp.ClientSession, request: Request) -> Response:
    contact = f"; +{settings.PUBLIC_URL}" if settings.PUBLIC_URL else ""
    headers = {"User-Agent": f"Blogwire/{settings.VERSION} (blog aggregator{contact})", **request.headers}
    method = "GET" if request.body is None else "POST"
    url = permanent_url = request.url
    for _ in range(request.max_redirects + 1):
        if not url.lower().startswith(("http://", "https://")):
            raise FetchError("The address, or one that it redirects to, is not an http or https address.")
        async with session.request(method, url, headers=headers, data=request.body, allow_redirects=False) as answer:
            received = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in answer.raw_headers}
            if not (request.max_redirects and answer.status in (301, 302, 303, 307, 308) and "location" in received):
                file = await _spool(answer, request.max_bytes)
                return Response(answer.status, received, _links(answer), url, permanent_url, file)
            target = web_url(answer.headers["location"], url)
            if answer.status in (301, 308) and permanent_url == url:
                permanent_url = target
            url = target
    raise OverLimit(f"The address redirects more than {request.max_redirects} times.")


def _links(answer: aiohttp.ClientResponse) -> dict[str, str]:
    try:
        return {rel: str(link["url"]) for link in answer.links.values() for rel in str(link.get("rel", "")).split()}
    except ValueError:
        return {}


async def _spool(answer: aiohttp.ClientResponse, max_bytes: int) -> IO[bytes]:
    too_large = OverLimit(f"The answer is larger than {max_bytes / 1_000_000:g} MB.")
    if answer.status != 304 and (answer.content_length or 0) > max_bytes:
        raise too_large
    file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  The response owns it.
    async for chunk in answer.content.iter_any():
        file.write(chunk)
        if file.tell() > max_bytes:
            file.close()
            raise too_large
    file.seek(0)
    return file


def _in_plain_words(error: Exception) -> str:
    cause = getattr(error, "os_error", error)
    if NOT_PUBLIC in str(cause):  # errors for several addresses of one host arrive joined as one
        return "The address is not on the public internet (see BLOGWIRE_PRIVATE_NETWORKS)."
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "The host name could not be found."
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "The server's TLS certificate is not valid."
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return "A secure connection to the server could not be made."
    if isinstance(error, aiohttp.ClientConnectorError):
        return "The server could not be reached."
    if isinstance(error, ValueError):
        return "The address is not a valid one."
    return "The server's answer was broken or ended early."
