"""The ASGI application."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aggregator.changelog.recording import current_log
from aggregator.core.errors import TooSoon
from api.front import buffers, streams
from api.front.cache_keys import GRAPHQL, LIST_FEED, REST, CacheKey, question_of, question_of_list_feed
from api.front.cached_responses import KEEP, render_compressed
from api.front.caching import PageCache
from api.front.guarding import Guard, read_body
from api.front.messages import Headers, Receive, Request, Response, Send
from api.front.pools import READS, SLOW, WRITES
from api.front.sending import HungUp, drop_stalled_connections, send_answer, while_connected
from api.front.thumbnails import thumbnail
from api.front.watching import Watched
from api.problems import problem_for

# Open to every origin, which is safe because the API takes no cookie.
CORS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"ETag, Retry-After, Location, Blogwire-Cursor"),
]
PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, HEAD, POST, PATCH, DELETE"),
    (b"access-control-allow-headers", b"Authorization, Content-Type, If-None-Match, Last-Event-ID, X-API-Key, *"),
    (b"access-control-max-age", b"86400"),
]
MUTATION = re.compile(rb"mutation\b")  # not mutationType, which introspection asks for


class Front:
    def __init__(self) -> None:
        log = Watched(current_log, 0.25)
        self._guard, self._cache, self._streams = Guard(), PageCache(log), streams.Streams(log)

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        drop_stalled_connections()
        ask = Request.of(scope)
        if ask.path == GRAPHQL[:-1]:  # as most GraphQL tools write it, and a POST cannot be redirected
            ask.path = GRAPHQL
        cors = CORS if ask.path.startswith((REST, GRAPHQL, "/thumbnails/")) else []
        if cors and ask.method == "OPTIONS":
            await _send(Response(204, PREFLIGHT), ask, send, cors)
            return
        try:
            await self._guard.admit(ask)
            if ask.path == streams.PATH and ask.method == "GET":
                with suppress(HungUp):
                    await self._streams.serve(ask, receive, send, cors)
                return
            if ask.method not in ("GET", "HEAD"):
                ask.body = await read_body(ask, receive)
            answer = await self._answer(ask, receive)
        except HungUp:
            answer = Response(400, [])
        except Exception as error:
            if not (response := problem_for(error)):
                raise
            answer = Response.of(response)
        await _send(answer, ask, send, cors)

    async def _answer(self, ask: Request, receive: Receive) -> Response:
        """A read ends when its client hangs up. A write goes on, since a beacon does not wait for its answer."""
        is_slow = ask.path.startswith(("/admin/", "/websub/"))
        if is_slow or (ask.method not in ("GET", "HEAD") and (ask.path != GRAPHQL or MUTATION.search(ask.body))):
            by_staff = ask.path.startswith(REST + "blogs/") and b"authorization" in ask.headers
            try:
                async with buffers.holding(ask.owner.name, ask.body):
                    turn = await (pool := SLOW if is_slow or by_staff else WRITES).turns.take(ask.owner)
            except TimeoutError:
                raise TooSoon("Too much of what this client sent is waiting.", 5) from None
            return await pool.run_in(turn, render_compressed, ask)
        question = question_of(ask)
        if question and (answer := await self._cache.held(question, ask)):
            return answer
        return await while_connected(self._read(ask, question), receive)

    async def _read(self, ask: Request, question: CacheKey | None) -> Response:
        if question and LIST_FEED.fullmatch(ask.path):
            question = await READS.run(ask.owner, question_of_list_feed, ask)
        if question:
            return await self._cache.answer(question, ask)
        if ask.path.startswith("/thumbnails/"):
            return await thumbnail(ask)
        return await READS.run(ask.owner, render_compressed, ask)


async def _send(answer: Response, ask: Request, send: Send, cors: Headers) -> None:
    headers = [line for line in answer.headers if line[0] != KEEP] + cors
    if cors and not any(name == b"cache-control" for name, _ in headers):
        headers.append((b"cache-control", b"private, no-store"))
    await send_answer(answer, headers, ask, send)
