from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.queries.search import filtering, ranking
from aggregator.rules.terms.queries import read_search
from aggregator.rules.terms.snippets import SNIPPET_CHARACTERS, snippet
from tests.support.sites import ago, item

FILLER = "The road went on past the shops and the school, and then down to the river. " * 40


@pytest.fixture
def teas(blog):
    return blog.publish(
        item("A walk", text=f"{FILLER} We stopped for <b>tea</b> &amp; buns. {FILLER}", date=ago(days=1)),
        item("A tasting", text="Green tea, black tea and white teas.", date=ago(days=2)),
        item("Tea, and much else besides", text=FILLER, date=ago(days=3)),
        item("Teas", text=FILLER, date=ago(days=4)),
        item("Coffee", date=ago(days=5)),
    )


def test_titles_come_first_and_then_the_posts_that_say_it_most(teas, api):
    assert api.titles("q=tea&sort=relevance&limit=3") == ["Teas", "Tea, and much else besides", "A tasting", "A walk"]


@pytest.mark.parametrize("horizon", [1, 300])
def test_an_old_title_is_ranked_however_many_newer_posts_match_and_the_rest_follow(teas, api, monkeypatch, horizon):
    monkeypatch.setattr(ranking, "MAX_NEWEST_MATCHES", 1)
    monkeypatch.setattr(ranking, "MAX_TYPED_MATCHES", 0)
    monkeypatch.setattr(ranking, "MAX_IDS_FROM_INDEX", 2)
    monkeypatch.setattr(filtering, "HORIZONS", (horizon, 3000))
    assert api.titles("q=tea&sort=relevance&limit=1") == ["Teas", "Tea, and much else besides", "A walk", "A tasting"]


def test_relevance_needs_a_search(api, reader):
    assert api.get("posts/?sort=relevance", 400)["parameter"] == "sort"
    assert reader.post("lists/", {"name": "Best", "filter": {"sort": "relevance"}}, 400)["parameter"] == "sort"


def test_a_snippet_shows_the_match_in_plain_text_in_both_apis(teas, api):
    def marked(text, places):
        return [text[place["start"] : place["end"]] for place in places]

    posts = api.get("posts/?q=tea")["results"]
    assert [marked(post["snippet"], post["snippet_matches"]) for post in posts] == [
        ["tea"],
        ["tea", "tea", "teas"],
        ["Tea"],
        ["Teas"],
    ]
    assert posts[0]["snippet"].startswith("…")
    assert posts[0]["snippet"].endswith("…")
    assert "for tea & buns" in posts[0]["snippet"]
    answer = api.graphql('{ posts(q: "tea") { edges { node { snippet snippetMatches { start end } } } } }')
    in_graphql = [list(edge["node"].values()) for edge in answer["posts"]["edges"]]
    assert in_graphql == [[post["snippet"], post["snippet_matches"]] for post in posts]
    assert "snippet" not in api.get("posts/")["results"][0]
    assert api.get(f"posts/?q={quote('-tea')}")["results"][0]["snippet_matches"] == []


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("ශ්රී ලංකාව", "😀 අපි ශ්\u200dරී ලංකාවේ ජීවත් වෙමු", ["ශ්\u200dරී", "ලංකාවේ"]),
        ("北京", "我们去了北京大学", ["北京"]),
        ("c++", "Not C or C#, but C++.", ["C++"]),
        ('"night train" night', "The Night  train", ["Night  train"]),
        ("cafe bru*", "A CAFÉ, and crème brûlée", ["CAFÉ", "brûlée"]),
        ("kite wind", f"A kite. {FILLER} Kites need wind.", ["Kites", "wind"]),
        ("cat", "Category. " * 2000 + "Cats.", ["Cats"]),
        ("كتاب", "اشترينا والكتاب", ["والكتاب"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_a_snippet_marks(query, text, marked):
    found = snippet(read_search(query), text, [""], "")
    assert [found.text[match.start : match.end] for match in found.matches] == marked


@given(st.integers(0, 3000), st.sampled_from(["word ", "北", "é́ "]))
def test_a_match_is_shown_wherever_it_lies(before, padding):
    found = snippet(read_search("kite"), f"{(padding * before)[:before]} kite {padding * 300}", [""], "en")
    assert [found.text[match.start : match.end] for match in found.matches] == ["kite"]
    assert len(found.text) < 2 * SNIPPET_CHARACTERS


def test_a_post_that_is_found_by_its_blogs_name_shows_the_start_of_its_text(member, api):
    member(name="Hill Notes").publish(item("Tea", text="We picked all day."))
    assert [post["snippet"] for post in api.get("posts/?q=hill")["results"]] == ["We picked all day."]
