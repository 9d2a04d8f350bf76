"""Defines the ASGI application, which takes each request through the limits, the cache and a pool of threads."""

from collections.abc import Mapping
from contextlib import closing
from functools import lru_cache
from typing import Any

from django.urls import Resolver404, resolve

from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon
from aggregator.store.changelog.recording import current_log
from api.gateway.buffers import BUFFER_BUDGET
from api.gateway.cache_keys import cache_key_of
from api.gateway.caching import ResponseCache
from api.gateway.compression import render_compressed
from api.gateway.error_formats import problem_as_page, rewritten
from api.gateway.guarding import Guard, read_body
from api.gateway.hang_ups import HangUpWatch, HungUp
from api.gateway.messages import GatewayRequest, GatewayResponse, Headers, Receive, Send
from api.gateway.pools import FILES, READS, SLOW, SYNCS, WRITES, Pool
from api.gateway.sending import check_stream_limits, drop_stalled_connections, send_response
from api.gateway.waiting import run_steps
from api.gateway.watching import Watched
from api.policies import Policy, ProblemWriter, Work
from api.problems import problem_for

CORS_HEADERS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"ETag, Retry-After, Location, Content-Range, Blogwire-Cursor"),
]
PREFLIGHT_HEADERS = [
    (b"access-control-allow-methods", b"GET, HEAD, POST, PUT, PATCH, DELETE"),
    (
        b"access-control-allow-headers",
        b"Authorization, Content-Type, If-Match, If-None-Match, If-Range, Last-Event-ID, Range, X-API-Key, *",
    ),
    (b"access-control-max-age", b"86400"),
]
POOLS_THAT_WRITE = {Work.WRITE: WRITES, Work.SLOW: SLOW, Work.SYNC: SYNCS}
DEFAULT_POLICY = Policy()
NO_VIEW_POLICY = Policy(cors=True)  # A page can then read the 404, or follow the redirect that adds a last slash.
MAX_MEMOISED_PATH_CHARACTERS = 200
RETRY_FULL_BUFFERS_SECONDS = 5


def policy_at(path: str) -> Policy:
    try:
        return getattr(resolve(path).func, "policy", DEFAULT_POLICY)
    except Resolver404:
        return NO_VIEW_POLICY


class Gateway:
    def __init__(self) -> None:
        self._guard = Guard()
        self._cache = ResponseCache(Watched(current_log))
        self._memoised_policy_at = lru_cache(maxsize=1000)(policy_at)

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        drop_stalled_connections()
        request = GatewayRequest.from_scope(scope)
        is_short = len(request.path) <= MAX_MEMOISED_PATH_CHARACTERS
        policy = self._memoised_policy_at(request.path) if is_short else policy_at(request.path)
        with closing(HangUpWatch(receive)) as watch:
            try:
                response = await self._respond(request, policy, receive, watch)
                if response.stream:
                    check_stream_limits(request)
            except HungUp:
                response = GatewayResponse(400, [])
            except Exception as error:
                problem = problem_for(error)
                if problem is None:
                    raise
                response = GatewayResponse.from_django(problem)
            if response.status >= 400 and (write := _problem_writer(request, policy)):
                response = rewritten(response, request, write)
            await send_response(response, _final_headers(response, policy), request, watch, send)

    async def _respond(
        self, request: GatewayRequest, policy: Policy, receive: Receive, watch: HangUpWatch
    ) -> GatewayResponse:
        if policy.cors and request.method == "OPTIONS":
            return GatewayResponse(204, PREFLIGHT_HEADERS)
        await self._guard.admit(request, policy.rate)
        if request.method not in ("GET", "HEAD"):
            request.body = await read_body(request, receive, policy.max_body_bytes)

        work = policy.work(request.method, request.body)
        if work in POOLS_THAT_WRITE:
            return await _write(request, POOLS_THAT_WRITE[work])
        if work == Work.FILE:
            return await watch.during(_read(request, FILES))

        key = cache_key_of(request, policy)
        if key is None:
            return await watch.during(_read(request, READS))
        if response := await self._cache.get_from_memory(key, request):
            return response
        return await watch.during(self._cache.get_or_render(key, request))


async def _write(request: GatewayRequest, pool: Pool) -> GatewayResponse:
    """Runs a write. Its body counts against the buffer budget while it waits for a thread."""
    try:
        async with BUFFER_BUDGET.holding(request.requester.name, request.body):
            slot = await pool.queue.acquire(request.requester)
    except TimeoutError:
        raise TooSoon(
            "Too much of what this client sent is waiting.", RETRY_FULL_BUFFERS_SECONDS, Code.TOO_MANY_WAITING
        ) from None
    return await pool.run_in_slot(slot, render_compressed, request)


async def _read(request: GatewayRequest, pool: Pool) -> GatewayResponse:
    response = await pool.run(request.requester, render_compressed, request)
    if response.waits_for:
        await run_steps(request.requester, response.waits_for)
        response = await pool.run(request.requester, render_compressed, request)
    return response


def _problem_writer(request: GatewayRequest, policy: Policy) -> ProblemWriter | None:
    is_lost_person = policy is NO_VIEW_POLICY and request.header(b"accept").startswith("text/html")
    return problem_as_page if is_lost_person else policy.write_problem


def _final_headers(response: GatewayResponse, policy: Policy) -> Headers:
    """Adds the CORS headers where the policy allows them. Such a response is private unless it says otherwise."""
    if not policy.cors:
        return response.headers
    if any(name == b"cache-control" for name, _ in response.headers):
        return response.headers + CORS_HEADERS
    return [*response.headers, *CORS_HEADERS, (b"cache-control", b"private, no-store")]
