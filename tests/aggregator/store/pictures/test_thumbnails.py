import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image

from aggregator.models import Picture, Post
from aggregator.models.transitions import Event
from aggregator.store.pictures.thumbnails import prepare_front_page
from aggregator.store.posts import moderating
from tests.support.servers import eventually
from tests.support.sites import Raw, Reply, ago, item


def image(size=(1600, 1200), kind="JPEG", mode="RGB", **options):
    data = BytesIO()
    Image.new(mode, size).save(data, kind, **options)
    return data.getvalue()


@pytest.fixture
def pictured(member, site, settings, tmp_path, api):
    """Returns a function that publishes a post for each image, and returns their thumbnails' addresses."""
    settings.THUMBNAILS = True
    settings.MEDIA_ROOT = tmp_path

    def publish(*replies):
        site.pages |= {f"/photo-{n}.jpg": reply for n, reply in enumerate(replies)}
        items = [
            item(f"Post {n}", text=f'<img src="{site.url}/photo-{n}.jpg">', date=ago(hours=n + 1))
            for n in range(len(replies))
        ]
        member(site=site.url).publish(*items)
        return [post["thumbnails"] for post in api.everything("posts/")]

    return publish


def opened(client, url):
    response = client.get(url)
    assert response.status_code == 200
    assert response["Content-Type"] == "image/webp"
    return Image.open(BytesIO(response.getvalue()))


def test_the_front_pages_thumbnails_and_icons_are_ready_before_anyone_asks(pictured, client, site, api):
    site.pages["/favicon.ico"] = image((32, 32), "ICO")
    (urls,) = pictured(image())
    prepare_front_page()
    assert len(site.requests) == 3
    assert opened(client, urls["small"]).size == (320, 240)
    assert opened(client, urls["large"]).size == (960, 720)
    assert opened(client, api.everything("blogs/")[0]["icon_url"]).size == (32, 32)
    prepare_front_page()
    assert len(site.requests) == 3


def test_other_thumbnails_are_made_on_request_and_upright(pictured, client):
    exif = Image.Exif()
    exif[0x0112] = 6
    rotated, palette = pictured(image(exif=exif), image((100, 50), "GIF", "P"))
    assert opened(client, rotated["small"]).size == (240, 320)
    assert opened(client, palette["large"]).size == (100, 50)


@pytest.mark.parametrize(
    "reply",
    [Reply(status=404), "<svg></svg>", image((5000, 5000), "PNG", "1"), bytes(10_000_001), image()[:2000]],
    ids=["missing", "no image", "too many pixels", "too many bytes", "cut off"],
)
def test_a_dead_image_is_fetched_once_and_no_longer_advertised(pictured, client, site, api, reply):
    (urls,) = pictured(reply)
    assert [client.get(urls["small"]).status_code for _ in range(3)] == [404] * 3
    prepare_front_page()
    assert len(site.asked("/photo-0.jpg")) == 1
    assert api.everything("posts/")[0]["thumbnails"] is None


@pytest.mark.parametrize(
    "reply",
    [*(Reply(status=status) for status in (403, 408, 429, 503)), Raw(b"HTTP/1.1 200 OK\r\n\r\n" + image()[:2000])],
    ids=["403", "408", "429", "503", "a dropped connection"],
)
def test_a_server_that_fails_is_asked_again_later(pictured, client, site, reply):
    (urls,) = pictured(reply)
    assert [client.get(urls["small"]).status_code for _ in range(2)] == [404] * 2
    site.pages["/photo-0.jpg"] = image()
    Picture.objects.update(retry_at=ago(seconds=1))
    assert opened(client, urls["small"]).width == 320
    assert len(site.asked("/photo-0.jpg")) == 2


def test_the_least_lately_used_make_way_under_the_cap(pictured, client, settings, tmp_path):
    first, *others = pictured(*[image()] * 4)
    opened(client, first["small"])
    settings.THUMBNAIL_BYTES = Picture.objects.get().size * 2
    for urls in others:
        opened(client, urls["small"])
    assert sum(file.stat().st_size for file in tmp_path.rglob("*.webp")) == settings.THUMBNAIL_BYTES
    assert opened(client, first["small"]).width == 320


def test_only_a_public_posts_own_image_is_served(pictured, client):
    one, other = pictured(image(), image())
    opened(client, one["small"])
    assert client.get(one["small"].rpartition("/")[0] + "/" + other["small"].rpartition("/")[2]).status_code == 404
    moderating.apply_to_posts(Post.objects.all(), Event.HIDE)
    assert client.get(one["small"]).status_code == 404


def test_a_cache_asks_again_after_ten_seconds_and_then_learns_of_a_hiding(pictured, client):
    (urls,) = pictured(image())
    first = client.get(urls["small"])
    assert first["Cache-Control"] == "public, max-age=10"
    moderating.apply_to_posts(Post.objects.all(), Event.HIDE)
    assert client.get(urls["small"], headers={"If-None-Match": first["ETag"]}).status_code == 404


def test_asking_again_costs_one_query_and_no_file(pictured, client, site, tmp_path, django_assert_num_queries):
    (urls,) = pictured(image())
    etag = client.get(urls["small"])["ETag"]
    shutil.rmtree(tmp_path / "thumbnails")
    with django_assert_num_queries(1):
        again = client.get(urls["small"], headers={"If-None-Match": etag})
    assert again.status_code == 304
    assert again["Cache-Control"] == "public, max-age=10"
    assert again["ETag"] == etag
    assert len(site.asked("/photo-0.jpg")) == 1


def test_with_thumbnails_off_no_image_is_fetched(pictured, site, settings):
    settings.THUMBNAILS = False
    assert pictured(image()) == [None]
    prepare_front_page()
    assert len(site.requests) == 1


def test_every_post_that_shares_a_dead_image_stops_advertising_it(pictured, api):
    pictured(Reply(status=404), Reply(status=404))
    Post.objects.update(image_url=Post.objects.first().image_url)
    prepare_front_page()
    prepare_front_page()
    assert [post["thumbnails"] for post in api.everything("posts/")] == [None, None]


def test_a_stalling_image_host_holds_up_neither_admin_nor_other_thumbnails(serve, pictured, site):
    answer = threading.Event()
    stalling = [lambda seen: answer.wait(9) and image()] * 18
    quick, unmade, *slow = (urls["small"] for urls in pictured(image(), image(), *stalling))
    web = serve(BLOGWIRE_THUMBNAILS="on")
    assert web.call(quick).status == 200
    with ThreadPoolExecutor(18) as pool:
        waiting = [pool.submit(web.call, url) for url in slow]
        eventually(lambda: len(site.requests) >= 20)
        assert [web.call(path).status for path in ("/admin/login/", quick, unmade)] == [200] * 3
        assert not any(call.done() for call in waiting)
        answer.set()
    assert {call.result().status for call in waiting} == {200}
