"""Makes one request with libcurl, and follows its redirects."""

import asyncio
import socket
import ssl
import string
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import pycurl
from django.conf import settings

from aggregator.core.outbound import hosts
from aggregator.core.outbound.bodies import ACCEPT_ENCODING, Body
from aggregator.core.outbound.messages import BROKEN, FetchError, NoAnswer, OurFault, OverLimit, Request, Response
from aggregator.core.problem_codes import ProblemCode
from aggregator.core.text import clean_line
from aggregator.core.urls import ascii_host, web_url

STOP = 0  # A callback ends the transfer by taking none of the bytes that it is given.
REDIRECTS = (301, 302, 303, 307, 308)
PERMANENT_REDIRECTS = (301, 308)
MAX_DETAIL_LENGTH = 200
# The lines of these headers add up. Of any other header, the last line counts.
LIST_HEADERS = ("cache-control", "link", "content-encoding", "content-length", "transfer-encoding")
# Each line of X-Robots-Tag may start with the name of the robot that it is for, so those lines are kept apart.
SEPARATORS = dict.fromkeys(LIST_HEADERS, ", ") | {"x-robots-tag": "\n"}
REASONS_BY_CURL_CODE = {
    pycurl.E_COULDNT_CONNECT: ("The server could not be reached", ProblemCode.UNREACHABLE),
    pycurl.E_PEER_FAILED_VERIFICATION: ("The server's TLS certificate is not valid", ProblemCode.INSECURE),
    pycurl.E_SSL_CONNECT_ERROR: ("A secure connection to the server could not be made", ProblemCode.INSECURE),
    pycurl.E_URL_MALFORMAT: ("The address is not a valid one", ProblemCode.OTHER),
}


async def perform(transfers: pycurl.AsyncCurlMulti, request: Request) -> Response:
    """Returns the response to a request. Every failure is raised as a FetchError, in words fit to publish."""
    with closing(Exchange(transfers, request)) as exchange:
        try:
            async with asyncio.timeout(request.max_seconds):
                return await exchange.follow()
        except TimeoutError:
            error_class = FetchError if exchange.answered else NoAnswer
            message = f"{exchange.timeout_reason} within {request.max_seconds:g} seconds."
            raise error_class(message, ProblemCode.UNREACHABLE) from None
        except pycurl.error as error:
            error_class = FetchError if exchange.answered else NoAnswer
            reason, code = REASONS_BY_CURL_CODE.get(error.args[0], (BROKEN, None))
            raise error_class(_curl_error_in_words(reason, error), code) from None
        except ValueError as error:
            raise FetchError("The address is not a valid one.", ProblemCode.OTHER) from error
        except OSError as error:
            raise OurFault(f"Blogwire's own machine failed: {error.strerror}.") from error


def _curl_error_in_words(reason: str, error: pycurl.error) -> str:
    detail = clean_line(error.args[1])  # libcurl's message may quote the server.
    if not detail:
        return f"{reason}."
    return f"{reason}: {detail[:MAX_DETAIL_LENGTH].rstrip('. ')}."


class LentSocket(socket.socket):
    """A socket that closes quietly. pycurl copies a socket and drops it unclosed, which would cause a warning."""

    __del__ = socket.socket.close


class Exchange:
    """One request and its redirects. Cookies last through the redirects, and no longer."""

    def __init__(self, transfers: pycurl.AsyncCurlMulti, request: Request) -> None:
        self.transfers = transfers
        self.request = request
        self.curl = pycurl.Curl()
        self.answered = False
        self.timeout_reason = ""
        self.status = 0
        self.headers: dict[str, str] = {}
        self.body: Body | None = None  # This is set at the end of the headers, unless they redirect.
        self.failure: Exception | None = None  # libcurl's callbacks cannot raise, so they leave their error here.
        self.transfer: asyncio.Future[pycurl.Curl] | None = None

    def close(self) -> None:
        if self.transfer in self.transfers.futures():
            self.transfers.remove_handle(self.curl)
        self.curl.close()

    async def follow(self) -> Response:
        self._set_up()
        url = self.request.url
        permanent_url = url
        for _ in range(self.request.max_redirects + 1):
            if not url.lower().startswith(("http://", "https://")):
                raise FetchError(
                    "The address, or one that it redirects to, is not an http or https address.", ProblemCode.OTHER
                )
            await self._send(url)
            if not self._is_redirected():
                return await self._response(url, permanent_url)
            target = redirect_target(self.headers, url)
            if self.status in PERMANENT_REDIRECTS and permanent_url == url:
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
        header_lines = [f"{name}: {value}".encode() for name, value in headers.items()]
        options: dict[int, Any] = {
            pycurl.HTTPHEADER: [*header_lines, b"Expect:"],  # An empty header stops libcurl from adding its own.
            # HTTP/2 saves nothing on a connection that is used once, and it forbids headers that proxies pass on.
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            # These three leave the body as it came, for `Body` to read.
            pycurl.HTTP_CONTENT_DECODING: False,
            pycurl.HTTP_TRANSFER_DECODING: False,
            pycurl.IGNORE_CONTENT_LENGTH: True,
            pycurl.COOKIEFILE: "",
            pycurl.PROXY: "",  # Otherwise the environment's proxy would connect for us, to any address.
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

    async def _send(self, url: str) -> None:
        parts = urlsplit(url)
        host = ascii_host(parts.hostname or "")
        default_port = 443 if parts.scheme == "https" else 80
        port = parts.port or default_port
        if not host.isascii():
            raise ValueError("the host is no valid international name")
        self.timeout_reason = "The host name's servers did not answer"
        addresses = [_bracketed(address) for address in await hosts.look_up(host)]
        if addresses:
            self.curl.setopt(pycurl.RESOLVE, [f"+{host}:{port}:{','.join(addresses)}"])
        target = _request_target(url, parts.netloc)
        self.curl.setopt(pycurl.URL, f"{parts.scheme}://{_bracketed(host)}:{port}{target}")
        self.curl.setopt(pycurl.REQUEST_TARGET, target)  # libcurl would respell escapes, which a server may sign.
        self.timeout_reason = "The server did not finish answering"
        self.status = 0
        self.failure = None
        self.transfer = self.transfers.add_handle(self.curl)
        try:
            await asyncio.shield(self.transfer)
        except pycurl.error:
            if self.failure:
                raise self.failure from None
            # A body is judged by what has come of it, however the connection ended. A redirect's does not matter.
            if not self.body and not self._is_redirected():
                raise

    def _is_redirected(self) -> bool:
        return bool(self.request.max_redirects) and self.status in REDIRECTS and "location" in self.headers

    def _open_socket(self, purpose: int, target: Any) -> socket.socket | int:
        """Opens libcurl's socket, but only if we may reach the very address that it is about to connect to."""
        try:
            if hosts.may_reach(target.addr[0]):
                return LentSocket(target.family, target.socktype, target.protocol)
            self.failure = FetchError(hosts.NOT_PUBLIC, ProblemCode.UNREACHABLE)
        except OSError as error:
            self.failure = error if target.family == socket.AF_INET else None  # A machine may well lack IPv6.
        return pycurl.SOCKET_BAD

    def _take_header(self, line: bytes) -> int:
        name, colon, value = (part.strip(" \t\r\n") for part in line.decode("latin-1").partition(":"))
        if line.upper().startswith(b"HTTP/"):
            self.answered = True
            self.status = _status(line)
            self.headers = {}
        elif colon:
            name = name.lower()
            earlier = self.headers.get(name)
            self.headers[name] = f"{earlier}{SEPARATORS[name]}{value}" if earlier and name in SEPARATORS else value
        elif not name and self.status >= 200:  # An empty line ends the headers. More follow a status of 1xx.
            return len(line) if self._begin_body() else STOP
        return len(line)

    def _begin_body(self) -> bool:
        """Gets ready for the body, and says whether there is one to wait for."""
        if self._is_redirected():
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


def _bracketed(host: str) -> str:
    """Returns a host as a URL spells it, which for an IPv6 address is in brackets."""
    return f"[{host}]" if ":" in host else host


def _request_target(url: str, netloc: str) -> str:
    """Returns the path and the query as they are written, escaping only what cannot be sent."""
    after_host = url.partition(netloc)[2]
    target = quote(after_host.partition("#")[0], safe=string.punctuation)
    return target if target.startswith("/") else f"/{target}"


def _status(line: bytes) -> int:
    code = line.partition(b" ")[2].strip()[:3]
    return int(code) if code.isdigit() else 0


def redirect_target(headers: Mapping[str, str], url: str) -> str:
    """Returns the address to which the response from `url` redirects, or "" if that is no web address."""
    return web_url(_location(headers.get("location", "")), url)


def _location(header: str) -> str:
    """Decodes a Location header. Servers write UTF-8 there, and any other bytes are escaped to go back as they came."""
    raw = header.encode("latin-1")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return quote(raw, safe=string.punctuation)


@cache
def _authorities() -> str | None:
    """Returns the path of the system's file of trusted certificates, or of SSL_CERT_FILE."""
    return ssl.get_default_verify_paths().cafile
