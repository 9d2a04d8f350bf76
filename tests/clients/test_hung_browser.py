import gc

import pytest
from playwright.sync_api import Error

from tests.support import browser


def test_a_promise_that_never_resolves_fails_its_test_and_does_not_hang_the_run(monkeypatch, request):
    request.addfinalizer(gc.collect)  # asyncio logs the lost connection when it is collected, so let that be here
    monkeypatch.setattr(browser, "HUNG_AFTER_SECONDS", 3)
    with pytest.raises(Error, match="closed"), browser.chromium() as chromium:
        chromium.new_page().evaluate("window.kept = new Promise(() => {})")
