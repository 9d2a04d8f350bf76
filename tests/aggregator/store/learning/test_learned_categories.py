import pytest

from aggregator.models import Change
from aggregator.rules.learning.classifying import guess
from aggregator.rules.learning.rows import Filed
from aggregator.store.blogs import editing
from aggregator.store.learning import guessing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item


def about(subject, name, tags=()):
    return item(name, text=prose(name, SUBJECTS.get(subject, ())), tags=tags, date=ago(days=3))


def filed(api, blog):
    return {it["title"]: (*it["categories"], it["category_source"]) for it in api.everything(f"posts/?blog={blog.id}")}


def updates():
    return Change.objects.filter(type="post.updated").count()


@pytest.fixture
def teachers(member):
    """Each keeps to one subject, and tags it."""
    return {it: member().publish(*(about(it, f"Note {n} {it[0]}", [it]) for n in range(10))) for it in SUBJECTS}


def test_untagged_posts_are_filed_by_their_words_unless_they_are_like_nothing(teachers, blog, api, learn, monkeypatch):
    monkeypatch.setattr(guessing, "AT_ONCE", 2)
    blog.publish(about("food", "Lunch"), about("sport", "Match"), about(None, "Musing"))
    learn()
    learn()
    assert filed(api, blog) == {"Lunch": ("food", "learned"), "Match": ("sport", "learned"), "Musing": (None,)}
    assert "Lunch" in api.titles("category=food")
    assert updates() == 2
    assert set(filed(api, teachers["food"]).values()) == {("food", "tags")}


def test_learning_again_logs_nothing_and_a_new_post_is_filed_by_itself(teachers, blog, member, api, learn):
    lunch = about("food", "Lunch")
    blog.publish(lunch)
    learn()
    member().publish(*(about(it, f"More {n} {it[0]}", [it]) for it in SUBJECTS for n in range(3)))
    learn()
    assert updates() == 1
    blog.publish(about("travel", "Away"), lunch.replace("thinking", "dreaming"))
    learn()
    assert filed(api, blog) == {"Away": ("travel", "learned"), "Lunch": ("food", "learned")}
    assert updates() == 3


def test_what_hidden_posts_taught_is_forgotten(teachers, blog, api, learn):
    blog.publish(about("food", "Lunch"), about("sport", "Match"))
    learn()
    editing.edit(teachers["food"].id, status="hidden")
    learn()
    assert filed(api, blog) == {"Lunch": (None,), "Match": ("sport", "learned")}


def test_a_correction_stands_through_edits_and_learning_until_it_is_taken_back(teachers, blog, api, staff, learn):
    path = f"posts/{blog.publish(about('food', 'Lunch')).posts[0].pk}/"
    for slugs in (["art", "health"], []):
        assert staff.expect(200, "PATCH", path, {"categories": slugs})["categories"] == slugs
        blog.publish(about("food", "Lunch", ["food", str(slugs)]))
        learn()
        assert filed(api, blog) == {"Lunch": (*slugs, "admin")}
    assert staff.expect(400, "PATCH", path, {"categories": ["fod"]})["parameter"] == "categories"
    staff.expect(200, "PATCH", path, {"categories": None})
    assert filed(api, blog) == {"Lunch": ("food", "tags")}


def test_corrections_alone_teach(blog, api, staff, learn):
    blog.publish(*(about(it, f"{it[0]}{n}") for it in ("food", "sport") for n in range(6)))
    for name, slug in [(f"{it[0]}{n}", it) for it in ("food", "sport") for n in range(5)]:
        staff.expect(200, "PATCH", f"posts/{blog.post(name).pk}/", {"categories": [slug]})
    learn()
    assert (filed(api, blog)["f5"], filed(api, blog)["s5"]) == (("food", "learned"), ("sport", "learned"))


def test_a_blogs_default_yields_to_tags_and_goes_before_learning(teachers, blog, api, staff, learn):
    old = [about("food", "Lunch"), about("sport", "Match", ["sport"])]
    blog.publish(*old)
    assert staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"categories": ["poetry"]})["categories"] == ["poetry"]
    blog.publish(about(None, "Verse"), *old)
    learn()
    assert filed(api, blog) == {"Verse": ("poetry", "blog"), "Lunch": ("poetry", "blog"), "Match": ("sport", "tags")}
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"categories": []})
    learn()
    assert filed(api, blog) == {"Verse": (None,), "Lunch": ("food", "learned"), "Match": ("sport", "tags")}


def test_where_words_say_nothing_a_blogs_habit_decides():
    examples = [Filed(n, n // 20, " ", prose(n), [["art", "faith"][n // 20]]) for n in range(40)]
    asked = [Filed(100 + blog, blog, " ", prose(100 + blog), []) for blog in range(3)]
    assert guess(examples, asked) == {100: ["art"], 101: ["faith"]}


def test_nothing_is_learned_from_one_category():
    examples = [Filed(n, n % 3, " ", prose(n, SUBJECTS["food"]), ["food"]) for n in range(30)]
    assert guess(examples, [Filed(99, 0, " ", prose(99, SUBJECTS["sport"]), [])]) == {}
