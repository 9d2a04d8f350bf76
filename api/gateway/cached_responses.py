"""Renders responses for the cache, compresses each once, and decides whether one is still fresh."""

import time
from dataclasses import dataclass
from hashlib import blake2b

from django.core.cache import cache
from zlib_ng import gzip_ng

from aggregator.models import ChangeLog
from aggregator.store.changelog import cursors
from api.gateway.bridge import render
from api.gateway.cache_keys import CacheKey
from api.gateway.compression import GZIP_HEADER, accepts_gzip
from api.gateway.messages import GatewayRequest, GatewayResponse, Headers, without_headers
from api.policies import BRIEF_SECONDS, LONG_SECONDS, Lifetime

MAX_CACHED_BYTES = 1_000_000
GZIP_LEVEL = 4
# One second here and one in a CDN keep the promise that a removal shows everywhere within two.
PUBLIC_HEADERS = [(b"cache-control", b"public, max-age=1"), (b"vary", b"Accept, Accept-Encoding, Authorization")]


@dataclass(frozen=True, slots=True)
class CachedResponse:
    headers: Headers
    plain: bytes
    gzipped: bytes
    etag: bytes
    lifetime: Lifetime
    made_at: float
    generation: str
    head: int  # The response reflects every change up to this number.
    render_seconds: float

    def is_fresh(self, log: ChangeLog) -> bool:
        if self.generation != log.generation or self.head < log.last_removal:
            return False
        is_unchanged = self.lifetime == Lifetime.UNTIL_A_CHANGE and self.head >= log.head
        max_age = LONG_SECONDS if is_unchanged or self.lifetime == Lifetime.LONG else BRIEF_SECONDS
        return 0 <= time.time() - self.made_at < max_age

    def response_to(self, request: GatewayRequest, x_cache: bytes) -> GatewayResponse:
        headers = [*self.headers, (b"x-cache", x_cache)]
        quoted_tag = self.etag.removeprefix(b"W/")
        if request.method != "POST" and quoted_tag in request.headers.get(b"if-none-match", b""):
            return GatewayResponse(304, headers)
        if accepts_gzip(request):
            return GatewayResponse(200, [*headers, GZIP_HEADER], self.gzipped)
        return GatewayResponse(200, headers, self.plain)


def render_for_cache(
    key: CacheKey, log: ChangeLog, client: str = "", client_key: str = ""
) -> CachedResponse | GatewayResponse:
    """Renders the key's request. Returns a plain `GatewayResponse` if the view does not allow it to be cached.

    `log` must have been read before this call, so that the response is at least as new as the log says.
    """
    started_at = time.time()
    response = render(key.as_request(client, client_key))
    if response.status != 200 or response.lifetime == Lifetime.NEVER or response.file or response.stream:
        return response
    etag = b'W/"%s"' % blake2b(response.body, digest_size=12).hexdigest().encode()
    headers = [
        *without_headers(response.headers, b"content-length", b"vary"),
        *PUBLIC_HEADERS,
        (b"etag", etag),
        # The response may be a second older than `changes/`, so a client that follows on needs this very cursor.
        (b"blogwire-cursor", cursors.head_of(log).encode()),
    ]
    gzipped = gzip_ng.compress(response.body, GZIP_LEVEL)
    return CachedResponse(
        headers=headers,
        plain=response.body,
        gzipped=gzipped,
        etag=etag,
        lifetime=response.lifetime,
        made_at=started_at,
        generation=log.generation,
        head=log.head,
        render_seconds=time.time() - started_at,
    )


def get_shared(key: CacheKey, log: ChangeLog) -> CachedResponse | None:
    """Returns a fresh response from the cache that all processes share, if it has one."""
    cached = cache.get(_shared_key(key))
    return cached if cached and cached.is_fresh(log) else None


def put_shared(key: CacheKey, cached: CachedResponse) -> None:
    if len(cached.plain) <= MAX_CACHED_BYTES:
        cache.set(_shared_key(key), cached, LONG_SECONDS)


def _shared_key(key: CacheKey) -> str:
    digest = blake2b(repr(tuple(key)).encode(), digest_size=16).hexdigest()
    return f"response:{digest}"
