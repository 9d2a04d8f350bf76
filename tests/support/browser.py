"""Provides the fixture `page`, a tab in Chromium, and bounds the time for which a test can hang in Playwright."""

import shutil
import threading
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil
import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

# The headless shell is Chromium's engine without its windows and toolbars, and takes less than half the CPU time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
OPTIONS = ["--host-resolver-rules=MAP plain.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
HUNG_AFTER_SECONDS = 300

expect.set_options(timeout=20_000)


@pytest.fixture
def page(transactional_db, monkeypatch):
    """Opens a tab whose only host name is plain.test, for loopback. `page.asked` holds the URLs that it asks for.

    An uncaught error in any of the page's scripts fails the test.
    """
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")  # Playwright runs an event loop in this thread
    errors = []
    with chromium() as browser:
        context = browser.new_context(user_agent="Mozilla/5.0 Chrome/140.0", ignore_https_errors=True)
        page = context.new_page()
        page.asked = []
        context.on("request", lambda request: page.asked.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        yield page
        connections.close_all()  # under an event loop Django opens other connections, which it would not find again
    assert not errors


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        pytest.skip("needs Chromium")
    this_process = psutil.Process()
    earlier_children = set(this_process.children())
    with ExitStack() as stack:
        # The watchdog is cancelled last, so that it also covers the closing of the browser.
        watchdog_stack = stack.enter_context(ExitStack())
        playwright = stack.enter_context(sync_playwright())
        drivers = set(this_process.children()) - earlier_children
        watchdog = threading.Timer(HUNG_AFTER_SECONDS, kill_with_descendants, [drivers])
        watchdog.start()
        watchdog_stack.callback(watchdog.cancel)
        yield stack.enter_context(closing(playwright.chromium.launch(executable_path=program, args=OPTIONS)))


def kill_with_descendants(drivers):
    """Kills Playwright's driver and the browser, which makes the call that is waiting for them raise an error.

    `evaluate` has no timeout, and would wait for ever on a promise that a fault has left pending. Nor has the wait for
    the driver to end, which never happens if this process has leaked a duplicate of the driver's input pipe.
    """
    for driver in drivers:
        for process in [*driver.children(recursive=True), driver]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
