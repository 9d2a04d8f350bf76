from datetime import timedelta

import pytest
from django.utils import timezone

from aggregator.models import Change, Click
from aggregator.store.posts.clicks import spice, update_blog_spice
from tests.support.sites import ago, item

BROWSER = {"User-Agent": "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120.0 Mobile Safari/537.36"}


@pytest.fixture
def go(blog):
    return f"/go/{blog.publish(item('One', date=ago())).posts[0].pk}/"


def test_a_visitor_counts_once_a_day_and_writes_no_change(blog, go, client, monkeypatch):
    changes = Change.objects.count()
    for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2"):
        assert client.get(go, headers=BROWSER, REMOTE_ADDR=address)["Location"] == "https://blog.example/one"
    assert blog.posts[0].clicks == 2
    assert Change.objects.count() == changes
    assert "192.0.2" not in str(list(Click.objects.values()))
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    client.get(go, headers=BROWSER, REMOTE_ADDR="192.0.2.1")
    assert blog.posts[0].clicks == 3


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("HEAD", BROWSER),
        ("GET", {**BROWSER, "Sec-Purpose": "prefetch;prerender"}),
        ("GET", {**BROWSER, "Purpose": "prefetch"}),
        ("GET", {**BROWSER, "Sec-Fetch-Dest": "script", "Sec-Fetch-Mode": "no-cors", "Accept": "*/*"}),
        ("GET", {**BROWSER, "Sec-Fetch-Dest": "iframe", "Sec-Fetch-Mode": "navigate", "Accept": "text/html"}),
        ("GET", {"User-Agent": "Reader/6 CFNetwork/1490 Darwin/23.2", "Accept": "image/*,*/*;q=0.8"}),
        ("GET", {"User-Agent": "AppleCoreMedia/1.0", "Accept": "*/*", "Range": "bytes=0-1"}),
        ("GET", {"User-Agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"}),
        ("GET", {"User-Agent": "facebookexternalhit/1.1"}),
        ("GET", {"User-Agent": "curl/8.0"}),
        ("GET", {}),
    ],
)
def test_robots_prefetches_and_embeds_are_redirected_and_not_counted(blog, go, client, method, headers):
    assert client.generic(method, go, headers=headers).status_code == 302
    assert blog.posts[0].clicks == 0


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("GET", {**BROWSER, "Accept": "text/html,application/xhtml+xml,image/webp,*/*;q=0.8"}),
        ("GET", {**BROWSER, "Accept": "image/gif, image/jpeg, application/x-ms-application, text/html, */*"}),
        ("GET", {"User-Agent": "Reader/6 CFNetwork/1490 Darwin/23.2", "Accept": "*/*"}),
        ("GET", {"User-Agent": "okhttp/4.12.0", "Accept": "application/json"}),
        ("POST", {"User-Agent": "okhttp/4.12.0"}),
    ],
)
def test_apps_and_browsers_that_send_no_fetch_metadata_are_counted(blog, go, client, method, headers):
    client.generic(method, go, headers=headers)
    assert blog.posts[0].clicks == 1


def test_spice_runs_from_one_to_five_and_a_blog_takes_its_best(blog, go, client):
    assert [spice(clicks) for clicks in (0, 1, 3, 4, 16, 64, 10**6)] == [1, 2, 2, 3, 4, 5, 5]
    client.get(go, headers=BROWSER)
    update_blog_spice()
    assert blog.row.spice == 2
    blog.row.posts.update(listed_at=timezone.now() - timedelta(days=31))
    update_blog_spice()
    assert blog.row.spice == 1


def test_one_address_cannot_make_a_blog_popular(member, client, api):
    crowded = member(name="Crowded").publish(*map(item, "abcdefgh"))
    loved = member(name="Loved").publish(item("One"))
    for post in crowded.posts:
        client.get(f"/go/{post.pk}/", headers=BROWSER, REMOTE_ADDR="192.0.2.1")
    for visitor in (2, 3):
        client.get(f"/go/{loved.posts[0].pk}/", headers=BROWSER, REMOTE_ADDR=f"192.0.2.{visitor}")
    assert [blog["name"] for blog in api.everything("blogs/?sort=popular")] == ["Loved", "Crowded"]
    assert {post.clicks for post in crowded.posts} == {1}
