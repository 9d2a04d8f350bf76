import shutil
from contextlib import closing

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright


@pytest.fixture
def page(transactional_db, monkeypatch):
    """A tab in Chromium, which knows no host by name. `page.asked` holds each URL that it has requested."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")  # Playwright runs an event loop in this thread
    options = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as tool, closing(tool.chromium.launch(executable_path=chromium, args=options)) as browser:
        page, errors = browser.new_page(user_agent="Mozilla/5.0 Chrome/140.0"), []
        page.asked = []
        page.context.on("request", lambda request: page.asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        connections.close_all()  # under an event loop Django opens others, which it would not find again
    assert not errors
