import pytest
from django.contrib.admin.models import LogEntry
from playwright.sync_api import expect

from aggregator.models import Blog
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating
from tests.support.sites import item, rss


@pytest.fixture
def log_in(page, press, admin_user, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    admin_user.set_password("password")
    admin_user.save()

    def log_in(web):
        page.goto(f"{web.url}/admin/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill("password")
        press("Log in")

    return log_in


@pytest.fixture
def press(page):
    return lambda name: page.get_by_role("button", name=name, exact=True).click()


def sees(place, text):
    expect(place.get_by_text(text).first).to_be_visible()


def test_a_days_work_is_done_in_a_browser_that_asks_no_other_host(serve, page, log_in, press, submitted, held, site):
    submitted("කොළඹ සටහන්", "மழை நாள்")
    Blog.objects.filter(pk=held.id).update(name="<script>alert(1)</script>")
    site.pages["/kite"] = rss(item("Up"), name="Kite")
    web = serve()
    requests = []
    complaints = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))

    log_in(web)
    expect(page.locator(".graph svg")).to_have_count(4)
    sees(page.locator("#decisions"), "மழை நாள்")
    sees(page.locator("#decisions"), "<script>alert(1)</script>")
    for scheme, colour in [("dark", "rgb(17, 21, 24)"), ("light", "rgb(244, 246, 247)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)
    press("Approve")
    press("Remove")
    expect(page.locator("h1")).to_have_text("Remove “<script>alert(1)</script>”?")
    press("Remove")
    sees(page.locator("#decisions"), "Nothing is waiting")

    page.get_by_placeholder("Paste a blog's address").fill(site.url + "/kite")
    press("Add blog")
    page.get_by_label("Name").fill("Kites")
    press("Save")
    sees(page.locator("h1"), "Kites")
    page.get_by_role("link", name="Blogs", exact=True).click()
    page.wait_for_load_state()
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("pause")
    press("Go")
    sees(page, "Paused 2 blogs")
    assert set(Blog.objects.values_list("name", "status")) == {("Kites", "paused"), ("කොළඹ සටහන්", "paused")}
    assert [url for url in requests if not url.startswith(web.url)] == []
    assert complaints == []


def test_logins_are_limited_to_ten_in_five_minutes(serve):
    web = serve()
    answers = [web.call("/admin/login/", b"") for _ in range(11)]
    assert [answer.status == 429 for answer in answers] == [False] * 10 + [True]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 301
    assert b"<h1>Too Many Requests</h1>" in answers[-1].body


def test_a_blogs_page_shows_why_posts_are_missing_and_a_wrong_feed_is_seen_first_and_undone(
    serve, page, log_in, press, member, site
):
    shared = item("Shared", text="It rained all week, and the tanks are full again at last.")
    member(name="Ann").publish(shared)
    blog = member().publish(shared, item("Rude"))
    moderating.apply_to_post(blog.post("Rude").pk, Event.HIDE)
    site.pages["/stranger"] = rss(item("Not mine"), name="Stranger")
    web = serve()
    log_in(web)
    page.goto(f"{web.url}/admin/aggregator/blog/{blog.id}/change/")
    expect(page.locator("#newest .badge", has_text="hidden")).to_be_visible()
    sees(page.locator("#newest"), "the post of Ann")
    page.get_by_label("The post's address or title").fill("rude")
    press("Find out")
    sees(page.locator("#missing"), "An admin hid it.")

    page.get_by_label("Description").fill("Chosen")
    page.get_by_label("Feed address").fill(f"{site.url}/stranger")
    press("Save")
    sees(page, "Not mine")
    sees(page, "none of this blog's posts")
    assert blog.row.feed_url == blog.url
    assert blog.row.description == ""
    press("Cancel")
    sees(page, "has not been saved")
    expect(page.get_by_label("Description")).to_have_value("Chosen")
    assert blog.row.feed_url == blog.url
    assert blog.row.description == ""
    press("Save")
    press("Use this feed")
    sees(page, "Saved")
    assert "Not mine" in blog.poll().titles
    assert blog.row.chosen == ["description"]
    press("Undo address change")
    sees(page, "are hidden")
    press("Undo address change")
    sees(page, "has its earlier feed address again")
    assert blog.row.feed_url == blog.url
    assert blog.titles == ["Shared"]

    page.goto(f"{web.url}/admin/aggregator/post/{blog.post('Rude').pk}/change/")
    press("Erase")
    sees(page, "for good")
    press("Erase")
    expect(page.locator("#result_list .badge", has_text="erased")).to_be_visible()
    assert "Rude" not in str(LogEntry.objects.values())

    page.goto(f"{web.url}/admin/aggregator/stafftoken/add/")
    page.get_by_label("Name").fill("Mine")
    press("Save")
    expect(page.locator("#secret")).to_be_visible()
    page.reload()
    sees(page, "issued already")

    page.goto(f"{web.url}/admin/mistyped/")
    expect(page.get_by_role("link", name="Go to the home page")).to_be_in_viewport()
    page.goto(f"{web.url}/admin/aggregator/blog/import/")
    page.get_by_label("File").set_input_files({"name": "a.opml", "mimeType": "text/xml", "buffer": b"x" * 12_000_000})
    press("Import")
    sees(page, "at most 11 MB")


def test_on_a_phone_decisions_come_first_and_no_page_is_wider_than_the_screen(
    serve, page, log_in, press, submitted, blog
):
    submission = submitted("A blog with a name that goes on and on", "A title that goes on and on " * 4)
    english = item("Roses", text="Cut just above an outward bud, and take out any wood that crosses.")
    french = [item(f"Coque {n}", text="Achetez la coque au meilleur prix, livraison gratuite.") for n in range(5)]
    blog.publish(english).publish(*french, english)
    page.set_viewport_size({"width": 360, "height": 640})
    web = serve()
    log_in(web)
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("link", name="Posts", exact=True)).to_be_in_viewport(ratio=1)
    lists = ["submission/", "post/", "blog/", "category/", "group/"]
    for path in [*lists, f"blog/{blog.id}/change/", f"submission/{submission.pk}/change/", "../"]:
        page.goto(f"{web.url}/admin/aggregator/{path}")
        parts = page.locator("#result_list tbody :is(td, th), .card, .step").all()
        boxes = [part.bounding_box() for part in parts]
        assert max((box["x"] + box["width"] for box in boxes if box), default=0) <= 360, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    press("Release held posts")
    sees(page, "Published the held posts")
    assert len(blog.titles) == 6
