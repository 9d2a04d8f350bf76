"""Shows blogs' pictures in the web client and on the static pages."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from aggregator.models import Post
from aggregator.store.pictures.thumbnails import prepare_front_page
from demo.pictures import landscape
from tests.support.commands import command
from tests.support.picture_pairs import NOT_SHOWN, SHOWN_ALREADY
from tests.support.servers import eventually
from tests.support.sites import Reply, Site, item

PICTURES = {"/cover.jpg", "/second.jpg", "/inline.jpg", "/wide.jpg", "/poster.jpg"}
SHOWS_PICTURE = """async (pairs) => {
  const { showsPicture } = await import("./pictures.js");
  const parse = (innerHTML) => Object.assign(document.createElement("template"), { innerHTML }).content;
  return pairs.filter(([url, html]) => showsPicture(parse(html), url));
}"""


@pytest.fixture
def host(cleanup):
    """Serves a blog on a port of its own, which a browser takes for another origin."""
    return cleanup.enter_context(closing(Site()))


def guarded_post(member, host):
    """Stores a post with a picture of each kind, on a host that refuses any request for one that has a Referer."""
    picture = landscape("hills", 120, 60)
    host.pages |= dict.fromkeys(PICTURES, lambda seen: Reply(status=403) if "referer" in seen.headers else picture)
    host.pages["/tea"] = Reply("Tea", headers={"Content-Type": "text/html"})
    files = "".join(f'<enclosure url="{host.url}/{name}.jpg" type="image/jpeg"/>' for name in ("cover", "second"))
    member().publish(item("Tea", f"{host.url}/tea", more=files))
    # This text was stored before the sanitiser gave images a referrer policy.
    Post.objects.update(
        content_html=f'<img src="{host.url}/inline.jpg"><video poster="{host.url}/poster.jpg"></video>'
        f'<picture><source srcset="{host.url}/wide.jpg"><img src="{host.url}/inline.jpg"></picture>'
    )
    return Post.objects.get()


def assert_every_picture_loads(page, host):
    expect(page.locator("article img")).to_have_count(4)
    expect(page.locator("video[poster]")).to_be_attached()
    page.wait_for_load_state("networkidle")
    for image in page.locator("article img").all():
        expect(image).to_have_js_property("naturalWidth", 120)
    assert {seen.path for seen in host.requests} >= PICTURES
    assert [seen.path for seen in host.requests if "referer" in seen.headers] == []


def test_the_web_client_shows_pictures_whose_host_refuses_other_sites(page, put_up, member, host):
    post = guarded_post(member, host)
    page.goto(f"{put_up().home}?post={post.pk}")
    assert_every_picture_loads(page, host)
    shown = page.evaluate(SHOWS_PICTURE, [list(pair) for pair in SHOWN_ALREADY + NOT_SHOWN])
    assert list(map(tuple, shown)) == SHOWN_ALREADY, "it knows a picture at another size, as our feeds do"


def test_static_pages_send_a_referer_with_links_and_none_for_pictures(page, site, member, host, tmp_path):
    guarded_post(member, host)
    command("publish", tmp_path)
    site.pages["/"] = Reply((tmp_path / "index.html").read_bytes(), headers={"Content-Type": "text/html"})
    page.goto(site.url)
    assert_every_picture_loads(page, host)
    page.get_by_role("link", name="Tea").click()
    page.wait_for_url(f"{host.url}/tea")
    assert host.asked("/tea")[-1].headers["referer"] == f"{site.url}/"


def test_a_card_has_its_pictures_shape_and_colour_before_it_loads(page, put_up, blog, site, settings):
    settings.THUMBNAILS = True
    site.pages |= {"/wide.jpg": landscape("hills", 180, 100), "/tall.jpg": landscape("hills", 100, 300)}
    blog.publish(*(item(name, text=f'<img src="{site.url}/{name}.jpg">') for name in ("wide", "tall")))
    prepare_front_page()
    color = blog.post("wide").thumbnail_color
    held = []
    page.route("**/thumbnails/post/**", lambda route: held.append(route))
    page.goto(put_up(BLOGWIRE_THUMBNAILS="on").home)
    wide, tall = (page.locator(".card", has_text=name).locator(".thumbnail") for name in ("wide", "tall"))
    placeholder = "rgb({}, {}, {})".format(*bytes.fromhex(color[1:]))
    expect(wide).to_have_css("background-color", placeholder)
    boxes = [wide.bounding_box(), tall.bounding_box()]
    assert [box["width"] / box["height"] for box in boxes] == pytest.approx([1.8, 4 / 3], abs=0.01)

    eventually(lambda: page.evaluate("true") and len(held) == 2)  # Playwright calls routes only while it is called.
    for route in held:
        route.continue_()
    expect(wide.locator("img")).to_have_js_property("naturalWidth", 180)
    expect(tall.locator("img")).to_have_js_property("naturalWidth", 100)
    assert [wide.bounding_box(), tall.bounding_box()] == boxes
    expect(wide).not_to_have_css("background-color", placeholder)
