import json
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from django.db.models import Q

from aggregator.core.parameters import parameter, text
from aggregator.queries.listings import at_random
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.posts import list_posts
from aggregator.store.blogs.editing import edit
from aggregator.store.posts.clicks import count_click
from tests.support.sites import ago, item


@pytest.fixture
def blogs(member):
    first = member(name="First").publish(
        item("April", date="2024-04-01T00:00", author="Ann Perera", tags=["tea"]),
        item("March", date="2024-03-01T00:00", author="Ann Perera, Bob", tags=["tea"]),
        item("About", tags=["tea"]),
    )
    second = member(name="Second").publish(
        item("Noon", date="2024-03-15T12:00", author="Zoë"), item("February", date="2024-02-29T23:59", author="Ann")
    )
    return first, second


def test_filters_in_rest_saved_lists_and_feeds(blogs, api, reader):
    cases = [
        ({"after": "2024-03-01", "before": "2024-04-01"}, ["Noon", "March"]),
        ({"after": "2024-03-15T12:00:00Z"}, ["April"]),
        ({"after": "2024-03-15T17:29+05:30"}, ["April", "Noon"]),
        ({"before": "2024-03-01"}, ["February"]),
        ({"author": "ann perera"}, ["April", "March"]),
        ({"author": "Bob,zoe"}, ["Noon", "March"]),
        ({"exclude_blog": blogs[0].id}, ["Noon", "February"]),
        ({"url": "http://www.blog.example/noon/?utm_source=x#top"}, ["Noon"]),
        ({"sort": "oldest"}, ["February", "March", "Noon", "April", "About"]),
        ({"sort": "oldest", "tag": "tea"}, ["March", "April", "About"]),
    ]
    for asked, titles in cases:
        query = "&".join(f"{name}={quote(str(value), safe='+')}" for name, value in asked.items())
        saved = reader.post("lists/", {"name": "Mine", "filter": asked})
        feeds = [f"posts.json?{query}", saved["feed_url"].replace(".atom", ".json")]
        assert api.titles(f"limit=1&{query}") == titles, asked
        assert reader.titles(f"list={saved['id']}") == titles, asked
        for feed in feeds:
            assert [entry["title"] for entry in json.loads(api.call("GET", feed).content)["items"]] == titles, feed


@pytest.mark.parametrize(
    ("lookup", "value", "titles"),
    [
        ("title", "March", ["March"]),
        ("title__iexact", "MARCH", ["March"]),
        ("title__icontains", "AR", ["March", "February"]),
        ("listed_at__gte", "2024-03-15T12:00:00+00:00", ["April", "Noon"]),
        ("listed_at__month", "2", ["February"]),
        ("blog__name__startswith", "Sec", ["Noon", "February"]),
    ],
)
def test_a_new_filter_is_one_line_with_any_lookup(blogs, lookup, value, titles):
    @dataclass(frozen=True)
    class WithNewFilter(PostFilter):
        new: str = parameter(text(), "A new filter", default="", where=lambda given: Q((lookup, given)))

    page = list_posts(WithNewFilter.parse({"new": value}), None, 20, None, content=False)
    assert [post.title for post in page.items] == titles


def test_graphql_keeps_after_and_before_for_its_cursors(blogs, api):
    query = (
        '{ posts(listedAfter: "2024-03-01", listedBefore: "2024-04-01", sort: OLDEST) { edges { node { title } } } }'
    )
    assert [edge["node"]["title"] for edge in api.graphql(query)["posts"]["edges"]] == ["March", "Noon"]


def test_oldest_pages_back_from_the_undated_posts(blogs, api):
    page = api.get(api.get("posts/?sort=oldest&limit=4")["next"].replace("limit=4", "limit=1"))
    titles = []
    while page["previous"]:
        page = api.get(page["previous"])
        titles += [post["title"] for post in page["results"]]
    assert titles == ["April", "Noon", "March", "February"]


@pytest.mark.parametrize("query", ["after=March", "before=2024-13-01", "after=0001-01-01T00:00%2B05:00", "url=a+b"])
def test_a_bad_value_is_refused_by_name(api, query):
    assert api.get(f"posts/?{query}", 400)["parameter"] == query.partition("=")[0]


@pytest.mark.parametrize("rounds", [[(0, 2), (0, 4)], at_random.ROUNDS])
def test_a_random_post_is_any_public_one_within_the_filter(blogs, api, monkeypatch, rounds):
    monkeypatch.setattr(at_random, "ROUNDS", rounds)
    at_random.random.seed(1)
    assert set(Counter(api.get("posts/random/?tag=tea")["title"] for _ in range(25))) == {"April", "March", "About"}
    assert api.graphql('{ randomPost(author: ["zoe"]) { title } }') == {"randomPost": {"title": "Noon"}}
    edit(blogs[0].id, status="hidden")
    api.get("posts/random/?tag=tea", 404)
    assert api.graphql('{ randomPost(tag: ["tea"]) { title } }') == {"randomPost": None}


def test_blogs_by_newest_member_and_by_last_post(blogs, member, api):
    member(name="Empty").publish()
    assert [blog["name"] for blog in api.everything("blogs/?limit=1&sort=newest")] == ["Empty", "Second", "First"]
    assert [blog["name"] for blog in api.everything("blogs/?limit=1&sort=last_post")] == ["First", "Second", "Empty"]


def test_a_time_series_for_one_blog(member, api):
    one, other = (member().publish(*(item(f"{n} {k}", date=ago(days=2)) for k in range(n))) for n in (1, 2))
    for post in (*one.posts, *other.posts):
        count_click(post, "a visitor", "Firefox")

    def totals():
        answers = (api.get(f"stats/timeseries/?blog={other.id}&metric={metric}") for metric in ("posts", "clicks"))
        return [sum(point["value"] for point in answer["series"][0]["points"]) for answer in answers]

    assert totals() == [2, 2]
    edit(other.id, status="hidden")
    assert totals() == [0, 0]
    assert api.get(f"stats/timeseries/?blog={one.id}&metric=polls", 400)["parameter"] == "blog"


def test_a_name_with_a_comma_is_one_name_where_the_site_has_it(member, api):
    tagged = [item("Both", tags=["Kingston, Ontario"]), item("Town", tags=["Kingston"]), item("Wet", tags=["rain"])]
    member(groups=["Hills, North"]).publish(*tagged)
    assert api.titles("tag=Kingston, Ontario") == ["Both"]
    assert api.titles("tag=kingston ontario") == ["Both"]
    assert sorted(api.titles("tag=Kingston, Ontario,rain&limit=1")) == ["Both", "Wet"]
    assert sorted(api.titles("tag=Kingston, rain")) == ["Town", "Wet"]
    assert sorted(api.titles("tag=Kingston,rain")) == ["Town", "Wet"]
    assert len(api.titles("group=Hills, North")) == 3
    assert len(api.titles("group=Coast, hills north")) == 3
