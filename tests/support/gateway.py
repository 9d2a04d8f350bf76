"""The real front, called in the test's own process.

Its event loop runs on a thread of its own. What it would hand to its pools' threads is done on the caller's, so that
it sees the test's transaction. Each request meets a new `Gateway`, and so an empty cache. `tests/api/front/` tests a
warm one, in real processes.
"""

import asyncio
import threading
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from functools import cache
from queue import SimpleQueue
from unittest.mock import patch

from django.core.handlers.wsgi import WSGIRequest
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connection
from django.http import HttpResponse
from django.test import Client

from api.gateway import pools
from api.gateway.app import Gateway

CSRF_TOKEN = "x" * 32


class CallersThread(Executor):
    def __init__(self):
        self.work = SimpleQueue()

    def submit(self, function, *args):
        self.work.put((future := Future(), function, args))
        return future

    def serve_until(self, done):
        done.add_done_callback(lambda _: self.work.put(None))
        while item := self.work.get(timeout=60):
            future, function, args = item
            try:
                future.set_result(function(*args))
            except Exception as error:
                future.set_exception(error)
        return done.result()


@cache
def event_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="front", daemon=True).start()
    return loop


def uncounted(chore, *args):
    """A process reads these few rows four times a second, not for each request, so query counts leave them out."""
    logged = len(connection.queries_log)
    result = chore(*args)
    while len(connection.queries_log) > logged:
        connection.queries_log.pop()
    return result


@contextmanager
def on_this_thread():
    loop, executor = event_loop(), CallersThread()

    def hand_over(threads, *work):
        work = (uncounted, *work) if threads is pools.CHORES else work
        return type(loop).run_in_executor(loop, executor, *work)

    with ExitStack() as stack:
        stack.enter_context(patch.object(loop, "run_in_executor", hand_over))
        # These would close the connection, for being in a transaction.
        stack.enter_context(patch.object(pools, "close_old_connections", lambda: None))
        for signal in (request_started, request_finished):
            signal.disconnect(close_old_connections)
            stack.callback(signal.connect, close_old_connections)
        yield executor


def exchange(scope, body):
    """The ASGI messages that the front sends."""
    unread, sent = [{"type": "http.request", "body": body}], []

    async def receive():
        return unread.pop() if unread else await asyncio.Future()

    async def send(message):
        sent.append(message)

    with on_this_thread() as executor:
        executor.serve_until(asyncio.run_coroutine_threadsafe(Gateway()(scope, receive, send), event_loop()))
    return sent


class GatewayClient(Client):
    """Django's test client, with the front between it and Django."""

    def __init__(self, enforce_csrf_checks=False, **options):
        super().__init__(**options)
        self.handler, self.sends_csrf_token = self.through_the_front, not enforce_csrf_checks

    def through_the_front(self, environ):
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
        response.wsgi_request, response.url = request, response.get("Location")
        return response
