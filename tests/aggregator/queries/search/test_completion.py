from urllib.parse import quote

import pytest

from aggregator.queries.stats import browsing
from aggregator.store.blogs import editing
from tests.support.sites import item


def offered(api, query, kind):
    return api.get(f"suggestions/?q={quote(query)}")[kind]


def test_the_last_word_is_completed_as_the_site_writes_it_and_the_commonest_come_first(writes, api):
    many = {f"p{number}": "The train is late." for number in range(12)}
    writes(**many, one="Travel by tram, or travel light.", two="Travel in ශ්\u200dරී ලංකාව with crème and C++.")
    expected = {
        "tra": ["train", "travel", "tram"],
        "By Night TRAV": ["by night travel"],
        "by tra": ["by tram", "by train", "by travel"],
        "ශ්ර": ["ශ්\u200dරී"],
        "cre": ["crème"],
        "cp": ["c++"],
        '"by tram"': [],
        "zz": [],
        "%": [],
        "": [],
    }
    assert {query: offered(api, query, "words") for query in expected} == expected


@pytest.mark.parametrize(("much_used", "by_later_word"), [(300, ["Hill country"]), (1, [])])
def test_tags_are_found_by_their_beginnings_and_much_used_ones_by_any_word(
    blog, api, monkeypatch, much_used, by_later_word
):
    monkeypatch.setattr(browsing, "MUCH_USED_TAGS", much_used)
    blog.publish(item("a", tags=["Hiking", "Hill country"]), item("b", tags=["Hiking", "Chill"]))
    names = {query: [tag["name"] for tag in offered(api, query, "tags")] for query in ("HI", "hill c", "cou")}
    assert names == {"HI": ["Hiking", "Hill country"], "hill c": ["Hill country"], "cou": by_later_word}


def test_blogs_with_the_words_in_their_names_come_first(member, api):
    about = member(name="Ann").publish(item("a"), item("b"), item("c"))
    editing.edit(about.id, description="Cooking in Colombo")
    member(name="Old Colombo").publish(item("d"), item("e"))
    member(name="Colombo Kitchen").publish(item("f"))
    assert [blog["name"] for blog in offered(api, "colom", "blogs")] == ["Colombo Kitchen", "Old Colombo", "Ann"]


@pytest.mark.parametrize("how", ["hidden", "muted"])
def test_a_hidden_or_muted_blog_offers_neither_itself_nor_its_tags(member, reader, how):
    blog = member(name="Kites").publish(item("a", tags=["Kiting"]))
    assert [len(offered(reader, "kit", kind)) for kind in ("blogs", "tags")] == [1, 1]
    if how == "hidden":
        editing.edit(blog.id, status="hidden")
    else:
        reader.expect(204, "PUT", f"me/muted/{blog.id}/")
    assert [len(offered(reader, "kit", kind)) for kind in ("blogs", "tags")] == [0, 0]


def test_the_words_before_the_last_but_one_also_say_what_follows(writes, api):
    others = {f"p{number}": "We wrote on radio." for number in range(3)}
    writes(**others, one="Ruby on Rails.")
    assert offered(api, "ruby on ra", "words") == ["ruby on rails", "ruby on radio"]


def test_graphql_offers_the_same(member, api, catch_up):
    member(name="Kites").publish(item("Kitchen", tags=["Kiting"]))
    catch_up()
    fields = "words tags { name postCount } blogs { name postCount }"
    answer = api.graphql(f'{{ suggestions(q: "kit", limit: 2) {{ {fields} }} }}')
    assert answer["suggestions"] == {
        "words": ["kitchen", "kites"],
        "tags": [{"name": "Kiting", "postCount": 1}],
        "blogs": [{"name": "Kites", "postCount": 1}],
    }
