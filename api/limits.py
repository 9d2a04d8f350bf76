"""Rate limits: fixed windows that start at a client's first request, counted in Redis where there is one."""

import threading
import time
from dataclasses import dataclass

from cachetools import LRUCache
from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django_redis import get_redis_connection

from aggregator.core.errors import TooSoon

TAKE = """
local count = redis.call('incrby', KEYS[1], ARGV[1])
if count == tonumber(ARGV[1]) then redis.call('expire', KEYS[1], ARGV[2]) end
return {count, redis.call('pttl', KEYS[1])}
"""
CLIENT_KEY = "blogwire.client_key"  # in `request.META`: the hash of a client key that the front has checked
REDIS_PAUSE = 2  # seconds for which a Redis that failed is left alone


@dataclass(frozen=True, slots=True)
class Limit:
    what: str
    count: int
    seconds: int
    guards_a_secret: bool = False  # so it holds with the rate limit off too


NEW_READERS = Limit("new readers", 20, 3600)
SUBMISSIONS = Limit("submissions", 5, 3600)
LOOKS_FOR_PROOF = Limit("looks for a proof", 20, 3600)
LOOKS_AT_A_BLOG = Limit("looks for a proof on one blog", 200, 3600)  # more, so that no one client can use them up
OWNERS_WRITES = Limit("writes by a blog's owner", 60, 3600)
EMAILS = Limit("emails", 5, 3600)
CODES = Limit("tries of a code", 10, 600, guards_a_secret=True)
LOGINS = Limit("login attempts", 10, 300)


@dataclass(slots=True)
class Allowance:
    """The part of a client's limit that this process has in hand."""

    left: int
    until: float
    final: bool  # there is no more to be had in this window


class Limiter:
    def __init__(self) -> None:
        self._allowances: LRUCache[tuple[Limit, str], Allowance] = LRUCache(50_000)
        self._lock = threading.Lock()
        self._redis_failed_at = -float(REDIS_PAUSE)

    def spend(self, limit: Limit, client: str) -> None:
        """Counts one request, or raises. It may wait on Redis."""
        while not self.spend_in_hand(limit, client):
            fresh = self._from_redis(limit, client)
            with self._lock:
                held, now = self._allowances.get((limit, client)), time.monotonic()
                if not held or held.until <= now:
                    self._allowances[limit, client] = fresh or Allowance(limit.count, now + limit.seconds, final=True)
                elif fresh:  # answers from Redis may arrive out of order, and none may be lost
                    held.left, held.final = held.left + fresh.left, held.final or fresh.final
                elif not held.final:  # with Redis down, each process counts for itself
                    held.left, held.final = limit.count, True

    def spend_in_hand(self, limit: Limit, client: str) -> bool:
        """As `spend`, but never waits: False means that only Redis can tell."""
        now = time.monotonic()
        with self._lock:
            held = self._allowances.get((limit, client))
            if not held or held.until <= now:
                if settings.REDIS_URL:
                    return False
                held = self._allowances[limit, client] = Allowance(limit.count, now + limit.seconds, final=True)
            if held.left:
                held.left -= 1
                return True
        if held.final:
            raise TooSoon(f"The rate limit is {limit.count} {limit.what} in {limit.seconds} seconds.", held.until - now)
        return False

    def _from_redis(self, limit: Limit, client: str) -> Allowance | None:
        """Takes a thousandth of the limit at a time: exact for small limits, and few round trips for large ones."""
        from redis import RedisError  # 7 MB, which a site with no Redis is spared

        now, block = time.monotonic(), max(1, limit.count // 1000)
        if now > self._redis_failed_at + REDIS_PAUSE:
            key = f"blogwire:limit:{salted_hmac('limit', f'{limit} {client}').hexdigest()}"  # Redis sees no address
            try:
                count, milliseconds = get_redis_connection().eval(TAKE, 1, key, block, limit.seconds)
                left = min(block, max(0, limit.count - count + block))
                return Allowance(left, time.monotonic() + milliseconds / 1000, final=count > limit.count)
            except RedisError:
                self._redis_failed_at = time.monotonic()
        return None


limiter = Limiter()


def client_name(request: HttpRequest) -> str:
    """Who is charged for this request."""
    return request.META.get(CLIENT_KEY) or request.META["REMOTE_ADDR"]


def spend(limit: Limit, request: HttpRequest) -> None:
    """For limits on one kind of action. A front end with a client key acts for many people, and gets more."""
    if key := request.META.get(CLIENT_KEY):
        limiter.spend(Limit(limit.what, limit.count * 100, limit.seconds), key)
    elif settings.RATE_LIMIT or limit.guards_a_secret:
        limiter.spend(limit, request.META["REMOTE_ADDR"])


def spend_for_blog(limit: Limit, blog_id: int) -> None:
    """Counts against a blog, whoever asks, so that neither a new address nor a new reader gets round the limit."""
    if settings.RATE_LIMIT:
        limiter.spend(limit, f"blog {blog_id}")
