import pytest

from aggregator.models import Change
from aggregator.rules.learning.classifying import guess
from aggregator.rules.learning.rows import ClassifierPost
from aggregator.store.blogs import editing
from aggregator.store.learning import guessing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item


def about(subject, name, tags=()):
    return item(name, text=prose(name, SUBJECTS.get(subject, ())), tags=tags, date=ago(days=3))


def categories_of(api, blog):
    posts = api.everything(f"posts/?blog={blog.id}")
    return {post["title"]: (*post["categories"], post["category_source"]) for post in posts}


def updates():
    return Change.objects.filter(type="post.updated").count()


@pytest.fixture
def teachers(member):
    """There is a blog for each subject, which keeps to that subject and tags its posts."""
    blogs = {}
    for subject in SUBJECTS:
        blogs[subject] = member().publish(*(about(subject, f"Note {n} {subject[0]}", [subject]) for n in range(10)))
    return blogs


def test_untagged_posts_are_categorised_by_their_words_unless_like_nothing(teachers, blog, api, learn, monkeypatch):
    monkeypatch.setattr(guessing, "MAX_GUESSED_POSTS", 2)
    blog.publish(about("food", "Lunch"), about("sport", "Match"), about(None, "Musing"))
    learn()
    learn()
    assert categories_of(api, blog) == {"Lunch": ("food", "learned"), "Match": ("sport", "learned"), "Musing": (None,)}
    assert "Lunch" in api.titles("category=food")
    assert updates() == 2
    assert set(categories_of(api, teachers["food"]).values()) == {("food", "tags")}


def test_learning_again_logs_nothing_and_a_new_post_is_categorised_by_itself(teachers, blog, member, api, learn):
    lunch = about("food", "Lunch")
    blog.publish(lunch)
    learn()
    member().publish(*(about(subject, f"More {n} {subject[0]}", [subject]) for subject in SUBJECTS for n in range(3)))
    learn()
    assert updates() == 1
    blog.publish(about("travel", "Away"), lunch.replace("thinking", "dreaming"))
    learn()
    assert categories_of(api, blog) == {"Away": ("travel", "learned"), "Lunch": ("food", "learned")}
    assert updates() == 3


def test_what_hidden_posts_taught_is_forgotten(teachers, blog, api, learn):
    blog.publish(about("food", "Lunch"), about("sport", "Match"))
    learn()
    editing.edit(teachers["food"].id, status="hidden")
    learn()
    assert categories_of(api, blog) == {"Lunch": (None,), "Match": ("sport", "learned")}


def test_a_correction_stands_through_edits_and_learning_until_it_is_taken_back(teachers, blog, api, staff, learn):
    path = f"posts/{blog.publish(about('food', 'Lunch')).posts[0].pk}/"
    for slugs in (["art", "health"], []):
        assert staff.expect(200, "PATCH", path, {"categories": slugs})["categories"] == slugs
        blog.publish(about("food", "Lunch", ["food", str(slugs)]))
        learn()
        assert categories_of(api, blog) == {"Lunch": (*slugs, "admin")}
    assert staff.expect(400, "PATCH", path, {"categories": ["fod"]})["parameter"] == "categories"
    staff.expect(200, "PATCH", path, {"categories": None})
    assert categories_of(api, blog) == {"Lunch": ("food", "tags")}


def test_corrections_alone_teach(blog, api, staff, learn):
    blog.publish(*(about(subject, f"{subject[0]}{n}") for subject in ("food", "sport") for n in range(6)))
    for name, slug in [(f"{subject[0]}{n}", subject) for subject in ("food", "sport") for n in range(5)]:
        staff.expect(200, "PATCH", f"posts/{blog.post(name).pk}/", {"categories": [slug]})
    learn()
    assert categories_of(api, blog)["f5"] == ("food", "learned")
    assert categories_of(api, blog)["s5"] == ("sport", "learned")


def test_a_blogs_default_yields_to_tags_and_goes_before_learning(teachers, blog, api, staff, learn):
    old = [about("food", "Lunch"), about("sport", "Match", ["sport"])]
    blog.publish(*old)
    assert staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"categories": ["poetry"]})["categories"] == ["poetry"]
    blog.publish(about(None, "Verse"), *old)
    learn()
    assert categories_of(api, blog) == {
        "Verse": ("poetry", "blog"),
        "Lunch": ("poetry", "blog"),
        "Match": ("sport", "tags"),
    }
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"categories": []})
    learn()
    assert categories_of(api, blog) == {"Verse": (None,), "Lunch": ("food", "learned"), "Match": ("sport", "tags")}


def test_where_words_say_nothing_a_blogs_habit_decides():
    examples = [ClassifierPost(n, n // 20, " ", prose(n), [["art", "faith"][n // 20]]) for n in range(40)]
    asked = [ClassifierPost(100 + blog, blog, " ", prose(100 + blog), []) for blog in range(3)]
    assert guess(examples, asked) == {100: ["art"], 101: ["faith"]}


def test_nothing_is_learned_from_one_category():
    examples = [ClassifierPost(n, n % 3, " ", prose(n, SUBJECTS["food"]), ["food"]) for n in range(30)]
    assert guess(examples, [ClassifierPost(99, 0, " ", prose(99, SUBJECTS["sport"]), [])]) == {}
