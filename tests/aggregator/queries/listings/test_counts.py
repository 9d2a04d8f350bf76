import pytest

from aggregator.models import Blog, Post
from aggregator.queries.listings import counts, stored_counts
from aggregator.store.posts import completing
from tests.support.sites import ago, item


@pytest.fixture
def members(member, reader, travel):
    """Makes four blogs, of which the first two share an article. The reader follows three, and has muted the first."""
    shared = item("Shared", "https://origin.example/shared", tags=["travel", "Rain"], date=ago(days=9))
    blogs = [member(name=f"Blog {n}") for n in range(4)]
    for n, blog in enumerate(blogs):
        own = [item(f"Post {n} {tag}", tags=[tag, "all"], date=ago(days=1)) for tag in ("travel", "Rain", "sun")]
        blog.publish(*own, *[shared] * (n < 2))
        completing.correct_language(blog.post(f"Post {n} Rain").pk, "ta")
    assert Post.objects.filter(copy_of__isnull=False).count() == 1
    for blog in blogs[:3]:
        reader.expect(204, "PUT", f"me/following/{blog.id}/")
    reader.expect(204, "PUT", f"me/muted/{blogs[0].id}/")
    return [blog.id for blog in blogs]


def counted(api, path):
    page = api.get(f"{path}&limit=1&include=count")
    return page["count"], page["count_is_exact"]


def test_the_totals_count_common_listings_exactly_past_the_limit(members, api, reader, monkeypatch):
    monkeypatch.setattr(counts, "MAX_COUNTED_POSTS", 1)
    first, second, third, last = members
    common = ["", "sort=popular", "language=ta", "category=travel", "tag=RAIN", "tag=rain&language=ta,en"]
    common += [f"blog={first}", f"blog={second}", f"blog={first},{second}", f"blog={second},{third}&tag=rain"]
    asked = [(caller, query) for caller in (api, reader) for query in common]
    asked += [(reader, "following=true"), (reader, f"following=true&blog={second},{last}")]
    for is_withdrawing in (False, True):
        Blog.objects.filter(pk=last).update(is_withdrawing=is_withdrawing)
        for caller, query in asked:
            assert counted(caller, f"posts/?{query}") == (len(caller.titles(query)), True), query


def test_a_listing_that_the_totals_do_not_know_is_counted_up_to_the_limit(members, api, monkeypatch):
    monkeypatch.setattr(counts, "MAX_COUNTED_POSTS", 2)
    for query in ("tag=rain,all", "tag=all&category=travel", "window=week"):
        assert counted(api, f"posts/?{query}") == (2, False), query
    monkeypatch.setattr(stored_counts, "MAX_CHECKED_COPIES", 0)
    assert counted(api, "posts/?") == (2, False)


def test_blogs_are_counted_as_they_are_listed_in_both_apis(members, api, reader, monkeypatch):
    assert "count" not in api.get("blogs/")
    assert counted(api, "blogs/?") == (4, True)
    assert counted(reader, "blogs/?") == (3, True)
    assert counted(api, "blogs/?q=zorble") == (0, True)
    Blog.objects.filter(pk__in=members[:2]).update(clicks=1, visits=1)
    assert counted(api, "blogs/?sort=popular&ranked_only=true") == (2, True)
    assert api.get(api.get("blogs/?limit=3&include=count")["next"])["count"] == 4
    query = "{ blogs(first: 1) { count countIsExact } posts(first: 1) { count } }"
    assert api.graphql(query) == {"blogs": {"count": 4, "countIsExact": True}, "posts": {"count": 13}}
    monkeypatch.setattr(counts, "MAX_COUNTED_BLOGS", 3)
    assert counted(api, "blogs/?") == (3, False)
