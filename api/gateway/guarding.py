"""Checks who is asking, and whether they may ask this often and send this much."""

import asyncio

from django.conf import settings

from aggregator.core.error_codes import Code
from aggregator.core.errors import Refusal, Unidentified
from aggregator.models import ClientKey, StaffToken
from aggregator.store.credentials import hash_of, hash_of_token
from api.gateway.buffers import BUFFER_BUDGET
from api.gateway.hang_ups import HungUp
from api.gateway.messages import GatewayRequest, Receive
from api.gateway.pools import in_background
from api.gateway.watching import Watched
from api.limits import LOGINS, Limit, limiter
from api.policies import Rate
from api.problems import TooLarge

BODY_TIMEOUT_SECONDS = 60
KILOBYTE = 1024
MEGABYTE = 1024 * KILOBYTE


class Guard:
    def __init__(self) -> None:
        self._rates_by_key_hash = Watched(_read_client_keys)
        self._staff_token_hashes = Watched(_read_staff_tokens)

    async def admit(self, request: GatewayRequest, rate: Rate) -> None:
        """Counts the request against its rate limit, or raises a refusal.

        It also sets the request's `client_key` and `is_rate_limited`.
        """
        request.is_rate_limited = bool(settings.RATE_LIMIT)
        if rate == Rate.LOGIN and request.method == "POST":
            await _spend(LOGINS, request.client)
            return
        if rate == Rate.UNLIMITED:
            return

        key = request.header(b"x-api-key")
        if key and await self._admit_by_key(request, hash_of(key)):
            return
        if request.is_rate_limited and await self._is_staff(request):
            request.is_rate_limited = False
        if settings.RATE_LIMIT and request.is_rate_limited:
            count, seconds = settings.RATE_LIMIT
            if rate == Rate.TENFOLD:
                await _spend(Limit("such requests", count * 10, seconds), request.client)
            else:
                await _spend(Limit("requests", count, seconds), request.client)
        if key:  # An unknown key is refused only after it is counted, so that guessing at keys is limited too.
            raise Unidentified("X-API-Key is not a known client key.", Code.UNKNOWN_CLIENT_KEY)

    async def _admit_by_key(self, request: GatewayRequest, key_hash: str) -> bool:
        """Counts the request against its client key's own limit. Returns False if there is no such key."""
        rates = await self._rates_by_key_hash.get()
        per_minute = rates.get(key_hash)
        if not per_minute:
            return False
        request.client_key = key_hash
        request.is_rate_limited = False
        await _spend(Limit("requests", per_minute, 60), key_hash)
        return True

    async def _is_staff(self, request: GatewayRequest) -> bool:
        authorization = request.header(b"authorization")
        if not authorization:
            return False
        return hash_of_token(authorization) in await self._staff_token_hashes.get()


def _read_client_keys() -> dict[str, int]:
    return dict(ClientKey.objects.values_list("secret_hash", "requests_per_minute"))


def _read_staff_tokens() -> set[str]:
    return set(StaffToken.objects.values_list("secret_hash", flat=True))


async def _spend(limit: Limit, client: str) -> None:
    if not limiter.spend_locally(limit, client):
        await in_background(limiter.spend, limit, client)


async def read_body(request: GatewayRequest, receive: Receive, max_bytes: int) -> bytes:
    """Returns the request's whole body. Raises HungUp if it is cut off, so that no view acts on a part of one."""
    content_length = request.header(b"content-length")
    declared_bytes = int(content_length) if content_length.isdecimal() else 0
    _check_size(declared_bytes, max_bytes)
    body = bytearray()
    has_more = True
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS), BUFFER_BUDGET.holding(request.requester.name, body):
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise HungUp
                body += message.get("body", b"")
                has_more = message.get("more_body", False)
                _check_size(len(body), max_bytes)
                BUFFER_BUDGET.make_room()
    except TimeoutError:
        reason = f"A request's body must arrive within {BODY_TIMEOUT_SECONDS} seconds, or sooner under load."
        raise Refusal(reason, Code.BODY_TOO_SLOW) from None
    if len(body) < declared_bytes:
        raise HungUp
    return bytes(body)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        allowed = f"{max_bytes // MEGABYTE} MB" if max_bytes >= MEGABYTE else f"{max_bytes // KILOBYTE} KB"
        raise TooLarge(f"A request's body may be at most {allowed}.")
