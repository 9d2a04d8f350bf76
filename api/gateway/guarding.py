"""Who is asking, and whether they may ask this often and send this much."""

import asyncio

from django.conf import settings

from aggregator.core.errors import Refusal, Unidentified
from aggregator.models import ClientKey, StaffToken
from aggregator.store.credentials import hash_of, hash_of_token
from api.gateway import buffers
from api.gateway.hang_ups import HungUp
from api.gateway.messages import Receive, Request
from api.gateway.pools import CHORES, in_thread
from api.gateway.watching import Watched
from api.limits import LOGINS, Limit, limiter
from api.policies import Rate
from api.problems import TooLarge

BODY_SECONDS = 60


class Guard:
    def __init__(self) -> None:
        self._keys = Watched(lambda: dict(ClientKey.objects.values_list("secret_hash", "requests_per_minute")), 0.25)
        self._staff = Watched(lambda: set(StaffToken.objects.values_list("secret_hash", flat=True)), 0.25)

    async def admit(self, request: Request, rate: Rate) -> None:
        request.is_rationed = bool(settings.RATE_LIMIT)
        if rate == Rate.LOGIN and request.method == "POST":
            return await _spend(LOGINS, request.client)
        if rate == Rate.UNLIMITED:
            return None
        key = request.header(b"x-api-key")
        if key and (per_minute := (await self._keys.get()).get(hash_of(key))):
            request.client_key, request.is_rationed = hash_of(key), False
            return await _spend(Limit("requests", per_minute, 60), request.client_key)
        request.is_rationed = request.is_rationed and not await self._is_staff(request)
        if settings.RATE_LIMIT and request.is_rationed:
            count, seconds = settings.RATE_LIMIT
            limit = Limit("requests", count, seconds)
            await _spend(Limit("such requests", count * 10, seconds) if rate == Rate.TENFOLD else limit, request.client)
        if key:
            raise Unidentified("X-API-Key is not a known client key.")
        return None

    async def _is_staff(self, request: Request) -> bool:
        authorization = request.header(b"authorization")
        return bool(authorization) and hash_of_token(authorization) in await self._staff.get()


async def read_body(request: Request, receive: Receive, most: int) -> bytes:
    """Raises HungUp for one that is cut off, which nothing may act on."""
    declared, body, more = request.header(b"content-length"), bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS), buffers.holding(request.owner.name, body):
            while more:
                if max(len(body), int(declared) if declared.isdecimal() else 0) > most:
                    break
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise HungUp
                body += message.get("body", b"")
                more = message.get("more_body", False)
                buffers.make_room()
    except TimeoutError:
        raise Refusal(f"A request's body must arrive within {BODY_SECONDS} seconds, or sooner under load.") from None
    if more or len(body) > most:
        size = f"{most // 2**20} MB" if most >= 2**20 else f"{most // 1024} KB"
        raise TooLarge(f"A request's body may be at most {size}.")
    if declared.isdecimal() and len(body) < int(declared):
        raise HungUp
    return bytes(body)


async def _spend(limit: Limit, client: str) -> None:
    if not limiter.spend_in_hand(limit, client):
        await in_thread(CHORES, limiter.spend, limit, client)
