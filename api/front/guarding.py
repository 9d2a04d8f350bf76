"""Who is asking, and whether they may ask this often and send this much."""

import asyncio

from django.conf import settings

from aggregator.core.errors import Refusal, Unidentified
from aggregator.models import ClientKey, StaffToken
from aggregator.site.credentials import hash_of
from api.front import buffers
from api.front.messages import Receive, Request
from api.front.pools import CHORES, in_thread
from api.front.sending import HungUp
from api.front.watching import Watched
from api.limits import LOGINS, Limit, limiter
from api.problems import TooLarge

API_BODY = 64 * 1024
BODY_SECONDS = 60
LARGER_BODIES = {"/admin/aggregator/": 11 * 1024 * 1024, "/websub/": 5 * 1024 * 1024}


class Guard:
    def __init__(self) -> None:
        self._keys = Watched(lambda: dict(ClientKey.objects.values_list("digest", "requests_per_minute")), 0.25)
        self._staff = Watched(lambda: set(StaffToken.objects.values_list("digest", flat=True)), 0.25)

    async def admit(self, ask: Request) -> None:
        ask.is_rationed = bool(settings.RATE_LIMIT)
        if ask.path == "/admin/login/" and ask.method == "POST":
            return await _spend(LOGINS, ask.client)
        if ask.path.startswith(("/static/", "/healthz")):
            return None
        key = ask.header(b"x-api-key")
        if key and (per_minute := (await self._keys.get()).get(hash_of(key))):
            ask.client_key, ask.is_rationed = hash_of(key), False
            return await _spend(Limit("requests", per_minute, 60), ask.client_key)
        ask.is_rationed = ask.is_rationed and not await self._is_staff(ask)
        if settings.RATE_LIMIT and ask.is_rationed:
            count, seconds = settings.RATE_LIMIT
            # One page of posts brings dozens of pictures, and one hub speaks for thousands of blogs.
            bulk = ask.path.startswith(("/thumbnails/", "/websub/"))
            await _spend(
                Limit("such requests", count * 10, seconds) if bulk else Limit("requests", count, seconds), ask.client
            )
        if key:
            raise Unidentified("X-API-Key is not a known client key.")
        return None

    async def _is_staff(self, ask: Request) -> bool:
        token = ask.header(b"authorization").partition(" ")[2]
        return bool(token) and hash_of(token) in await self._staff.get()


async def read_body(ask: Request, receive: Receive) -> bytes:
    """Raises HungUp for one that is cut off, which nothing may act on."""
    most = next((size for prefix, size in LARGER_BODIES.items() if ask.path.startswith(prefix)), API_BODY)
    declared, body, more = ask.header(b"content-length"), bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS), buffers.holding(ask.owner.name, body):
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
        raise TooLarge(f"A request's body may be at most {most // 1024} KB.")
    if declared.isdecimal() and len(body) < int(declared):
        raise HungUp
    return bytes(body)


async def _spend(limit: Limit, client: str) -> None:
    if not limiter.spend_in_hand(limit, client):
        await in_thread(CHORES, limiter.spend, limit, client)
