"""A response in the cache: its bytes, compressed once, and how long it holds."""

import time
from dataclasses import dataclass
from hashlib import blake2b

from django.core.cache import cache
from zlib_ng import gzip_ng

from aggregator.models import ChangeLog
from aggregator.store.changelog import cursors
from api.gateway.bridge import render
from api.gateway.cache_keys import CacheKey
from api.gateway.compression import GZIPPED, takes_gzip
from api.gateway.messages import Headers, Request, Response
from api.policies import BRIEF_SECONDS, LONG_SECONDS, Lifetime

LARGEST = 1_000_000
# One second here and one in a CDN keep the promise that a removal shows everywhere within two.
PUBLIC = [(b"cache-control", b"public, max-age=1"), (b"vary", b"Accept, Accept-Encoding, Authorization")]


@dataclass(frozen=True, slots=True)
class CachedResponse:
    headers: Headers
    plain: bytes
    gzipped: bytes
    etag: bytes
    lifetime: Lifetime
    made_at: float
    generation: str
    head: int  # it reflects every change up to this one
    seconds: float  # that it took to make

    def holds(self, log: ChangeLog) -> bool:
        if self.generation != log.generation or self.head < log.last_removal:
            return False
        is_unchanged = self.lifetime == Lifetime.UNTIL_A_CHANGE and self.head >= log.head
        longest = LONG_SECONDS if is_unchanged or self.lifetime == Lifetime.LONG else BRIEF_SECONDS
        return 0 <= time.time() - self.made_at < longest

    def response_to(self, request: Request, source: bytes) -> Response:
        headers = [*self.headers, (b"x-cache", source)]
        if request.method != "POST" and self.etag[2:] in request.headers.get(b"if-none-match", b""):
            return Response(304, headers)
        if takes_gzip(request):
            return Response(200, [*headers, GZIPPED], self.gzipped)
        return Response(200, headers, self.plain)


def make(key: CacheKey, log: ChangeLog, client: str = "", client_key: str = "") -> CachedResponse | Response:
    """A plain response where the view does not allow this one to be shared. `log` was read before this call."""
    started = time.time()
    response = render(key.as_request(client, client_key))
    if response.status != 200 or not response.lifetime or response.file or response.stream:
        return response
    etag = b'W/"%s"' % blake2b(response.body, digest_size=12).hexdigest().encode()
    headers = [line for line in response.headers if line[0] not in (b"content-length", b"vary")]
    # It may be a second older than `changes/`, so a client that follows on from it needs its own cursor.
    headers += [*PUBLIC, (b"etag", etag), (b"blogwire-cursor", cursors.head_of(log).encode())]
    gzipped, seconds = gzip_ng.compress(response.body, 4), time.time() - started
    return CachedResponse(
        headers, response.body, gzipped, etag, response.lifetime, started, log.generation, log.head, seconds
    )


def warmed(key: CacheKey, log: ChangeLog) -> CachedResponse | None:
    """From the cache that processes share."""
    cached = cache.get(_shared_key(key))
    return cached if cached and cached.holds(log) else None


def share(key: CacheKey, cached: CachedResponse) -> None:
    if len(cached.plain) <= LARGEST:
        cache.set(_shared_key(key), cached, LONG_SECONDS)


def _shared_key(key: CacheKey) -> str:
    return f"response:{blake2b(repr(tuple(key)).encode(), digest_size=16).hexdigest()}"
