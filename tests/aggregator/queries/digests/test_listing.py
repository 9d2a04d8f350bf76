"""Tests which digests there are, what is in them, and how they are paged."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from aggregator.models import Post
from tests.support.digests import digests, march, titles_in
from tests.support.sites import item
from tests.support.stories import story_of

PAGE = """query($first: Int, $after: String, $last: Int, $before: String) {
  digests(every: DAY, first: $first, after: $after, last: $last, before: $before) {
    edges { node { date items { post { title contentHtml blog { name postCount } } also { id } } } }
    pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
  }
}"""


@pytest.fixture
def days(blog):
    blog.publish(*(march(f"Day {day}", day, tags=["odd"] * (day % 2)) for day in (3, 4, 5, 10, 11)))


def days_of(page):
    return [int(digest["date"][-2:]) for digest in page["results"]]


def test_each_finished_period_with_posts_has_a_digest_and_weeks_start_on_monday(api, blog):
    blog.publish(march("Sunday", 3, "23:59"), march("Monday", 4, "00:00"), march("Later", 20), item("Undated"))
    blog.publish(item("Just now"))
    assert digests(api) == {"2024-03-18": ["Later"], "2024-03-04": ["Monday"], "2024-02-26": ["Sunday"]}
    assert list(digests(api, "every=day")) == ["2024-03-20", "2024-03-04", "2024-03-03"]


def test_days_are_the_sites_even_when_its_clocks_change(api, blog, move_to_zone):
    move_to_zone("America/New_York")
    blog.publish(march("Late", 11, "03:30"))
    (digest,) = api.get("digest/?every=day")["results"]
    assert digest["title"] == "Best of 10 March 2024"
    assert (digest["starts_at"], digest["ends_at"]) == ("2024-03-10T05:00:00Z", "2024-03-11T04:00:00Z")


def test_a_post_that_is_found_after_midnight_is_in_the_next_days_digest(api, blog, monkeypatch):
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    old = march("Old", 4)
    blog.publish(old)
    monkeypatch.setattr(timezone, "now", lambda: midnight + timedelta(minutes=20))
    assert list(digests(api, "every=day")) == ["2024-03-04"]
    blog.publish(item("Late", date=midnight - timedelta(minutes=10)), old)
    monkeypatch.setattr(timezone, "now", lambda: midnight + timedelta(days=1))
    assert digests(api, "every=day") == {str(midnight.date()): ["Late"], "2024-03-04": ["Old"]}


def test_clicks_mentions_stories_and_a_blogs_silence_all_count(api, member):
    member().publish(march("Busy", 9), march("Yesterday's", 3))
    member().publish(march("Quiet", 5), item("Long ago", date="2023-01-01T00:00:00"))
    for title in ("Clicked", "Mentioned", "Event", "Reply"):
        member().publish(march(title, 6))
    Post.objects.filter(title="Clicked").update(clicks=1)
    Post.objects.filter(title="Mentioned").update(mentions=5)
    story_of(Post.objects.get(title="Event"), Post.objects.get(title="Reply"))
    assert digests(api)["2024-03-04"] == ["Mentioned", ["Event", "Reply"], "Clicked", "Quiet", "Busy"]


def test_a_flood_does_not_push_other_blogs_out_of_the_candidates(api, member, monkeypatch):
    monkeypatch.setattr("aggregator.queries.digests.candidates.MAX_CANDIDATES", 3)
    member().publish(march("Quiet", 4))
    member().publish(*(march(f"Flood {number}", 5) for number in range(6)))
    assert digests(api)["2024-03-04"][0] == "Quiet"


def test_pages_lead_both_ways_and_a_date_names_one_digest(api, days):
    middle = api.get(api.get("digest/?every=day&limit=2")["next"])
    assert (days_of(middle), middle["earlier"], middle["later"]) == ([5, 4], "2024-03-03", "2024-03-10")
    assert days_of(api.get(middle["previous"])) == [11, 10]
    assert api.get(middle["previous"])["previous"] is None
    assert api.get(middle["next"])["next"] is None
    week = api.get("digest/?on=2024-03-07")
    assert (days_of(week), week["earlier"], week["later"], week["next"]) == ([4], "2024-02-26", "2024-03-11", None)
    assert days_of(api.get("digest/?every=day&on=2024-03-07")) == []
    assert days_of(api.get("digest/?every=day")) == [11, 10, 5, 4, 3]


@pytest.mark.parametrize(
    "expected",
    [
        {"tag=odd": [11, 5, 3], "q=odd": [11, 5, 3], "tag=none": [], "sort=popular&ranked_only=true": []},
        {"after=2024-03-04&before=2024-03-10": [5, 4], "window=month": [], "sort=oldest&limit=1": [11]},
        {"on=0001-01-01": [], "on=9999-12-31": [], "after=0001-01-01&before=9999-12-31&limit=1": [11]},
        {"cursor=before-9999-12-31&limit=1": [11], "cursor=after-0001-01-01&limit=1": [3], "before=0001-01-01": []},
    ],
)
def test_filters_choose_posts_and_times_choose_periods(api, days, expected):
    assert {query: days_of(api.get(f"digest/?every=day&{query}")) for query in expected} == expected


def test_wrong_input_is_refused_by_name(api):
    queries = ["every=month", "on=March", "cursor=2024-03-04", "on=2024-03-04&cursor=before-2024-03-04"]
    queries += ["following=true", "list=1"]
    refused = [api.get(f"digest/?{query}", 400)["parameter"] for query in queries]
    assert refused == ["every", "on", "cursor", "on", "following", "list"]


def test_graphql_pages_through_the_same_digests(api, days):
    def page(**arguments):
        found = api.graphql(PAGE, **arguments)["digests"]
        return [edge["node"]["items"][0]["post"]["title"] for edge in found["edges"]], found["pageInfo"]

    titles, info = page(first=2)
    assert (titles, info["hasNextPage"], info["hasPreviousPage"]) == (["Day 11", "Day 10"], True, False)
    assert page(first=1, after=info["endCursor"])[0] == ["Day 5"]
    titles, info = page(last=2)
    assert (titles, info["hasNextPage"], info["hasPreviousPage"]) == (["Day 4", "Day 3"], False, True)
    assert page(last=1, before=info["startCursor"])[0] == ["Day 5"]


def test_a_mute_hides_posts_from_its_reader_alone_and_follows_and_lists_are_their_own(api, reader, member):
    loud = member().publish(march("Loud", 4, tags=["rain"]))
    calm = member().publish(march("Calm", 5))
    reader.expect(204, "PUT", f"me/muted/{loud.id}/")
    assert digests(reader) == {"2024-03-04": ["Calm"]}
    assert digests(api) == {"2024-03-04": ["Calm", "Loud"]}
    reader.expect(204, "DELETE", f"me/muted/{loud.id}/")

    reader.expect(204, "PUT", f"me/following/{calm.id}/")
    assert digests(reader, "following=true") == {"2024-03-04": ["Calm"]}
    assert digests(type(api)(api.post("readers/")["token"]), "following=true") == {}
    saved = reader.post("lists/", {"name": "Wet", "filter": {"tag": "rain", "sort": "popular"}})
    assert titles_in(reader.get(f"digest/?list={saved['id']}")["results"][0]) == ["Loud"]
    assert api.get(f"digest/?list={saved['id']}", 400)["parameter"] == "list"


def test_a_saved_list_narrows_a_digest_as_it_does_a_listing(reader, blog):
    post = blog.publish(march("Loud", 4)).post("Loud")
    reader.expect(204, "PUT", f"me/muted/{blog.id}/")
    saved = reader.post("lists/", {"name": "One", "filter": {"url": post.url, "sort": "popular"}})
    assert digests(reader, f"list={saved['id']}") == {"2024-03-04": ["Loud"]}
    assert digests(reader, f"list={saved['id']}&ranked_only=true") == {}
