from io import BytesIO

import pytest
from PIL import Image

from aggregator.core.steps import run
from aggregator.store.pictures import thumbnails
from tests.support.sites import Reply

PAGE = '<!doctype html><html><head><link rel="alternate" type="application/rss+xml" href="{}"></head></html>'


def png():
    file = BytesIO()
    Image.new("RGB", (40, 40), "teal").save(file, "PNG")
    return Reply(file.getvalue())


@pytest.fixture
def save(own, reader, settings):
    settings.THUMBNAILS = True
    return lambda status, **changes: reader.expect(status, "PATCH", f"blogs/{own.id}/", changes | {"check": True})


@pytest.mark.parametrize(("field", "code"), [("feed_url", "no_feed"), ("image_url", "no_picture")])
@pytest.mark.parametrize("answer", [Reply(status=404), Reply("Hello"), Reply(PAGE.format("/none"))])
def test_a_dead_or_mistaken_address_is_refused_and_nothing_is_saved(own, save, site, field, code, answer):
    site.pages["/typed"] = answer
    refusal = save(400, name="Ann", **{field: f"{site.url}/typed"})
    assert refusal.items() >= {"code": code, "parameter": field}.items()
    assert (own.row.name, own.row.feed_url, own.row.image_url) == ("A blog", own.url, "")


def test_a_home_page_is_replaced_by_its_feed(own, save, reader, other_site):
    elsewhere = other_site()
    elsewhere.pages["/"] = PAGE.format("/rss")
    elsewhere.pages["/rss"] = own.site.pages[own.path]
    save(202, feed_url=elsewhere.url)
    assert reader.get(f"me/blogs/{own.id}/")["wanted_feed_url"] == f"{elsewhere.url}/rss"


def test_a_picture_that_was_dead_is_shown_once_it_is_found_to_work(own, save, site, api):
    address = f"{site.url}/ann.png"
    run(thumbnails.make(own.set(image_url=address).row))
    assert api.get(f"blogs/{own.id}/")["icon_url"] is None
    site.pages["/ann.png"] = png()
    assert save(200, image_url=address)["icon_url"]
    run(thumbnails.make(own.row))
    with thumbnails.thumbnail(own.row, "icon") as icon:
        assert Image.open(icon).size == (40, 40)


def test_nothing_is_fetched_from_a_server_that_rests_nor_any_picture_with_thumbnails_off(own, save, site, settings):
    own.answer(Reply(status=503, headers={"Retry-After": "3600"}))
    site.requests.clear()
    assert save(429, feed_url=f"{site.url}/new")["code"] == "blog_asked_to_wait"
    settings.THUMBNAILS = False
    assert save(200, image_url=f"{site.url}/ann.png")["icon_url"] is None
    assert site.requests == []
