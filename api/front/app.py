"""The ASGI application."""

import asyncio
from collections.abc import Mapping
from typing import Any

from aggregator.sync.changes import current_log
from api.front import streams
from api.front.bridge import PICTURES, QUICK, SLOW, in_thread, render
from api.front.caching import PageCache
from api.front.guarding import Guard
from api.front.messages import Answer, Ask, Headers, Receive, Send, stream_out
from api.front.pages import KEEP, render_compressed
from api.front.questions import GRAPHQL, LIST_FEED, REST, question_of, question_of_list_feed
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
CHUNK = 256 * 1024


class Front:
    def __init__(self) -> None:
        log = Watched(current_log, 0.25)
        self._guard, self._cache, self._streams = Guard(), PageCache(log), streams.Streams(log)
        self._fetching = asyncio.Semaphore(200)

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        ask = Ask.of(scope)
        if ask.path == GRAPHQL[:-1]:  # as most GraphQL tools write it, and a POST cannot be redirected
            ask.path = GRAPHQL
        cors = CORS if ask.path.startswith((REST, GRAPHQL, "/thumbnails/")) else []
        if cors and ask.method == "OPTIONS":
            await _send(Answer(204, PREFLIGHT), ask, send, cors)
            return
        try:
            await self._guard.admit(ask)
            if ask.path == streams.PATH and ask.method == "GET":
                await self._streams.serve(ask, receive, send, cors)
                return
            if ask.method not in ("GET", "HEAD"):
                ask.body = await self._guard.read_body(ask, receive)
            answer = await self._answer(ask)
        except Exception as error:
            if not (response := problem_for(error)):
                raise
            answer = Answer.of(response)
        await _send(answer, ask, send, cors)

    async def _answer(self, ask: Ask) -> Answer:
        question = question_of(ask)
        if question and LIST_FEED.fullmatch(ask.path):
            question = await in_thread(QUICK, question_of_list_feed, ask)
        if question:
            return await self._cache.answer(question, ask)
        if ask.path.startswith("/thumbnails/"):
            return await self._thumbnail(ask)
        writes_a_blog = ask.path.startswith(REST + "blogs/") and ask.method != "GET"
        slow = writes_a_blog or ask.path.startswith(("/admin/", "/websub/"))
        return await in_thread(SLOW if slow else QUICK, render_compressed, ask)

    async def _thumbnail(self, ask: Ask) -> Answer:
        """One that must first be fetched waits apart, so a slow image host holds up nothing else."""
        answer = await in_thread(QUICK, render, ask)
        if answer.status != 429 or self._fetching.locked():
            return answer
        async with self._fetching:
            return await in_thread(PICTURES, render, ask, True)


async def _send(answer: Answer, ask: Ask, send: Send, cors: Headers) -> None:
    headers = [line for line in answer.headers if line[0] != KEEP] + cors
    if cors and not any(name == b"cache-control" for name, _ in headers):
        headers.append((b"cache-control", b"private, no-store"))
    await send({"type": "http.response.start", "status": answer.status, "headers": headers})
    if answer.file:
        try:
            while ask.method != "HEAD" and (chunk := await asyncio.to_thread(answer.file.read, CHUNK)):
                await stream_out(send, chunk)
        except TimeoutError:
            return
        finally:
            answer.file.close()
    await send({"type": "http.response.body", "body": answer.body})
