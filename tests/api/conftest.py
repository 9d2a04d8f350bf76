import asyncio

import pytest

from api.gateway.app import Gateway


@pytest.fixture
def lasting_cache(db, monkeypatch):
    """Makes the test's requests share one gateway, and so one cache, without starting a web process."""
    gateway = Gateway()
    monkeypatch.setattr("tests.support.gateway.Gateway", lambda: gateway)


class ManualLoop(asyncio.SelectorEventLoop):
    """Runs coroutines under a clock that moves only when the test advances it."""

    ITERATIONS_UNTIL_IDLE = 20

    def __init__(self):
        super().__init__()
        self.now = 1000.0

    def time(self):
        return self.now

    def start(self, coroutine):
        """Runs the coroutine until it ends or has to wait, and returns its task."""
        task = self.create_task(coroutine)
        self.advance(0)
        return task

    def call(self, function, *args):
        """Calls a function inside the loop, and runs whatever that sets going."""
        self.call_soon(function, *args)
        self.advance(0)

    def advance(self, seconds):
        self.now += seconds
        for _ in range(self.ITERATIONS_UNTIL_IDLE):
            self.call_soon(self.stop)
            self.run_forever()


@pytest.fixture
def loop():
    loop = ManualLoop()
    yield loop
    for task in asyncio.all_tasks(loop):
        task.cancel()
    loop.advance(0)
    loop.close()
