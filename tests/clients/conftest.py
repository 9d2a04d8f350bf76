import shutil
from contextlib import closing

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.support.instances import ROOT
from tests.support.sites import Reply

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

expect.set_options(timeout=20_000)


@pytest.fixture
def page(transactional_db, monkeypatch):
    """A tab in Chromium, whose only host name is plain.test, for loopback. `page.asked` holds the URLs it asks for."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")  # Playwright runs an event loop in this thread
    hosts = "MAP plain.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    options = [f"--host-resolver-rules={hosts}", "--no-proxy-server"]
    with sync_playwright() as tool, closing(tool.chromium.launch(executable_path=chromium, args=options)) as browser:
        context = browser.new_context(user_agent="Mozilla/5.0 Chrome/140.0", ignore_https_errors=True)
        page, errors = context.new_page(), []
        page.asked = []
        page.context.on("request", lambda request: page.asked.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        yield page
        connections.close_all()  # under an event loop Django opens others, which it would not find again
    assert not errors


@pytest.fixture
def put_up(serve, site):
    """Starts a web process, and serves clients/web for it from a folder of another origin. `web.home` is that."""

    def start(**environment):
        web, folder = serve(BLOGWIRE_SITE_NAME="Hill Blogs", **environment), ROOT / "clients/web"
        for file in folder.rglob("*.*"):
            body = file.read_text().replace('API = ""', f'API = "{web.url}"').encode()
            site.pages[f"/planet/{file.relative_to(folder)}"] = Reply(
                body, headers={"Content-Type": TYPES[file.suffix]}
            )
        site.pages["/planet/"], web.home = site.pages["/planet/index.html"], f"{site.url}/planet/"
        return web

    return start
