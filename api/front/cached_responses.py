"""A finished page: its bytes, compressed once, and how long it holds."""

import gzip
import re
import time
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from django.core.cache import cache

from aggregator.changelog import cursors
from aggregator.models import ChangeLog
from api import freshness
from api.freshness import Lifetime
from api.front.bridge import render
from api.front.cache_keys import CacheKey
from api.front.messages import Headers, Request, Response

LARGEST = 1_000_000
# One second here and one in a CDN keep the promise that a removal shows everywhere within two.
PUBLIC = [(b"cache-control", b"public, max-age=1"), (b"vary", b"Accept-Encoding, Authorization")]
KEEP = freshness.HEADER.lower().encode()
GZIP = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


@dataclass(frozen=True, slots=True)
class CachedResponse:
    headers: Headers
    plain: bytes
    gzipped: bytes
    etag: bytes
    keep: Lifetime
    made_at: float
    era: str
    head: int  # it reflects every change up to this one
    seconds: float = 0  # that it took to make

    def holds(self, log: ChangeLog) -> bool:
        age = time.time() - self.made_at
        if self.era != log.era or self.head < log.last_removal:
            return False
        lasting = self.keep == Lifetime.LONG or (self.keep == Lifetime.UNTIL_A_CHANGE and self.head >= log.head)
        return 0 <= age < (freshness.LONG_SECONDS if lasting else freshness.BRIEF_SECONDS)

    def answer(self, ask: Request, source: bytes) -> Response:
        headers = [*self.headers, (b"x-cache", source)]
        if ask.method != "POST" and self.etag[2:] in ask.headers.get(b"if-none-match", b""):
            return Response(304, headers)
        if _takes_gzip(ask.headers.get(b"accept-encoding", b"")[:200]):
            return Response(200, [*headers, (b"content-encoding", b"gzip")], self.gzipped)
        return Response(200, headers, self.plain)


def make(question: CacheKey, log: ChangeLog, client: str = "", client_key: str = "") -> CachedResponse | Response:
    """A page where the view allows its answer to be shared. `log` was read before this call."""
    started = time.time()
    answer = render(question.ask(client, client_key))
    keep = Lifetime(int(dict(answer.headers).get(KEEP, 0)))
    if answer.status != 200 or not keep:
        return answer
    etag = b'W/"%s"' % blake2b(answer.body, digest_size=12).hexdigest().encode()
    headers = [line for line in answer.headers if line[0] not in (KEEP, b"content-length", b"vary")]
    # A page may be a second older than `changes/`, so a client that follows on from it needs the page's own cursor.
    headers += [*PUBLIC, (b"etag", etag), (b"blogwire-cursor", cursors.cursor(log, log.head).encode())]
    gzipped = gzip.compress(answer.body, 4)
    return CachedResponse(headers, answer.body, gzipped, etag, keep, started, log.era, log.head, time.time() - started)


def render_compressed(ask: Request) -> Response:
    """For what is never cached. Only JSON is compressed: admin's pages hold secrets that their size could betray."""
    answer = render(ask)
    is_json = (b"content-type", b"application/json") in answer.headers
    if is_json and len(answer.body) > 1000 and _takes_gzip(ask.headers.get(b"accept-encoding", b"")[:200]):
        headers = [line for line in answer.headers if line[0] != b"content-length"]
        return Response(answer.status, [*headers, (b"content-encoding", b"gzip")], gzip.compress(answer.body, 1))
    return answer


def shared_key(question: CacheKey) -> str:
    return f"page-2:{blake2b(repr(tuple(question)).encode(), digest_size=16).hexdigest()}"


def warmed(question: CacheKey, log: ChangeLog) -> CachedResponse | None:
    page = cache.get(shared_key(question))
    return page if page and page.holds(log) else None


@lru_cache(maxsize=100)
def _takes_gzip(accept_encoding: bytes) -> bool:
    return bool(GZIP.search(accept_encoding))
