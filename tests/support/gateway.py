"""Calls the real gateway in the test's own process.

The work that the gateway would hand to its pools' threads is done on the caller's thread, so that it sees the test's
transaction. Each request meets a new `Gateway`, and so an empty cache. `tests/api/gateway/` tests a warm one, in real
processes.
"""

import asyncio
import threading
from collections import deque
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from unittest.mock import patch

from django.core.handlers.wsgi import WSGIRequest
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connection
from django.http import HttpResponse
from django.test import Client

from api.gateway import pools
from api.gateway.app import Gateway

CSRF_TOKEN = "x" * 32


class SingleThreadLoop(asyncio.SelectorEventLoop):
    """Stops whenever work is handed to a thread, does that work itself, and goes on.

    It has to stop, because Django refuses to query the database while an event loop is running.
    """

    def __init__(self):
        super().__init__()
        self.handed_over = deque()

    def run_in_executor(self, executor, function, *args):
        work = partial(function, *args)
        if executor is pools.BACKGROUND_THREADS:
            work = partial(without_counting_queries, work)
        future = self.create_future()
        self.handed_over.append((future, work))
        self.stop()
        return future

    def complete(self, coroutine):
        task = self.create_task(coroutine)
        task.add_done_callback(lambda _: self.stop())
        while True:
            self._run_until_stopped()
            if task.done() and not self.handed_over:
                return task.result()
            self._do_handed_over_work()
            if task.done():
                self.call_soon(self.stop)

    def _run_until_stopped(self):
        # Playwright leaves its own loop marked as running on this thread, and asyncio allows only one.
        other_loop = asyncio._get_running_loop()
        asyncio._set_running_loop(None)
        try:
            self.run_forever()
        finally:
            asyncio._set_running_loop(other_loop)

    def _do_handed_over_work(self):
        while self.handed_over:
            future, work = self.handed_over.popleft()
            if future.cancelled():
                continue
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)


@cache
def event_loop_of(thread_id):
    return SingleThreadLoop()


def without_counting_queries(work):
    """Keeps the gateway's own reads out of query counts. A process makes them a few times a second, not per request."""
    logged = len(connection.queries_log)
    result = work()
    while len(connection.queries_log) > logged:
        connection.queries_log.pop()
    return result


@contextmanager
def keeping_the_connection():
    """Stops Django and the gateway from closing the connection, which they would for its being in a transaction."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(pools, "close_old_connections", lambda: None))
        for signal in (request_started, request_finished):
            signal.disconnect(close_old_connections)
            stack.callback(signal.connect, close_old_connections)
        yield


def exchange(scope, body):
    """Returns the ASGI messages that the gateway sends in answer to one request."""
    unread = [{"type": "http.request", "body": body}]
    sent = []

    async def receive():
        return unread.pop() if unread else await asyncio.Future()

    async def send(message):
        sent.append(message)

    async def answer():
        async with asyncio.timeout(60):
            await Gateway()(scope, receive, send)

    with keeping_the_connection():
        event_loop_of(threading.get_ident()).complete(answer())
    return sent


class GatewayClient(Client):
    """Works as Django's test client does, with the gateway between it and Django."""

    def __init__(self, enforce_csrf_checks=False, **options):
        super().__init__(**options)
        self.handler = self.through_the_gateway
        self.sends_csrf_token = not enforce_csrf_checks

    def through_the_gateway(self, environ):
        if self.sends_csrf_token:
            environ["HTTP_COOKIE"] += f"; csrftoken={CSRF_TOKEN}"
            environ["HTTP_X_CSRFTOKEN"] = CSRF_TOKEN
        request = WSGIRequest(environ)
        headers = {"Host": environ["SERVER_NAME"], **request.headers}
        scope = {
            "method": request.method,
            "scheme": request.scheme,
            "path": request.path,
            "query_string": environ["QUERY_STRING"].encode("latin-1"),
            "headers": [(name.lower().encode(), str(value).encode("latin-1")) for name, value in headers.items()],
            "client": (environ["REMOTE_ADDR"], 1),
        }
        start, *chunks = exchange(scope, request.read())
        assert not chunks[-1].get("more_body")
        response = HttpResponse(b"".join(chunk["body"] for chunk in chunks), status=start["status"])
        del response["Content-Type"]
        for name, value in start["headers"]:
            if name == b"set-cookie":
                response.cookies.load(value.decode())
            else:
                response[name.decode()] = value.decode("latin-1")
        response.wsgi_request = request
        response.url = response.get("Location")
        return response
