"""Reduces an anonymous read to its canonical spelling, which is both its cache key and what Django is asked."""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from aggregator.core.errors import Refusal
from api.gateway.messages import GatewayRequest
from api.policies import Canonicaliser, Policy

MAX_MEMOISED_REQUEST_BYTES = 4096


class CacheKey(NamedTuple):
    origin: str
    path: str
    query: str = ""
    body: bytes = b""  # A key with a body stands for a POST.
    media_type: str = ""

    def as_request(self, client: str = "", client_key: str = "") -> GatewayRequest:
        """Returns a request with none of the caller's headers, so that the cached response cannot depend on them."""
        origin = urlsplit(self.origin)
        return GatewayRequest(
            method="POST" if self.body else "GET",
            scheme=origin.scheme,
            host=origin.netloc,
            path=self.path,
            query=self.query,
            body=self.body,
            headers={b"content-type": b"application/json", b"accept": self.media_type.encode()},
            client=client,
            client_key=client_key,
        )


def cache_key_of(request: GatewayRequest, policy: Policy) -> CacheKey | None:
    """Returns None for a request that is personal, is never cached, or is wrong in a way that Django will explain."""
    if not policy.canonicalise or b"authorization" in request.headers:
        return None
    media_type = ""
    if policy.negotiate:
        media_type = policy.negotiate(lambda name: request.header(name.encode()))
    body = request.body if request.method == "POST" else None
    size = len(request.host) + len(request.path) + len(request.query) + len(request.body)
    make_key = _memoised_make_key if size < MAX_MEMOISED_REQUEST_BYTES else _make_key
    return make_key(policy.canonicalise, request.origin, request.path, request.query, body, media_type)


def _make_key(
    canonicalise: Canonicaliser, origin: str, path: str, query: str, body: bytes | None, media_type: str
) -> CacheKey | None:
    _, _, host = origin.partition("://")
    try:
        if urlsplit(origin).netloc != host:  # The Host header is malformed, and Django will refuse it.
            return None
        canonical_query, canonical_body = canonicalise(query, body)
    except (Refusal, ValueError):
        return None
    return CacheKey(origin, path, canonical_query, canonical_body, media_type)


_memoised_make_key = lru_cache(maxsize=1000)(_make_key)
