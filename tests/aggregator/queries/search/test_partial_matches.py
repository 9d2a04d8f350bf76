from urllib.parse import quote

import pytest

from aggregator.queries.listings import counts
from aggregator.queries.search import ranking
from tests.support.sites import ago, item

EVERYDAY = {f"day{number}": f"How do I make it through day {number}? I do not know how." for number in range(25)}
QUESTION = "q=" + quote("how do I make pizza dough")


@pytest.fixture
def kitchen(writes):
    writes(**EVERYDAY)
    return writes(
        passing="How do I make time? I thought of pizza as I walked, and of dough. " + "And so on. " * 50,
        Pizza_dough="Mix the flour and the water, and let the dough rest. The pizza will thank you.",
        Toppings="Put little on a pizza.",
        Soup="Boil the lentils.",
    )


def test_posts_with_every_word_come_first_and_those_with_the_telling_ones_follow(kitchen, api):
    posts = api.everything(f"posts/?{QUESTION}&sort=relevance&limit=1")
    assert [(post["title"], post["is_partial_match"]) for post in posts] == [("passing", False), ("Pizza_dough", True)]


def test_a_question_finds_its_answer_though_no_post_has_some_of_its_words(kitchen, api):
    assert api.titles("q=why+knead+pizza+dough&sort=relevance")[0] == "Pizza_dough"


def test_everyday_words_alone_make_no_partial_match(kitchen, api):
    assert api.titles("q=how+do+I+zorble&sort=relevance") == []


def test_an_exclusion_and_the_other_filters_still_hold(kitchen, api):
    assert api.titles(f"{QUESTION}+-flour&sort=relevance") == ["passing"]
    assert api.titles(f"{QUESTION}&sort=relevance&exclude_blog={kitchen.id}") == []


def test_graphql_has_them_too(kitchen, api):
    answer = api.graphql(
        '{ posts(q: "how do I make pizza dough", sort: RELEVANCE) { count edges { node { isPartialMatch } } } }'
    )
    flags = [edge["node"]["isPartialMatch"] for edge in answer["posts"]["edges"]]
    assert (answer["posts"]["count"], flags) == (2, [False, True])


def test_other_orders_feeds_and_saved_lists_stay_strict(kitchen, api, reader):
    saved = reader.post("lists/", {"name": "Dough", "filter": {"q": "how do I make pizza dough", "sort": "relevance"}})
    assert api.titles(QUESTION) == ["passing"]
    assert reader.titles(f"list={saved['id']}") == ["passing"]
    assert reader.titles(f"list={saved['id']}&q=walked+flour") == ["passing"]
    assert reader.titles(f"list={saved['id']}&q=zorble") == []
    for feed in (f"posts.atom?{QUESTION}&sort=relevance", saved["feed_url"]):
        assert api.call("GET", feed).text.count("<entry") == 1


def test_no_partial_match_goes_before_a_whole_one_that_was_not_ranked(kitchen, api, writes, monkeypatch):
    writes(again="How do I make pizza? With dough.", more="How do I make dough for a pizza?")
    monkeypatch.setattr(ranking, "MAX_NEWEST_MATCHES", 1)
    monkeypatch.setattr(ranking, "MAX_TYPED_MATCHES", 0)
    assert sorted(api.titles(f"{QUESTION}&sort=relevance")) == ["again", "more", "passing"]


def test_an_article_that_two_blogs_carry_is_one_partial_match(kitchen, member, api):
    shared = item("Sourdough", "https://bread.example/1", text="Feed the starter.", date=ago(days=1))
    member().publish(shared)
    member().publish(shared)
    assert api.titles("q=sourdough+starter+zorble&sort=relevance") == ["Sourdough"]


def test_a_name_is_not_outranked_by_what_another_language_takes_it_for(member, api, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_NEWEST_MATCHES", 2)
    text = "A ház nagyon szép, és a kert is gyönyörű, mert minden nap dolgozunk benne. A kert a miénk."
    member().publish(
        *(item(f"A kert {number}", text=f"{text} {number}", date=ago(days=number)) for number in (1, 2, 3))
    )
    member().publish(item("My week", text="It was a quiet week at home.", author="Anna Kertben", date=ago(days=9)))
    assert api.titles("q=Kertben&sort=relevance")[:2] == ["My week", "A kert 1"]


@pytest.mark.parametrize(
    ("query", "most", "expected"),
    [
        ("", 1000, (29, True)),
        ("after=2000-01-01", 10, (10, False)),
        ("q=day", 1000, (25, True)),
        ("q=day", 10, (10, False)),
        ("q=-day", 1000, (4, True)),
        ("q=%22pizza+will%22+OR+lentils", 1000, (2, True)),
        (f"{QUESTION}&sort=relevance", 1000, (2, True)),
        ("sort=popular&ranked_only=true", 1000, (0, True)),
        ("q=zorble", 1000, (0, True)),
    ],
)
def test_a_listing_is_counted_exactly_or_else_at_least(kitchen, api, monkeypatch, query, most, expected):
    monkeypatch.setattr(counts, "MAX_COUNTED_POSTS", most)
    page = api.get(f"posts/?{query}&limit=1&include=count,content")
    assert (page["count"], page["count_is_exact"]) == expected


def test_a_count_leaves_out_what_is_hidden_and_is_the_same_on_later_pages(kitchen, api, staff):
    staff.expect(200, "PATCH", f"posts/{kitchen.post('Toppings').pk}/", {"hidden": True})
    first = api.get("posts/?q=pizza&limit=1&include=count")
    assert [first["count"], api.get(first["next"])["count"]] == [2, 2]
