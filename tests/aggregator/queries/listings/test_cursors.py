"""Clients keep cursors across upgrades, so the cursors here are written out as a released version gave them."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from aggregator.models import Blog, Post
from aggregator.queries.listings import front_page
from aggregator.queries.listings.cursors import Cursor
from tests.support.blogs import bare_blogs

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)

AFTER_POST_2_OF_ONE_BLOG = "WyJsYXRlc3QiLDIsMTcwOTI4NzIwMDAwMDAwMCxmYWxzZSwwLDAsZmFsc2Vd"
AFTER_POST_1_ON_THE_FRONT_PAGE = "WyJsYXRlc3QiLDEsMCx0cnVlLDAsMCxmYWxzZSwxNzA5MjkwODAwMDAwMDAwLDEsNV0"
AFTER_POST_2_BEYOND_THE_FRONT_PAGE = (
    "WyJsYXRlc3QiLDIsMTcwOTI4NzIwMDAwMDAwMCxmYWxzZSwwLDAsZmFsc2UsMTcwOTI5MDgwMDAwMDAwMCwxLDVd"
)
BEFORE_THE_FRONT_PAGE = "WyJsYXRlc3QiLDEsMCx0cnVlLDAsMCx0cnVlLDE3MDkyOTA4MDAwMDAwMDAsMSw1XQ"
AFTER_THE_MOST_CLICKED_POST = "WyJwb3B1bGFyIiwzLDAsdHJ1ZSw0MDg4OTg3MzcwMjQ1OTc3OTA5LDE3MDkyOTQ0MDAsZmFsc2Vd"
AFTER_THE_FIRST_BLOG_BY_NAME = "WyJibG9nIG5hbWUiLDEsImFubiIsZmFsc2UsMCwwLGZhbHNlXQ"


def add_post(post_id, blog_id, hours_old, clicks=0):
    listed_at = NOON - timedelta(hours=hours_old)
    Post.objects.create(pk=post_id, blog_id=blog_id, listed_at=listed_at, updated_at=listed_at, clicks=clicks)


@pytest.fixture
def five_posts(db, monkeypatch):
    """Blog 1 has the newest posts, 1 to 4, and floods a front page of two places, so that shows posts 1 and 5."""
    monkeypatch.setattr(front_page, "PLACES", 2)
    monkeypatch.setattr(front_page, "MAX_PLACES_PER_BLOG", 1)
    monkeypatch.setattr(time, "time", NOON.timestamp)
    bare_blogs([Blog(pk=1, sort_name="ann"), Blog(pk=2, sort_name="bob")])
    for post_id, blog_id, clicks in [(1, 1, 0), (2, 1, 0), (3, 1, 9), (4, 1, 5), (5, 2, 0)]:
        add_post(post_id, blog_id, hours_old=post_id, clicks=clicks)


def ids(api, path):
    return [row["id"] for row in api.everything(path)]


@pytest.mark.parametrize(
    ("path", "cursor", "expected"),
    [
        ("posts/?blog=1", AFTER_POST_2_OF_ONE_BLOG, [3, 4]),
        ("posts/?limit=2", AFTER_POST_1_ON_THE_FRONT_PAGE, [5, 2, 3, 4]),
        ("posts/?limit=2", AFTER_POST_2_BEYOND_THE_FRONT_PAGE, [3, 4]),
        ("blogs/?sort=name", AFTER_THE_FIRST_BLOG_BY_NAME, [2]),
    ],
)
def test_a_released_cursor_goes_on_from_where_it_was(five_posts, api, path, cursor, expected):
    assert ids(api, f"{path}&cursor={cursor}") == expected


def test_a_released_cursor_finds_the_posts_that_have_come_since(five_posts, api):
    add_post(6, blog_id=2, hours_old=0)
    assert [post["id"] for post in api.get(f"posts/?cursor={BEFORE_THE_FRONT_PAGE}")["results"]] == [6]


def test_a_released_cursor_finds_its_stored_ranking(five_posts, api):
    api.get("posts/?sort=popular&blog=1")
    Post.objects.filter(pk=2).update(clicks=99)
    assert ids(api, f"posts/?sort=popular&blog=1&cursor={AFTER_THE_MOST_CLICKED_POST}") == [4, 1, 2]


def test_a_cursor_whose_ranking_is_not_stored_has_expired(five_posts, api):
    refusal = api.get(f"posts/?sort=popular&blog=1&cursor={AFTER_THE_MOST_CLICKED_POST}", 410)
    assert "no longer kept" in refusal["detail"]


@pytest.mark.parametrize(
    "text", [AFTER_POST_2_OF_ONE_BLOG, BEFORE_THE_FRONT_PAGE, AFTER_THE_MOST_CLICKED_POST, AFTER_THE_FIRST_BLOG_BY_NAME]
)
def test_a_cursor_is_written_as_a_released_version_can_read_it(text):
    assert str(Cursor.parse(text)) == text
