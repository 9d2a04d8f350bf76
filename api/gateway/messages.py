"""A request and its response, as the front handles them."""

import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any, Self

from django.conf import settings
from django.http import HttpResponseBase

from aggregator.core.steps import Steps
from api.gateway.fair_queue import Owner
from api.policies import Lifetime

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]


@dataclass(slots=True)
class Request:
    method: str
    scheme: str
    host: str
    path: str
    query: str = ""
    body: bytes = b""
    headers: dict[bytes, bytes] = field(default_factory=dict)
    client: str = ""
    client_key: str = ""  # its hash, once it has been checked
    is_rationed: bool = False  # as are those to whom the rate limit applies

    @classmethod
    def of(cls, scope: Mapping[str, Any]) -> Self:
        headers = dict(scope["headers"])
        if len(headers) < len(scope["headers"]):
            headers = {}
            for name, value in scope["headers"]:
                separator = b"; " if name == b"cookie" else b","
                headers[name] = headers[name] + separator + value if name in headers else value
        client, proxied = client_of(scope["client"][0], headers.get(b"x-forwarded-for", b"")[-300:])
        scheme = "https" if proxied and headers.get(b"x-forwarded-proto") == b"https" else scope["scheme"]
        host, query = headers.get(b"host", b"").decode("latin-1"), scope["query_string"].decode("latin-1")
        return cls(scope["method"], scheme, host, scope["path"], query, b"", headers, client)

    @property
    def origin(self) -> str:
        return settings.PUBLIC_URL or f"{self.scheme}://{self.host}"

    @property
    def owner(self) -> Owner:
        return Owner(self.client_key or self.client, self.is_rationed)

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


@dataclass(slots=True)
class Response:
    status: int
    headers: Headers
    body: bytes = b""
    file: IO[bytes] | None = None  # in place of the body
    stream: AsyncIterator[bytes] | None = None  # likewise
    lifetime: Lifetime = Lifetime.NEVER
    waits_for: Steps[None] | None = None  # see `after_waiting`

    @classmethod
    def of(cls, response: HttpResponseBase) -> Self:
        lines = [*response.items(), *(("set-cookie", it.OutputString()) for it in response.cookies.values())]
        headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in lines]
        return cls(
            response.status_code,
            headers,
            getattr(response, "content", b""),
            lifetime=getattr(response, "lifetime", Lifetime.NEVER),
            waits_for=getattr(response, "waits_for", None),
        )


@lru_cache(maxsize=10_000)
def client_of(peer: str, forwarded_for: bytes) -> tuple[str, bool]:
    """The nearest address that is no trusted proxy, and whether the peer is one. An IPv6 /64 is one client."""
    address, proxied = _address(peer), False
    for hop in reversed(forwarded_for.decode("latin-1").split(",")):
        if not any(address in network for network in settings.TRUSTED_PROXIES):
            break
        proxied = True
        try:
            address = _address(hop.strip())
        except ValueError:
            break
    return str(address if address.version == 4 else ipaddress.IPv6Address(int(address) >> 64 << 64)), proxied


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
