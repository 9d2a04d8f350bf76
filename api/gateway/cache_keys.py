"""An anonymous read in its one canonical spelling, which is both its cache key and what Django is asked."""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from aggregator.core.errors import Refusal
from api.gateway.messages import Request
from api.policies import Canonical, Policy

REMEMBERED_BYTES = 4096


class CacheKey(NamedTuple):
    origin: str
    path: str
    query: str = ""
    body: bytes = b""  # makes it a POST
    media_type: str = ""

    def as_request(self, client: str = "", client_key: str = "") -> Request:
        """With none of the caller's headers, so the response cannot depend on them."""
        parts, method = urlsplit(self.origin), "POST" if self.body else "GET"
        headers = {b"content-type": b"application/json", b"accept": self.media_type.encode()}
        return Request(
            method, parts.scheme, parts.netloc, self.path, self.query, self.body, headers, client, client_key
        )


def cache_key_of(request: Request, policy: Policy) -> CacheKey | None:
    """None for what is personal, is never cached, or is wrong in a way that Django will explain."""
    if not policy.canonical or b"authorization" in request.headers:
        return None
    size = len(request.host) + len(request.path) + len(request.query) + len(request.body)
    make = _remembered_key if size < REMEMBERED_BYTES else _key
    body = request.body if request.method == "POST" else None
    media_type = policy.media_type(lambda name: request.header(name.encode())) if policy.media_type else ""
    return make(policy.canonical, request.origin, request.path, request.query, body, media_type)


def _key(
    canonical: Canonical, origin: str, path: str, query: str, body: bytes | None, media_type: str
) -> CacheKey | None:
    try:
        if urlsplit(origin).netloc != origin.partition("://")[2]:  # a Host that Django will refuse
            return None
        return CacheKey(origin, path, *canonical(query, body), media_type)
    except (Refusal, ValueError):
        return None


_remembered_key = lru_cache(maxsize=1000)(_key)
