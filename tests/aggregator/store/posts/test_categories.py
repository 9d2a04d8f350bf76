from aggregator.models import Category, Change
from aggregator.store.posts import categories
from tests.support.sites import item


def test_posts_join_the_default_categories_by_their_tags_in_any_language(blog):
    tags = {"a": "Travelogue", "b": "ක්රිකට්", "c": "கவிதைகள்", "d": "Machine-Learning", "e": "cartography"}
    blog.publish(*(item(title, tags=[tag]) for title, tag in tags.items()))
    assert [blog.post(title).categories for title in tags] == [["travel"], ["sport"], ["poetry"], ["technology"], []]


def test_a_changed_rule_is_applied_in_steps_while_the_old_membership_serves(blog, api, monkeypatch):
    monkeypatch.setattr(categories, "REBUILD_DELAY_SECONDS", 0)
    monkeypatch.setattr(categories, "POSTS_PER_STEP", 2)
    blog.publish(item("a", tags=["cricket"]), item("b", tags=["Élle"]), item("c", tags=["rugby"]), item("d"), item("e"))
    Category.objects.filter(slug="sport").update(rules="elle\r\nrug*")
    categories.rules_changed()
    assert api.titles("category=sport") == ["a", "c"]
    categories.rebuild()
    assert api.titles("category=sport") == ["b", "c"]
    assert set(Change.objects.filter(type="post.updated").values_list("object_id", flat=True)) == {
        blog.post(title).pk for title in "ab"
    }
