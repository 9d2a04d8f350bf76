import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from aggregator.models import Blog
from tests.support.sites import item, rss

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def page(transactional_db, monkeypatch):
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page()
        browser.close()
        connections.close_all()  # those opened under the loop are not the ones that the test runner closes


def test_a_days_work_is_done_in_a_browser_that_asks_no_other_host(
    serve, page, admin_user, settings, submitted, held, site
):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    admin_user.set_password("password")
    admin_user.save()
    submitted("කොළඹ සටහන්", "மழை நாள்")
    Blog.objects.filter(pk=held.id).update(name="<script>alert(1)</script>")
    site.pages["/kite"] = rss(item("Up"), name="Kite")
    web, requests, complaints = serve(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    page.goto(f"{web.url}/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("password")
    press("Log in")
    expect(page.locator(".graph svg")).to_have_count(4)
    expect(page.locator("#decisions")).to_contain_text("மழை நாள்")
    expect(page.locator("#decisions")).to_contain_text("<script>alert(1)</script>")
    for scheme, colour in [("dark", "rgb(17, 21, 24)"), ("light", "rgb(244, 246, 247)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)
    press("Approve")
    press("Remove")
    expect(page.locator("h1")).to_have_text("Remove “<script>alert(1)</script>”?")
    press("Remove")
    expect(page.locator("#decisions")).to_contain_text("Nothing is waiting")

    page.get_by_placeholder("Paste a blog's address").fill(site.url + "/kite")
    press("Add blog")
    page.get_by_label("Name").fill("Kites")
    press("Save")
    expect(page.locator("h1")).to_contain_text("Kites")
    page.get_by_role("link", name="Blogs", exact=True).click()
    page.wait_for_load_state()
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("pause")
    press("Go")
    expect(page.locator(".messagelist")).to_contain_text("Paused 2 blogs")
    assert set(Blog.objects.values_list("name", "status")) == {("Kites", "paused"), ("කොළඹ සටහන්", "paused")}
    assert [url for url in requests if not url.startswith(web.url)] == complaints == []


def test_logins_are_limited_to_ten_in_five_minutes(serve):
    web = serve()
    answers = [web.call("/admin/login/", b"") for _ in range(11)]
    assert [answer.status == 429 for answer in answers] == [False] * 10 + [True]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 301
