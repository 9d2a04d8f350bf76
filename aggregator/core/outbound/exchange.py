"""One request, through its redirects."""

import asyncio
import socket
import ssl
import string
from contextlib import closing
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import quote, urlsplit

import pycurl
from django.conf import settings

from aggregator.core.outbound import hosts
from aggregator.core.outbound.messages import FetchError, NoAnswer, OurFault, OverLimit, Request, Response
from aggregator.core.text import clean_line
from aggregator.core.urls import ascii_host, web_url

IN_MEMORY = 100_000  # larger bodies wait on disk, so that many at once cannot exhaust memory
REDIRECTS = (301, 302, 303, 307, 308)
LISTS = ("cache-control", "link")  # headers whose lines add up; of any other, the last counts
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
            reason = UNANSWERED.get(code, "The server's answer was broken or ended early")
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
        self.file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  The response owns it.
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
                self.file.seek(0)
                return Response(self.status, self.headers, url, permanent_url, self.file)
            target = web_url(_location(self.headers["location"]), url)
            if self.status in (301, 308) and permanent_url == url:
                permanent_url = target
            url = target
        raise OverLimit(f"The address redirects more than {self.request.max_redirects} times.")

    def _set_up(self) -> None:
        contact = f"; +{settings.PUBLIC_URL}" if settings.PUBLIC_URL else ""
        headers = {"User-Agent": f"Blogwire/{settings.VERSION} (blog aggregator{contact})", **self.request.headers}
        options: dict[int, Any] = {
            pycurl.HTTPHEADER: [*(f"{name}: {value}".encode() for name, value in headers.items()), b"Expect:"],
            pycurl.ACCEPT_ENCODING: "",  # all that it can decode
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
            if not self._redirects():  # whatever becomes of a redirect's body does not matter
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

    def _take_header(self, line: bytes) -> None:
        name, colon, value = (part.strip(" \t\r\n") for part in line.decode("latin-1").partition(":"))
        if line.startswith(b"HTTP/"):
            self.answered, self.status, self.headers = True, _status(line), {}
        elif colon:
            earlier = self.headers.get(name := name.lower())
            self.headers[name] = f"{earlier}, {value}" if earlier and name in LISTS else value

    def _take_body(self, chunk: bytes) -> int:
        """Anything but the chunk's length stops the transfer."""
        if self._redirects():
            return 0
        try:
            self.file.write(chunk)
        except OSError as error:
            self.failure = error
        if self.file.tell() > self.request.max_bytes:
            self.failure = OverLimit(f"The answer is larger than {self.request.max_bytes / 1_000_000:g} MB.")
        return 0 if self.failure else len(chunk)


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
