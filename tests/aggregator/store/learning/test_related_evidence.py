import pytest

from aggregator.rules.learning.related.ties import MAX_USES
from aggregator.store.blogs import editing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item

OWN = "https://own.example/post"
PAGE = "https://elsewhere.example/page"


def link(address):
    return f' <a href="{address}">this</a>'


@pytest.fixture
def related(member, api, learn):
    """Publishes a post on a small site, and returns the titles of its related posts."""
    member().publish(*(item(f"Match {n}", text=prose(n, SUBJECTS["sport"]), date=ago(days=n)) for n in range(5, 33)))

    def titles(title, text, *siblings, tags=()):
        own = member(site="https://own.example/").publish(item(title, OWN, text=text, tags=tags), *siblings)
        learn()
        return [post["title"] for post in api.get(f"posts/{own.post(title).pk}/related/")["results"]]

    return titles


def test_one_shared_word_is_not_enough(member, related):
    member().publish(item("Mercury", text=prose(1, ["mercury"], own=1)))
    assert related("Mercury rising", prose(2, ["mercury"], own=1)) == []


def test_two_posts_on_one_subject_are_related_though_their_words_take_other_forms(member, related):
    member().publish(item("Pruning orchards", text=prose(1, ["grafted", "saplings", "orchards", "pruning"], own=2)))
    text = prose(2, ["grafting", "sapling", "orchard", "pruned"], own=2)
    assert related("An orchard, pruned", text) == ["Pruning orchards"]


def test_a_script_without_spaces_is_compared_by_runs_of_characters(member, related):
    others = [
        "今天的天气很好我们去公园散步看花",
        "这家饭馆的红烧肉味道非常不错值得推荐",
        "股票市场昨天大幅下跌投资者十分担心",
    ]
    alike = "我买了一副无线降噪耳机，电池续航很长，蓝牙连接稳定，音质也很清晰"
    member().publish(item("无线降噪耳机评测", text=alike), *(item(text[:4], text=text) for text in others))
    text = "这款无线降噪耳机的音质出色，蓝牙连接很快，电池续航可以用一整天"
    member().publish(item("倒序", text=text[::-1]))
    assert related("新的降噪耳机", text) == ["无线降噪耳机评测"]


def test_a_blogs_boilerplate_relates_nothing(member, related):
    footer = " Kindly subscribe, donate monthly, follow our newsletter and forward everything to generous friends."
    member().publish(item("Appeal", text=prose(1, own=2) + footer))
    siblings = [item(f"Diary {n}", text=prose(f"diary {n}") + footer, date=ago(days=n)) for n in (1, 2)]
    assert related("Tuesday", prose(2, own=2) + footer, *siblings) == []


def test_a_post_is_related_to_the_one_that_it_answers_and_to_its_own_answer(member, related):
    member().publish(item("Question", PAGE, text=prose(1)), item("Reply", text=prose(2) + link(OWN)))
    assert sorted(related("Answer", prose(3) + link(PAGE))) == ["Question", "Reply"]


def test_a_round_up_is_not_related_to_all_that_it_lists(member, related):
    links = "".join(link(f"{PAGE}/{n}") for n in range(20))
    member().publish(item("Round-up", text=prose(1) + link(OWN) + links))
    assert related("Listed", prose(2)) == []


def test_a_link_that_another_blog_always_has_relates_nothing(member, related):
    member().publish(*(item(f"Diary {n}", text=prose(f"diary {n}") + link(OWN)) for n in range(3)))
    assert related("Linked", prose(2)) == []


def test_a_link_that_the_posts_own_blog_always_has_relates_nothing(member, related):
    member().publish(item("Linked", PAGE, text=prose(1)))
    siblings = [item(f"Diary {n}", text=prose(f"diary {n}") + link(PAGE), date=ago(days=n)) for n in (1, 2)]
    assert related("Tuesday", prose(2) + link(PAGE), *siblings) == []


def test_a_hidden_answer_is_not_related(member, related, learn):
    answerer = member().publish(item("Reply", text=prose(2) + link(OWN)))
    learn()
    editing.edit(answerer.id, status="hidden")
    assert related("Question", prose(3)) == []


@pytest.mark.parametrize(("further_uses", "titles"), [(0, ["Mercury"]), (MAX_USES, [])])
@pytest.mark.parametrize(("ending", "tags"), [(link(PAGE), []), ("", ["planets"])])
def test_a_shared_link_or_tag_is_a_second_clue_only_if_it_is_rare(member, related, ending, tags, further_uses, titles):
    member().publish(item("Mercury", text=prose(1, ["mercury"], own=1) + ending, tags=tags))
    member().publish(*(item(f"Note {n}", text=prose(f"note {n}") + ending, tags=tags) for n in range(further_uses)))
    assert related("Mercury rising", prose(2, ["mercury"], own=1) + ending, tags=tags) == titles
