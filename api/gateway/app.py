"""The ASGI application."""

from collections.abc import Mapping
from contextlib import closing
from functools import lru_cache
from typing import Any

from django.urls import Resolver404, resolve

from aggregator.core.errors import TooSoon
from aggregator.store.changelog.recording import current_log
from api.gateway import buffers
from api.gateway.cache_keys import cache_key_of
from api.gateway.caching import ResponseCache
from api.gateway.compression import render_compressed
from api.gateway.error_pages import as_page
from api.gateway.guarding import Guard, read_body
from api.gateway.hang_ups import HangUpWatch, HungUp
from api.gateway.messages import Headers, Receive, Request, Response, Send
from api.gateway.pools import FILES, READS, SLOW, WRITES, Pool
from api.gateway.sending import drop_stalled_connections, refuse_one_stream_too_many, send_response
from api.gateway.waiting import take_steps
from api.gateway.watching import Watched
from api.policies import Policy, Work
from api.problems import problem_for

CORS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"ETag, Retry-After, Location, Content-Range, Blogwire-Cursor"),
]
PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, HEAD, POST, PUT, PATCH, DELETE"),
    (
        b"access-control-allow-headers",
        b"Authorization, Content-Type, If-Match, If-None-Match, If-Range, Last-Event-ID, Range, X-API-Key, *",
    ),
    (b"access-control-max-age", b"86400"),
]
UNDECLARED = Policy()
NO_VIEW = Policy(cors=True)  # so that a page can read the 404, or follow the redirect that adds a last slash
LONGEST_REMEMBERED_PATH = 200


def policy_at(path: str) -> Policy:
    try:
        return getattr(resolve(path).func, "policy", UNDECLARED)
    except Resolver404:
        return NO_VIEW


class Gateway:
    def __init__(self) -> None:
        self._guard, self._cache = Guard(), ResponseCache(Watched(current_log, 0.25))
        self._remembered_policy_at = lru_cache(maxsize=1000)(policy_at)

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        drop_stalled_connections()
        request = Request.of(scope)
        is_short = len(request.path) <= LONGEST_REMEMBERED_PATH
        policy = self._remembered_policy_at(request.path) if is_short else policy_at(request.path)
        with closing(HangUpWatch(receive)) as watch:
            try:
                response = await self._respond(request, policy, receive, watch)
                if response.stream:
                    refuse_one_stream_too_many(request)
            except HungUp:
                response = Response(400, [])
            except Exception as error:
                if not (problem := problem_for(error)):
                    raise
                response = Response.of(problem)
            if response.status >= 400 and _is_for_a_person(request, policy):
                response = as_page(response)
            await send_response(response, _headers(response, policy), request, watch, send)

    async def _respond(self, request: Request, policy: Policy, receive: Receive, watch: HangUpWatch) -> Response:
        if policy.cors and request.method == "OPTIONS":
            return Response(204, PREFLIGHT)
        await self._guard.admit(request, policy.rate)
        if request.method not in ("GET", "HEAD"):
            request.body = await read_body(request, receive, policy.largest_body)
        work = policy.work(request.method, request.body)
        if work == Work.FILE:
            return await watch.during(_read(request, FILES))
        if work != Work.READ:
            return await _write(request, SLOW if work == Work.SLOW else WRITES)
        if not (key := cache_key_of(request, policy)):
            return await watch.during(_read(request, READS))
        if held := await self._cache.held(key, request):
            return held
        return await watch.during(self._cache.get(key, request))


async def _write(request: Request, pool: Pool) -> Response:
    try:
        async with buffers.holding(request.owner.name, request.body):
            turn = await pool.turns.take(request.owner)
    except TimeoutError:
        raise TooSoon("Too much of what this client sent is waiting.", 5) from None
    return await pool.run_in(turn, render_compressed, request)


async def _read(request: Request, pool: Pool) -> Response:
    response = await pool.run(request.owner, render_compressed, request)
    if response.waits_for:
        await take_steps(request.owner, response.waits_for)
        response = await pool.run(request.owner, render_compressed, request)
    return response


def _is_for_a_person(request: Request, policy: Policy) -> bool:
    return policy.is_page or (policy is NO_VIEW and request.header(b"accept").startswith("text/html"))


def _headers(response: Response, policy: Policy) -> Headers:
    if not policy.cors:
        return response.headers
    if any(name == b"cache-control" for name, _ in response.headers):
        return response.headers + CORS
    return [*response.headers, *CORS, (b"cache-control", b"private, no-store")]
