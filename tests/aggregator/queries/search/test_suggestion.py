from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.models import CountedPost, Word
from aggregator.rules.terms import slips
from aggregator.rules.terms.respelling import as_typed, choices, typed_words, whole
from aggregator.rules.terms.sounds import KEY_LETTERS, sound_key
from aggregator.rules.terms.vocabulary import KnownWord
from aggregator.store.blogs import editing
from aggregator.store.learning import vocabulary
from tests.support.sites import ago, item

TEXTS = {
    "servers": "We set up the servers with Ansible and Kubernetes, in C++ no less.",
    "baking": "Pizza dough needs time, and so does crème brûlée.",
    "island": "The railways of Sri Lanka are a photograph in themselves.",
    "sinhala": "ශ්\u200dරී ලංකාවේ සමාජ ජාල ගැන ලියන්න කලින් අපි ආප්ප කෑවා",
    "tamil": "நேற்று இரவு நான் ஒரு கவிதை எழுதினேன், பாடல்களை கேட்டேன்",
    "hindi": "हमने कल बाज़ार से एक नई किताब खरीदी",
    "russian": "Вчера мы долго гуляли, и Москва была прекрасна.",
}


def suggested(api, query, more=""):
    return api.get(f"posts/?q={quote(query)}&{more}")["suggestion"]


@pytest.mark.parametrize("sort", ["latest", "relevance"])
def test_what_is_suggested(writes, api, sort):
    writes(**TEXTS)
    expected = {
        "ansibel": "ansible",
        "piza dough": "pizza dough",
        "Dough PIZZZA": "dough pizza",
        "kuberntis": "kubernetes",
        "fotograf": "photograph",
        "srilanka": "sri lanka",
        "railwaysofsrilanka": "railways of sri lanka",
        "kuber netes": "kubernetes",
        "brulle": "brûlée",
        "සමාජජාල": "සමාජ ජාල",
        "සමජා": "සමාජ",
        "samaja jala": "සමාජ ජාල",
        "samajajala": "සමාජ ජාල",
        "shri lankawe": "ශ්\u200dරී ලංකාවේ",
        "kavithai": "கவிதை",
        "paadal": "பாடல்களை",
        "kitaab": "किताब",
        "moskva": "москва",
        '"piza dough" -ansibel tim*': '"pizza dough" -ansibel tim*',
        "C++ ansibel 2024": "c++ ansible 2024",
        "piza OR ansibel": "pizza OR ansible",
        "ansibel dough": "ansible dough",  # No post has both.
        "pizza": None,
        "railway": None,
        "pizza ansible": None,
        "xylophone": None,
        "北京": None,
    }
    assert {query: suggested(api, query, f"sort={sort}") for query in expected} == expected


def test_the_search_itself_stays_strict(writes, api):
    writes(**TEXTS)
    assert api.titles("q=ansibel") == []


def test_only_a_search_has_a_suggestion(api):
    assert "suggestion" not in api.get("posts/")


def test_graphql_suggests_the_same(writes, api):
    writes(**TEXTS)
    assert api.graphql('{ posts(q: "piza") { suggestion } }') == {"posts": {"suggestion": "pizza"}}


def test_the_other_words_choose_between_two_that_are_as_near(writes, api):
    writes(one="The cart stood by the road.", two="A cart and a horse.", three="The birthday card came late.")
    assert [suggested(api, query) for query in ("carx", "birthday carx")] == ["cart", "birthday card"]


def test_under_a_language_a_word_that_another_language_has_is_read_by_its_sound(writes, api):
    writes(english="We waited a month for the visa to come.", tamil="நாங்கள் விசா பெற ஒரு மாதம் காத்திருந்தோம்")
    assert [suggested(api, "visa", more) for more in ("", "language=ta")] == [None, "விசா"]


@pytest.mark.parametrize(("posts_with_neighbour", "gives_way"), [(100, False), (1000, True)])
def test_a_word_that_one_post_has_gives_way_only_to_a_far_commoner_one(posts_with_neighbour, gives_way):
    piece = whole(typed_words("teh"), 0)
    (neighbour,) = choices(piece, [KnownWord("the", "the", "ti", posts_with_neighbour)], 5000)
    assert (neighbour.cost < as_typed(piece, 1, False, 5000).cost) == gives_way


def test_a_word_that_the_vocabulary_has_not_yet_is_left_alone(writes, member, api):
    writes(site="Our site is new.")
    member().publish(item("Kite"))
    assert suggested(api, "kite") is None


def offers(api):
    return suggested(api, "zanzibra"), api.get("suggestions/?q=zanz")["words"]


OFFERED = ("zanzibar", ["zanzibar"])
NOT_OFFERED = (None, [])


@pytest.mark.parametrize("change", ["hide", "erase", "hide the blog", "edit", "filter"])
def test_a_word_goes_with_its_post_at_once_and_then_leaves_the_database(writes, api, staff, catch_up, change):
    blog = writes(trip="We sailed to Zanzibar.")
    assert offers(api) == OFFERED
    post = blog.post("trip")
    if change == "hide":
        staff.expect(200, "PATCH", f"posts/{post.pk}/", {"hidden": True})
    elif change == "erase":
        staff.expect(204, "DELETE", f"posts/{post.pk}/")
    elif change == "hide the blog":
        editing.edit(blog.id, status="hidden")
    elif change == "filter":
        editing.edit(blog.id, exclude="sailed")
    else:
        blog.publish(item("trip", text="We sailed to Mombasa.", date=post.published_at))
    assert offers(api) == NOT_OFFERED
    catch_up()
    assert not Word.objects.filter(word="zanzibar").exists()


def test_a_held_post_lends_no_word_until_it_is_released(member, api, catch_up):
    blog = member().publish(item("Before"))
    editing.edit(blog.id, status="held")
    blog.publish(item("Zanzibar"))
    catch_up()
    assert offers(api) == NOT_OFFERED
    editing.edit(blog.id, status="active")
    catch_up()
    assert offers(api) == OFFERED


@pytest.mark.parametrize("tried_first", [1, 20])
def test_a_word_stays_while_any_public_post_has_it(writes, api, catch_up, monkeypatch, tried_first):
    monkeypatch.setattr(vocabulary, "POSTS_TRIED_FIRST", tried_first)
    first = writes(one="Zanzibar was first.")
    writes(two="Zanzibar was second.")
    last = writes(three="Zanzibar was last.")
    for blog in (first, last):
        editing.edit(blog.id, status="hidden")
    catch_up()
    assert offers(api) == OFFERED


def test_a_post_is_counted_once_and_only_while_it_is_public(writes, member, staff, catch_up):
    def count_after(post_id, change):
        staff.expect(200, "PATCH", f"posts/{post_id}/", change)
        catch_up()
        return Word.objects.get(word="zanzibar").posts, CountedPost.objects.count()

    post_id = writes(one="Zanzibar, oh Zanzibar.", two="To Zanzibar.").post("one").pk
    changes = [{"language": "fr"}, {"hidden": True}, {"hidden": False}]
    assert [count_after(post_id, change) for change in changes] == [(2, 2), (1, 1), (2, 2)]


def test_a_slip_in_a_blogs_name_is_mended(member, api, catch_up):
    member(name="Serendib Notes").publish(item("Tea", date=ago(days=1)))
    catch_up()
    assert suggested(api, "serendbi") == "serendib"


@given(st.text("piza dough\"*-OR+#'ශ්\u200dරී\u200cی北é1ǆ½", max_size=20) | st.text(max_size=12))
def test_a_suggestion_and_a_completion_are_queries_that_can_be_asked(library, api, query):
    typed = quote(query, errors="ignore")
    offered = [api.get(f"posts/?q={typed}").get("suggestion"), *api.get(f"suggestions/?q={typed}")["words"]]
    statuses = {api.call("GET", f"posts/?q={quote(other)}").status_code for other in offered if other}
    assert statuses <= {200}


@pytest.fixture
def library(writes):
    return writes(**TEXTS)


@given(st.text(st.characters(categories=["L", "M"]), min_size=1, max_size=8))
def test_a_sound_key_has_only_the_letters_by_which_near_keys_are_made(word):
    assert set(sound_key(word)) <= set(KEY_LETTERS)


@pytest.mark.parametrize(("typed", "meant"), [("camridge", "cambridge"), ("кнга", "книга"), ("கவதை", "கவிதை")])
def test_a_letter_that_was_left_out_is_looked_for_in_its_own_alphabet(typed, meant):
    assert meant in slips.near_spellings(typed)
