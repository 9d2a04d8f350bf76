"""Enforces rate limits, in fixed windows that start at a client's first request.

Requests are counted in Redis where there is one, and otherwise in the process's memory.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from cachetools import LRUCache
from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django_redis import get_redis_connection

from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon

# Adds ARGV[1] to a count whose window lasts ARGV[2] seconds. Returns the count and the window's remaining milliseconds.
RESERVE_SCRIPT = """
local count = redis.call('incrby', KEYS[1], ARGV[1])
if count == tonumber(ARGV[1]) then redis.call('expire', KEYS[1], ARGV[2]) end
return {count, redis.call('pttl', KEYS[1])}
"""
CLIENT_KEY = "blogwire.client_key"  # Under this name, `request.META` holds the hash of a checked client key.
CLIENT_KEY_MULTIPLIER = 100
REDIS_RETRY_SECONDS = 2
RESERVATIONS_PER_WINDOW = 1000
MAX_ALLOWANCES = 50_000


@dataclass(frozen=True, slots=True)
class Limit:
    what: str  # This names the counted things in the message of a refusal.
    count: int
    seconds: int
    guards_a_secret: bool = False  # Such a limit holds even when BLOGWIRE_RATE_LIMIT is off.
    code: Code = Code.RATE_LIMITED


NEW_READERS = Limit("new readers", 20, 3600, code=Code.TOO_MANY_NEW_READERS)
SUBMISSIONS = Limit("submissions", 5, 3600, code=Code.TOO_MANY_SUBMISSIONS)
PROOF_CHECKS = Limit("looks for a proof", 20, 3600, code=Code.TOO_MANY_PROOF_CHECKS)
# A blog's limit is higher than a client's, so that no single client can use it up.
PROOF_CHECKS_PER_BLOG = Limit("looks for a proof on one blog", 200, 3600, code=Code.TOO_MANY_PROOF_CHECKS)
ADDRESS_CHECKS = Limit("checks of a feed or a picture", 20, 3600, code=Code.TOO_MANY_ADDRESS_CHECKS)
OWNERS_WRITES = Limit("writes by a blog's owner", 60, 3600, code=Code.TOO_MANY_OWNER_WRITES)
EMAILS = Limit("emails", 5, 3600, code=Code.TOO_MANY_EMAILS)
REPORTS = Limit("reports", 10, 3600, code=Code.TOO_MANY_REPORTS)
DAILY_REPORTS = Limit("reports", 30, 86_400, code=Code.TOO_MANY_REPORTS)
REPORTS_OF_ONE_POST = Limit("reports of one post", 1, 86_400)
CODES = Limit("tries of a code", 10, 600, guards_a_secret=True, code=Code.TOO_MANY_CODE_ATTEMPTS)
LOGINS = Limit("login attempts", 10, 300)  # The gateway applies this even when BLOGWIRE_RATE_LIMIT is off.


@dataclass(slots=True)
class Allowance:
    """Holds the part of a client's limit that this process may spend without asking Redis."""

    left: int
    until: float
    final: bool  # No more can be reserved in this window.


class Limiter:
    def __init__(self) -> None:
        self._allowances: LRUCache[tuple[Limit, str], Allowance] = LRUCache(MAX_ALLOWANCES)
        self._lock = threading.Lock()
        self._redis_failed_at = -float(REDIS_RETRY_SECONDS)

    def spend(self, limit: Limit, client: str) -> None:
        """Counts one request, or raises TooSoon. The call may block on Redis."""
        while not self.spend_locally(limit, client):
            reserved = self._reserve_from_redis(limit, client)
            with self._lock:
                self._top_up(limit, client, reserved)

    def spend_locally(self, limit: Limit, client: str) -> bool:
        """Counts one request without blocking, or raises TooSoon. Returns False if only Redis can decide."""
        now = time.monotonic()
        with self._lock:
            allowance = self._allowances.get((limit, client))
            if not allowance or allowance.until <= now:
                if settings.REDIS_URL:
                    return False
                allowance = _whole_allowance(limit, now)
                self._allowances[limit, client] = allowance
            if allowance.left:
                allowance.left -= 1
                return True
        if allowance.final:
            message = f"The rate limit is {limit.count} {limit.what} in {limit.seconds} seconds."
            raise TooSoon(message, allowance.until - now, limit.code)
        return False

    def forget(self, limit: Limit, client: str) -> None:
        """Ends a client's window, as if it had spent nothing."""
        with self._lock:
            self._allowances.pop((limit, client), None)
        if settings.REDIS_URL:
            from redis import RedisError

            with suppress(RedisError):
                get_redis_connection().delete(_redis_key(limit, client))

    def _top_up(self, limit: Limit, client: str, reserved: Allowance | None) -> None:
        now = time.monotonic()
        allowance = self._allowances.get((limit, client))
        if not allowance or allowance.until <= now:
            self._allowances[limit, client] = reserved or _whole_allowance(limit, now)
        elif reserved:  # Answers from Redis may arrive out of order, and none may be lost.
            allowance.left += reserved.left
            allowance.final = allowance.final or reserved.final
        elif not allowance.final:  # With Redis down, each process counts for itself.
            allowance.left = limit.count
            allowance.final = True

    def _reserve_from_redis(self, limit: Limit, client: str) -> Allowance | None:
        """Reserves a thousandth of the limit, or returns None if Redis is down.

        Small limits are therefore exact, and large ones take few round trips.
        """
        from redis import RedisError  # The import takes 7 MB, which a site with no Redis is spared.

        if time.monotonic() <= self._redis_failed_at + REDIS_RETRY_SECONDS:
            return None
        wanted = max(1, limit.count // RESERVATIONS_PER_WINDOW)
        key = _redis_key(limit, client)
        try:
            count, milliseconds = get_redis_connection().eval(RESERVE_SCRIPT, 1, key, wanted, limit.seconds)
        except RedisError:
            self._redis_failed_at = time.monotonic()
            return None
        count_before = count - wanted
        available = max(0, limit.count - count_before)
        return Allowance(min(wanted, available), time.monotonic() + milliseconds / 1000, final=count > limit.count)


def _redis_key(limit: Limit, client: str) -> str:
    digest = salted_hmac("limit", f"{limit} {client}").hexdigest()  # Redis never sees a client's address.
    return f"blogwire:limit:{digest}"


def _whole_allowance(limit: Limit, now: float) -> Allowance:
    return Allowance(limit.count, now + limit.seconds, final=True)


limiter = Limiter()


def client_name(request: HttpRequest) -> str:
    """Returns who is charged for the request: the hash of its client key, or else its address."""
    return request.META.get(CLIENT_KEY) or request.META["REMOTE_ADDR"]


def spend(limit: Limit, request: HttpRequest) -> None:
    """Counts one action against the request's client. A client key acts for many people, so it is allowed more."""
    if key := request.META.get(CLIENT_KEY):
        limiter.spend(replace(limit, count=limit.count * CLIENT_KEY_MULTIPLIER), key)
    elif settings.RATE_LIMIT or limit.guards_a_secret:
        limiter.spend(limit, request.META["REMOTE_ADDR"])


@contextmanager
def once(limit: Limit, request: HttpRequest, target: str) -> Iterator[bool]:
    """Yields whether this is the client's first action on the target in the window of a limit whose count is 1.

    An action that raises is not counted, so it can be tried again. A client key acts for many people, so each of its
    actions is a first.
    """
    if request.META.get(CLIENT_KEY):
        yield True
        return
    client = f"{request.META['REMOTE_ADDR']} {target}"
    try:
        limiter.spend(limit, client)
    except TooSoon:
        yield False
        return
    try:
        yield True
    except Exception:
        limiter.forget(limit, client)
        raise


def spend_for_blog(limit: Limit, blog_id: int) -> None:
    """Counts against a blog, whoever asks, so that neither a new address nor a new reader gets round the limit."""
    if settings.RATE_LIMIT:
        limiter.spend(limit, f"blog {blog_id}")
