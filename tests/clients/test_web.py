from html import escape
from urllib.parse import urlsplit

from playwright.sync_api import expect

from aggregator.blogs import editing
from aggregator.models.transitions import Event
from aggregator.posts import visibility
from demo.pictures import landscape
from tests.support.instances import ROOT
from tests.support.sites import Reply, ago, item

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
MARKUP = "<img src=x onerror=alert(1)>"
JOURNEY = "යාපනයට දුම්රියෙන්"

expect.set_options(timeout=15_000)


def hosts(page):
    return {urlsplit(url).netloc for url in page.asked} - {""}


def test_the_example_page_scrolls_filters_and_stays_live_from_another_origin(page, serve, site, member, travel):
    for file in (ROOT / "clients/web").iterdir():
        site.pages[f"/{file.name}"] = Reply(file.read_bytes(), headers={"Content-Type": TYPES[file.suffix]})
    site.pages["/hills.jpg"] = landscape("hills", 600, 400)
    english, sinhala = member(site=site.url), member(site=site.url)
    items = [item(f"Post {number}", f"{site.url}/{number}", date=ago(days=number)) for number in range(1, 46)]
    english.publish(*items)
    picture = f'<img src="{site.url}/hills.jpg">'
    journey = item(JOURNEY, f"{site.url}/journey", tags=["travel"], text=picture, date=ago(hours=1))
    sinhala.publish(journey)
    web = serve(BLOGWIRE_THUMBNAILS="on")
    page.goto(f"{site.url}/index.html?api={web.url}")
    titles = page.locator("article h2")

    expect(titles).to_have_text([JOURNEY, *english.titles[:19]])
    expect(page.locator("article img")).to_have_js_property("naturalWidth", 320)
    expect(page.get_by_role("link", name=JOURNEY)).to_have_attribute("href", f"{web.url}/go/{sinhala.posts[0].pk}/")
    expect(page.locator(".bars div:not([title$=' 0 posts'])").first).to_be_visible()
    for shown in (40, 46):
        page.locator("#end").scroll_into_view_if_needed()
        expect(titles).to_have_count(shown)
    expect(page.locator("#end")).to_have_text("That is every post.")

    late = item("Found late", f"{site.url}/late", date=ago(days=5, hours=12))
    edited = item("Post 1, corrected", f"{site.url}/1", date=english.post("Post 1").published_at)
    english.publish(item("Just now", f"{site.url}/now", text=f"<p>{escape(MARKUP)}</p>"), edited, late, *items[1:])
    visibility.apply_to_posts(english.row.posts.filter(title="Post 2"), Event.HIDE)
    editing.edit(english.id, name=MARKUP)
    expected = ["Just now", JOURNEY, "Post 1, corrected", "Post 3", "Post 4", "Post 5", "Found late"]
    expect(titles).to_have_text([*expected, *english.titles[6:]])
    expect(page.locator("article b").first).to_have_text(MARKUP)
    expect(page.locator(".excerpt").first).to_have_text(MARKUP)
    expect(page.locator("article img")).to_have_count(1)

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Travel").check()
    expect(titles).to_have_text([JOURNEY])
    page.get_by_label("Everything").check()
    expect(titles.first).to_have_text("Just now")
    page.get_by_label("සිංහල").check()
    expect(titles).to_have_text([JOURNEY])

    web.kill()
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    english.publish(item("Filtered out", f"{site.url}/out"), *items)
    sinhala.publish(item("අලුත් ලිපියක්", f"{site.url}/new"), journey)
    web.start("web")
    expect(titles).to_have_text(["අලුත් ලිපියක්", JOURNEY])
    assert hosts(page) == {urlsplit(url).netloc for url in (site.url, web.url)}


def test_the_api_docs_try_a_request_and_load_nothing_from_another_host(page, serve, blog):
    blog.publish(item("Tried from the docs"))
    web = serve()
    page.goto(f"{web.url}/api/v1/docs/#/posts/listPosts")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Tried from the docs")
    assert hosts(page) == {urlsplit(web.url).netloc}
