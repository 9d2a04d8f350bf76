"""Checks a card's picture and icon: the size and colour of its thumbnail, and its blog's `icon_url`."""

import gzip
import json
from io import BytesIO

import pytest
from PIL import Image

from aggregator.models import Blog, Change, Picture, Post
from aggregator.models.transitions import Event
from aggregator.operations.moderation import erasing
from aggregator.outputs.sync import copying, snapshots
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import current_log, recording
from aggregator.store.pictures import backlog, details
from aggregator.store.pictures.thumbnails import prepare_front_page
from aggregator.store.posts import moderating
from tests.support.sites import Reply, ago, item

UNKNOWN = (None, None, None)
BLACK = (60, 40, "#000000")
WHITE = (30, 20, "#ffffff")
NO_DETAILS = dict.fromkeys(details.Details._fields)


def encoded(image, kind="PNG", **options):
    data = BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


@pytest.fixture(autouse=True)
def pictures(site, settings, tmp_path):
    settings.THUMBNAILS = True
    settings.MEDIA_ROOT = tmp_path
    site.pages["/black"] = encoded(Image.new("RGB", (60, 40), "black"))
    site.pages["/white"] = encoded(Image.new("RGB", (30, 20), "white"))


@pytest.fixture
def showing(site):
    """Returns a function that makes an item with an image. Each is as many hours old as its number."""
    return lambda path, n=1: item(f"Post {n}", text=f'<p>Text {n}</p><img src="{site.url}{path}">', date=ago(hours=n))


def details_in(post):
    return tuple(post["thumbnails"][name] for name in ("width", "height", "color"))


def listed(api):
    return [details_in(post) for post in api.everything("posts/")]


def look_at(api, index=0):
    return api.call("GET", api.everything("posts/")[index]["thumbnails"]["small"]).status_code


def changes_after(number):
    return list(Change.objects.filter(number__gt=number).order_by("number").values_list("type", flat=True))


def test_the_size_is_that_of_the_upright_large_thumbnail_in_both_apis(blog, showing, site, api):
    exif = Image.Exif()
    exif[0x0112] = 6
    site.pages["/turned"] = encoded(Image.new("RGB", (1200, 600)), "JPEG", exif=exif)
    blog.publish(showing("/turned"))
    assert listed(api) == [UNKNOWN]
    prepare_front_page()
    assert listed(api) == [(480, 960, "#000000")]
    (edge,) = api.graphql("{ posts { edges { node { thumbnails { width height color } } } } }")["posts"]["edges"]
    assert details_in(edge["node"]) == (480, 960, "#000000")


@pytest.mark.parametrize(("opacity", "expected"), [(255, "#ff8000"), (0, "#ffffff")])
def test_what_is_transparent_has_no_say_in_the_colour(opacity, expected):
    logo = Image.new("RGBA", (40, 40), (0, 0, 255, 0))
    logo.paste((255, 128, 0, opacity), (0, 0, 10, 10))
    assert details.measure(BytesIO(encoded(logo, "WEBP", lossless=True, exact=True))).thumbnail_color == expected


def test_a_request_measures_its_post_and_logs_it_once(member, showing, api):
    member().publish(showing("/black", 1), showing("/white", 2))
    member().publish(showing("/black", 3))
    head = current_log().head
    assert [look_at(api), look_at(api), look_at(api, 2)] == [200] * 3
    assert listed(api) == [BLACK, UNKNOWN, BLACK]
    assert changes_after(head) == ["post.updated"] * 2


def test_the_backlog_is_measured_unasked_newest_first_and_a_few_from_a_host_at_a_time(blog, showing, site, api):
    site.pages |= {f"/{n}": site.pages["/black"] for n in range(1, 7)}
    blog.publish(*(showing(f"/{n}", n) for n in range(1, 7)))
    backlog.measure_some()
    assert listed(api) == [BLACK] * 4 + [UNKNOWN] * 2
    backlog.measure_some()
    assert listed(api) == [BLACK] * 6
    assert not backlog.any_due()


def test_an_older_posts_image_is_not_fetched_until_somebody_asks(blog, showing, site, api, monkeypatch):
    monkeypatch.setattr(backlog, "NEWEST_POSTS", 1)
    blog.publish(showing("/black", 1), showing("/white", 2))
    backlog.measure_some()
    assert (listed(api), site.asked("/white"), backlog.any_due()) == ([BLACK, UNKNOWN], [], False)
    look_at(api, 1)
    assert listed(api) == [BLACK, WHITE]


def test_an_image_that_many_posts_share_is_logged_a_few_posts_at_a_time(blog, showing, site, api, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_POSTS_PER_RUN", 2)
    blog.publish(*(showing("/black", n) for n in range(1, 6)))
    head = current_log().head
    logged = []
    for _ in range(4):
        backlog.measure_some()
        logged.append(len(changes_after(head)))
    assert logged == [1, 3, 5, 5]
    assert len(site.asked("/black")) == 1


def test_the_backlog_evicts_its_own_thumbnails_first_and_their_details_stay(blog, showing, site, api, settings):
    blog.publish(showing("/black", 2), showing("/white", 3))
    look_at(api)
    settings.THUMBNAIL_BYTES = Picture.objects.get().size
    backlog.measure_some()
    assert list(Picture.objects.filter(size=0).values_list("thumbnail_color", flat=True)) == ["#ffffff"]
    blog.publish(showing("/white", 1), showing("/black", 2), showing("/white", 3))
    backlog.measure_some()
    assert listed(api) == [WHITE, BLACK, WHITE]
    assert len(site.asked("/white")) == 1


def test_a_failing_image_waits_for_its_next_try_and_a_dead_one_is_given_up(blog, showing, site, api):
    site.pages["/busy"] = Reply(status=503)
    blog.publish(showing("/busy", 1), showing("/gone", 2), showing("/gone", 3))
    backlog.measure_some()
    backlog.measure_some()
    assert not backlog.any_due()
    assert [bool(post["thumbnails"]) for post in api.everything("posts/")] == [True, False, False]
    site.pages["/busy"] = site.pages["/black"]
    Picture.objects.filter(failures=1).update(retry_at=ago(seconds=1))
    Post.objects.update(picture_retry_at=ago(seconds=1))
    backlog.measure_some()
    assert details_in(api.everything("posts/")[0]) == BLACK


@pytest.mark.parametrize("reach", [look_at, lambda api: backlog.measure_some()], ids=["a reader", "the backlog"])
def test_an_earlier_versions_thumbnail_is_measured_from_its_file(blog, showing, site, api, reach):
    blog.publish(showing("/black"))
    look_at(api)
    Post.objects.update(**NO_DETAILS)
    Picture.objects.update(**NO_DETAILS)
    reach(api)
    assert listed(api) == [BLACK]
    assert len(site.asked("/black")) == 1


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_bytes(b"RIFF")])
def test_an_earlier_versions_thumbnail_is_made_again_if_its_file_is_lost(blog, showing, api, tmp_path, spoil):
    blog.publish(showing("/black"))
    look_at(api)
    Post.objects.update(**NO_DETAILS)
    Picture.objects.update(**NO_DETAILS)
    spoil(next(tmp_path.rglob("*-large.webp")))
    backlog.measure_some()
    assert listed(api) == [BLACK]


def test_another_image_starts_unknown_and_takes_no_details_from_a_fetch_of_the_old_one(blog, showing, api):
    (before,) = blog.publish(showing("/black")).posts
    look_at(api)
    blog.publish(showing("/white"))
    details.give_to(before, details.Details(*BLACK))
    assert listed(api) == [UNKNOWN]
    backlog.measure_some()
    assert listed(api) == [WHITE]


def test_a_hidden_post_is_measured_only_once_it_is_restored_and_an_erased_one_keeps_nothing(blog, showing, site, api):
    (post,) = blog.publish(showing("/black")).posts
    moderating.apply_to_post(post.pk, Event.HIDE)
    backlog.measure_some()
    assert site.asked("/black") == []
    moderating.apply_to_post(post.pk, Event.RESTORE)
    backlog.measure_some()
    assert listed(api) == [BLACK]
    erasing.erase(post.pk)
    assert Post.objects.values(*NO_DETAILS).get() == NO_DETAILS


def test_with_thumbnails_off_nothing_is_measured_and_a_new_icon_logs_no_post(blog, showing, site, api, settings):
    settings.THUMBNAILS = False
    blog.publish(showing("/black"))
    head = current_log().head
    editing.edit(blog.id, image_url=f"{site.url}/white")
    backlog.measure_some()
    assert site.asked("/black") == []
    assert changes_after(head) == ["blog.updated"]
    assert api.everything("posts/")[0]["blog"]["icon_url"] is None


def test_a_mirror_copies_the_details_and_accepts_an_upstream_that_has_none(blog, showing, api):
    blog.publish(showing("/black"))
    (post,) = api.everything("posts/")

    def copy(thumbnails):
        with recording() as log:
            copying.copy("post", [post | {"thumbnails": thumbnails}], log)
        return listed(api)

    assert copy(post["thumbnails"] | {"width": 30, "height": 20, "color": "#ffffff"}) == [WHITE]
    assert copy({"small": "", "large": ""}) == [UNKNOWN]


def test_a_posts_icon_is_its_blogs_everywhere_as_it_changes_and_dies(member, showing, site, api, settings):
    settings.PUBLIC_URL = "http://testserver"
    blog = member(site=site.url).publish(showing("/black"))

    def icon_after(change):
        cursor = api.get("changes/")["cursor"]
        change()
        snapshots.build()
        icon = api.get(f"blogs/{blog.id}/")["icon_url"]
        last_change = api.get(f"changes/?since={cursor}")["results"][-1]
        last_line = gzip.decompress(api.call("GET", "snapshot/").getvalue()).splitlines()[-1]
        for post in (api.everything("posts/")[0], last_change["data"], json.loads(last_line)["data"]):
            assert post["blog"]["icon_url"] == icon
        query = f'{{ changes(since: "{cursor}") {{ results {{ post {{ blog {{ iconUrl }} }} }} }} }}'
        assert api.graphql(query)["changes"]["results"][-1]["post"]["blog"]["iconUrl"] == icon
        return icon

    first = icon_after(lambda: editing.edit(blog.id, image_url=f"{site.url}/white"))
    second = icon_after(lambda: editing.edit(blog.id, image_url=f"{site.url}/gone"))
    assert second not in (first, None)
    assert icon_after(lambda: api.call("GET", second)) is None
    assert Blog.objects.get().image_is_dead
