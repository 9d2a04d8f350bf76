from itertools import product
from urllib.parse import quote

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from aggregator.models import Post
from aggregator.queries.search import filtering, first_matches
from aggregator.rules.terms.queries import read_search
from tests.support.sites import ago, item

TEXTS = {
    "lanka": "ශ්\u200dරී ලංකාව ලස්සන රටක්",
    "lankan": "ලංකාවේ කාලය",
    "tamil": "தமிழ் கவிதை எழுதினேன்",
    "tamils": "தமிழர் கவிதைகள்",
    "chinese": "我们去了北京大学",
    "japanese": "京都でラーメンを食べた",
    "accents": "Crème brûlée at the CAFÉ in Łódź",
    "phrase": "The night train was <b>late</b>, and Colombo's lights were off",
    "scattered": "A train, at night",
    "long": "the cat " * 9000 + "the very end",
}


@pytest.fixture
def library(member):
    items = [item(title, text=text, date=ago(hours=n + 1)) for n, (title, text) in enumerate(TEXTS.items())]
    return member(name="Hill Country Notes").publish(*items, item("signed", author="Editorial desk", date=ago(days=2)))


@pytest.mark.parametrize("ids_from_index", [(1, 2), (400, 6000)])
@pytest.mark.parametrize("horizons", [(1, 3), (300, 3000)])
def test_search_finds_whole_words_and_phrases(library, api, monkeypatch, horizons, ids_from_index):
    monkeypatch.setattr(first_matches, "IDS_FROM_INDEX", ids_from_index)
    monkeypatch.setattr(first_matches, "FACTOR_FOR_UNORDERED_INDEX", 1)
    monkeypatch.setattr(filtering, "HORIZONS", horizons)
    expected = {
        "ලංකාව": ["lanka", "lankan"],
        '"ලංකාව"': ["lanka"],
        "ශ්\u200dරී": ["lanka"],
        "ශ්රී": ["lanka"],
        "කා": [],
        "கவிதை": ["tamil", "tamils"],
        "தமிழ்": ["tamil"],
        "北京": ["chinese"],
        "京北": [],
        "京": ["chinese", "japanese"],
        "ラーメン": ["japanese"],
        "creme BRULEE café lodz": ["accents"],
        "night train": ["phrase", "scattered"],
        '"night train"': ["phrase"],
        "“train was late”": ["phrase"],
        '"night train': ["phrase", "scattered"],
        "colombo’s": ["phrase"],
        '"the very end"': ["long"],
        "trai": [],
        "editorial": ["signed"],
        '"signed editorial"': [],
        "hill country scattered": ["scattered"],
        "%": [],
        "night OR tamil": ["tamil", "tamils", "phrase", "scattered"],
    }
    assert {query: api.titles(f"limit=1&q={quote(query)}") for query in expected} == expected


@given(st.text("\"'*()&|!:<->^%_\\\0 ab́ර北{}", max_size=12) | st.text(max_size=12))
def test_nothing_that_a_user_types_is_syntax(library, api, query):
    assert isinstance(api.get(f"posts/?q={quote(query, errors='ignore')}")["results"], list)


def test_a_query_past_the_limit_is_refused(api):
    assert "300 characters" in api.get("posts/?q=" + "a" * 301, 400)["detail"]


@pytest.mark.production
def test_words_are_found_by_the_index_however_the_planner_weighs_it(blog):
    blog.publish(item("Tea"))
    scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'aggregator_searchtext'"
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE aggregator_searchtext")  # The planner would rather read one row whole.
        before = cursor.execute(scans).fetchone()
        assert [post.title for post in Post.objects.filter(filtering.by_index(read_search("tea")))] == ["Tea"]
        assert cursor.execute(scans).fetchone() == before


@pytest.mark.production
def test_a_word_of_some_hundred_posts_is_found_without_reading_their_texts(blog, api, monkeypatch):
    blog.publish(*(item(f"Tea {age}", date=ago(days=age)) for age in range(1, 7)))
    monkeypatch.setattr(first_matches, "IDS_FROM_INDEX", (3, 60))  # This is a hundredth of the real size.
    monkeypatch.setattr(first_matches._Finder, "_by_looking", lambda finder: pytest.fail("The texts were read."))
    assert [post["title"] for post in api.get("posts/?q=tea&limit=1")["results"]] == ["Tea 1"]


def test_asking_among_recent_arrivals_first_changes_no_result(member, api, monkeypatch):
    for blog, ages in ((member(), range(1, 40, 3)), (member(), [2, 30, 50, 60]), (member(), range(3, 50, 4))):
        blog.publish(*(item(f"{'Kite' if age % 2 else 'Tea'} {blog.id} {age}", date=ago(days=age)) for age in ages))
    monkeypatch.setattr(filtering, "HORIZONS", (3, 4))
    monkeypatch.setattr(first_matches, "FACTOR_FOR_UNORDERED_INDEX", 1)
    queries = ["q=kite&limit=1", "q=tea&limit=2", "q=kite&limit=3&sort=oldest", "q=kite&sort=relevance"]
    expected = [api.titles(query) for query in queries]
    assert [len(titles) for titles in expected] == [19, 10, 19, 19]
    for recent, ids_from_index in product((5, 16, 27), [(1, 1), (4, 9), (16, 17)]):
        monkeypatch.setattr(first_matches, "IDS_FROM_INDEX", ids_from_index)
        monkeypatch.setattr(filtering, "RECENT_POSTS", recent)
        assert [api.titles(query) for query in queries] == expected
