"""Defines a request and a response as the gateway handles them, and works out which client sent a request."""

import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any, Self

from django.conf import settings
from django.http import HttpResponseBase

from aggregator.core.steps import Steps
from api.gateway.fair_queue import Requester
from api.policies import Lifetime

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

MAX_FORWARDED_FOR_BYTES = 300
IPV6_HOST_BITS = 64


@dataclass(slots=True)
class GatewayRequest:
    method: str
    scheme: str
    host: str
    path: str
    query: str = ""
    body: bytes = b""
    headers: dict[bytes, bytes] = field(default_factory=dict)
    client: str = ""  # This is the client's address, as `client_of` returns it.
    client_key: str = ""  # The guard sets this to the key's hash, once it has checked the key.
    is_rate_limited: bool = False  # The guard sets this if BLOGWIRE_RATE_LIMIT applies to the client.

    @classmethod
    def from_scope(cls, scope: Mapping[str, Any]) -> Self:
        headers = _join_repeated_headers(scope["headers"])
        peer = scope["client"][0]
        forwarded_for = headers.get(b"x-forwarded-for", b"")[-MAX_FORWARDED_FOR_BYTES:]
        client, is_proxied = client_of(peer, forwarded_for)
        is_proxied_https = is_proxied and headers.get(b"x-forwarded-proto") == b"https"
        return cls(
            method=scope["method"],
            scheme="https" if is_proxied_https else scope["scheme"],
            host=headers.get(b"host", b"").decode("latin-1"),
            path=scope["path"],
            query=scope["query_string"].decode("latin-1"),
            headers=headers,
            client=client,
        )

    @property
    def origin(self) -> str:
        return settings.PUBLIC_URL or f"{self.scheme}://{self.host}"

    @property
    def requester(self) -> Requester:
        return Requester(self.client_key or self.client, self.is_rate_limited)

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


@dataclass(slots=True)
class GatewayResponse:
    """Holds a response's content in one of `body`, `file` and `stream`."""

    status: int
    headers: Headers
    body: bytes = b""
    file: IO[bytes] | None = None
    stream: AsyncIterator[bytes] | None = None
    lifetime: Lifetime = Lifetime.NEVER
    waits_for: Steps[None] | None = None  # A view sets this with `retry_after_steps`.

    @classmethod
    def from_django(cls, response: HttpResponseBase) -> Self:
        lines = list(response.items())
        for cookie in response.cookies.values():
            lines.append(("set-cookie", cookie.OutputString()))
        return cls(
            status=response.status_code,
            headers=[(name.lower().encode(), value.encode("latin-1")) for name, value in lines],
            body=getattr(response, "content", b""),
            lifetime=getattr(response, "lifetime", Lifetime.NEVER),
            waits_for=getattr(response, "waits_for", None),
        )


def without_headers(headers: Headers, *names: bytes) -> Headers:
    return [(name, value) for name, value in headers if name not in names]


def _join_repeated_headers(lines: Headers) -> dict[bytes, bytes]:
    headers: dict[bytes, bytes] = {}
    for name, value in lines:
        if name in headers:
            separator = b"; " if name == b"cookie" else b","
            headers[name] += separator + value
        else:
            headers[name] = value
    return headers


@lru_cache(maxsize=10_000)
def client_of(peer: str, forwarded_for: bytes) -> tuple[str, bool]:
    """Returns the nearest address that is not a trusted proxy, and whether the peer is such a proxy.

    All the addresses of an IPv6 /64 count as one client.
    """
    address = _parse_address(peer)
    is_proxied = False
    for hop in reversed(forwarded_for.decode("latin-1").split(",")):
        if not any(address in network for network in settings.TRUSTED_PROXIES):
            break
        is_proxied = True
        try:
            address = _parse_address(hop.strip())
        except ValueError:
            break
    if address.version == 6:
        prefix = int(address) >> IPV6_HOST_BITS
        address = ipaddress.IPv6Address(prefix << IPV6_HOST_BITS)
    return str(address), is_proxied


def _parse_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
