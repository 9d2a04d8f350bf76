"""One request, through its redirects."""

import asyncio
import socket
import ssl
import string
from contextlib import closing
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import pycurl
from django.conf import settings

from aggregator.core.outbound import hosts
from aggregator.core.outbound.bodies import ACCEPT_ENCODING, Body
from aggregator.core.outbound.messages import BROKEN, FetchError, NoAnswer, OurFault, OverLimit, Request, Response
from aggregator.core.text import clean_line
from aggregator.core.urls import ascii_host, web_url

STOP = 0  # a callback ends the transfer by taking none of the bytes that it is given
REDIRECTS = (301, 302, 303, 307, 308)
# The lines of these headers add up. Of any other header, the last line counts.
LISTS = ("cache-control", "link", "content-encoding", "content-length", "transfer-encoding")
UNANSWERED = {
    pycurl.E_COULDNT_CONNECT: "The server could not be reached",
    pycurl.E_PEER_FAILED_VERIFICATION: "The server's TLS certificate is not valid",
    pycurl.E_SSL_CONNECT_ERROR: "A secure connection to the server could not be made",
    pycurl.E_URL_MALFORMAT: "The address is not a valid one",
}


async def carry_out(transfers: pycurl.AsyncCurlMulti, request: Request) -> Response:
    with closing(Exchange(transfers, request)) as this:
        try:
            async with asyncio.timeout(request.max_seconds):
                return await this.follow()
        except TimeoutError:
            kind = FetchError if this.answered else NoAnswer
            raise kind(f"{this.waits_for} within {request.max_seconds:g} seconds.") from None
        except pycurl.error as error:
            code, detail = error.args[0], clean_line(error.args[1])  # it may quote the server
            kind = FetchError if this.answered else NoAnswer
            reason = UNANSWERED.get(code, BROKEN)
            raise kind(f"{reason}: {detail[:200].rstrip('. ')}." if detail else f"{reason}.") from None
        except ValueError as error:
            raise FetchError("The address is not a valid one.") from error
        except OSError as error:
            raise OurFault(f"Blogwire's own machine failed: {error.strerror}.") from error


class LentSocket(socket.socket):
    """pycurl copies it and lets go of it, unclosed, for which Python would word a warning each time."""

    __del__ = socket.socket.close


class Exchange:
    """Its cookies last through its redirects, and no longer."""

    def __init__(self, transfers: pycurl.AsyncCurlMulti, request: Request) -> None:
        self.transfers, self.request, self.curl = transfers, request, pycurl.Curl()
        self.answered, self.waits_for = False, ""
        self.status, self.headers = 0, dict[str, str]()
        self.body: Body | None = None  # from the end of the headers on, unless they redirect
        self.failure: Exception | None = None  # libcurl's callbacks cannot raise
        self.transfer: asyncio.Future[pycurl.Curl] | None = None

    def close(self) -> None:
        if self.transfer in self.transfers.futures():
            self.transfers.remove_handle(self.curl)
        self.curl.close()

    async def follow(self) -> Response:
        self._set_up()
        url = permanent_url = self.request.url
        for _ in range(self.request.max_redirects + 1):
            if not url.lower().startswith(("http://", "https://")):
                raise FetchError("The address, or one that it redirects to, is not an http or https address.")
            await self._ask(url)
            if not self._redirects():
                return await self._response(url, permanent_url)
            target = web_url(_location(self.headers["location"]), url)
            if self.status in (301, 308) and permanent_url == url:
                permanent_url = target
            url = target
        raise OverLimit(f"The address redirects more than {self.request.max_redirects} times.")

    async def _response(self, url: str, permanent_url: str) -> Response:
        if not self.body:
            raise FetchError(f"{BROKEN}: its headers stop short.")
        await self.body.decode()
        return Response(self.status, self.headers, url, permanent_url, self.body.file, self.body.may_be_cut_off)

    def _set_up(self) -> None:
        contact = f"; +{settings.PUBLIC_URL}" if settings.PUBLIC_URL else ""
        headers = {
            "User-Agent": f"Blogwire/{settings.VERSION} (blog aggregator{contact})",
            "Accept-Encoding": ACCEPT_ENCODING,
            "Connection": "close",
            **self.request.headers,
        }
        options: dict[int, Any] = {
            pycurl.HTTPHEADER: [*(f"{name}: {value}".encode() for name, value in headers.items()), b"Expect:"],
            # HTTP/2 gains nothing on a connection that is used once, and it forbids headers that proxies pass on.
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            # These three leave the body as it came, for `Body` to read.
            pycurl.HTTP_CONTENT_DECODING: False,
            pycurl.HTTP_TRANSFER_DECODING: False,
            pycurl.IGNORE_CONTENT_LENGTH: True,
            pycurl.COOKIEFILE: "",
            pycurl.PROXY: "",  # or the environment's proxy would connect for us, to any address
            pycurl.FORBID_REUSE: True,
            pycurl.NOSIGNAL: True,
            pycurl.OPENSOCKETFUNCTION: self._open_socket,
            pycurl.HEADERFUNCTION: self._take_header,
            pycurl.WRITEFUNCTION: self._take_body,
        }
        if self.request.body is not None:
            options[pycurl.POSTFIELDS] = self.request.body
        if authorities := _authorities():
            # With a folder of certificates too, libcurl would read the whole file again for each connection.
            options |= {pycurl.CAINFO: authorities, pycurl.CAPATH: None}
        for option, value in options.items():
            self.curl.setopt(option, value)

    async def _ask(self, url: str) -> None:
        parts = urlsplit(url)
        host, port = ascii_host(parts.hostname or ""), parts.port or (443 if parts.scheme == "https" else 80)
        if not host.isascii():
            raise ValueError("the host is no valid international name")
        self.waits_for = "The host name's servers did not answer"
        addresses = [f"[{it}]" if ":" in it else it for it in await hosts.look_up(host)]
        if addresses:
            self.curl.setopt(pycurl.RESOLVE, [f"+{host}:{port}:{','.join(addresses)}"])
        path = quote(url.partition(parts.netloc)[2].partition("#")[0], safe=string.punctuation)
        path = path if path.startswith("/") else f"/{path}"
        self.curl.setopt(pycurl.URL, f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}{path}")
        self.curl.setopt(pycurl.REQUEST_TARGET, path)  # libcurl would respell escapes, which a server may have signed
        self.waits_for, self.status, self.failure = "The server did not finish answering", 0, None
        self.transfer = self.transfers.add_handle(self.curl)
        try:
            await asyncio.shield(self.transfer)
        except pycurl.error:
            if self.failure:
                raise self.failure from None
            # A body is judged by what has come of it, however the connection ended. A redirect's does not matter.
            if not self.body and not self._redirects():
                raise

    def _redirects(self) -> bool:
        return bool(self.request.max_redirects) and self.status in REDIRECTS and "location" in self.headers

    def _open_socket(self, purpose: int, target: Any) -> socket.socket | int:
        """Judges the very address about to be connected, however libcurl came by it."""
        try:
            if hosts.may_reach(target.addr[0]):
                return LentSocket(target.family, target.socktype, target.protocol)
            self.failure = FetchError(hosts.NOT_PUBLIC)
        except OSError as error:
            self.failure = error if target.family == socket.AF_INET else None  # a machine may well lack IPv6
        return pycurl.SOCKET_BAD

    def _take_header(self, line: bytes) -> int:
        name, colon, value = (part.strip(" \t\r\n") for part in line.decode("latin-1").partition(":"))
        if line.upper().startswith(b"HTTP/"):
            self.answered, self.status, self.headers = True, _status(line), {}
        elif colon:
            earlier = self.headers.get(name := name.lower())
            self.headers[name] = f"{earlier}, {value}" if earlier and name in LISTS else value
        elif not name and self.status >= 200:
            return len(line) if self._begin_body() else STOP
        return len(line)

    def _begin_body(self) -> bool:
        """Says whether there is a body to wait for."""
        if self._redirects():
            return False
        try:
            self.body = Body(self.status, self.headers, self.request.max_bytes)
        except FetchError as error:
            self.failure = error
            return False
        return not self.body.has_its_length

    def _take_body(self, received: bytes) -> int:
        if not self.body:
            return STOP
        try:
            self.body.take(received)
        except (OSError, OverLimit) as error:
            self.failure = error
            return STOP
        return STOP if self.body.has_its_length else len(received)


def _status(line: bytes) -> int:
    code = line.partition(b" ")[2].strip()[:3]
    return int(code) if code.isdigit() else 0


def _location(header: str) -> str:
    """Servers write UTF-8 there; any other bytes go back as they came."""
    raw = header.encode("latin-1")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return quote(raw, safe=string.punctuation)


@cache
def _authorities() -> str | None:
    """The system's trusted certificates, or those in SSL_CERT_FILE."""
    return ssl.get_default_verify_paths().cafile
