import pytest

from aggregator.models import Post, StoryPost
from aggregator.queries import stories
from aggregator.store.blogs import editing
from aggregator.store.learning import grouping
from tests.support.prose import prose
from tests.support.sites import ago, item


@pytest.fixture
def writes(member):
    """Returns a function by which a new blog publishes one post, which links to the named pages."""

    def publish(name, *pages, days=1):
        links = "".join(f' <a href="https://news.example/{page}">{name}</a>' for page in pages)
        post = item(name, f"https://{name}.example/1", text=prose(name) + links, date=ago(days=days))
        return member(site=f"https://{name}.example/").publish(post)

    return publish


def listed(api):
    """Returns the titles of each listed story's posts, by the story's id."""
    results = api.get("stories/?window=all")["results"]
    return {story["id"]: {post["title"] for post in story["posts"]} for story in results}


def test_both_apis_give_a_story_by_the_id_in_the_list(writes, api, learn):
    writes("ann", "bridge")
    writes("bob", "bridge")
    learn()

    (story,) = api.get("stories/")["results"]
    assert api.get(f"stories/{story['id']}/") == story
    assert api.graphql("{ stories { id } }")["stories"] == [{"id": story["id"]}]
    assert api.graphql(f"{{ story(id: {story['id']}) {{ id title blogs posts {{ id }} }} }}")["story"] == {
        "id": story["id"],
        "title": story["title"],
        "blogs": 2,
        "posts": [{"id": post["id"]} for post in story["posts"]],
    }


def test_a_story_with_one_blog_left_has_no_page(writes, api, learn):
    ann = writes("ann", "bridge")
    writes("bob", "bridge")
    learn()
    (story_id,) = listed(api)

    editing.edit(ann.id, status="hidden")

    api.expect(404, "GET", f"stories/{story_id}/")
    assert api.graphql(f"{{ story(id: {story_id}) {{ title }} }}") == {"story": None}


@pytest.mark.parametrize("story_id", [0, 12345, 10**30])
def test_an_id_that_no_story_has_had_is_not_found(api, story_id):
    api.expect(404, "GET", f"stories/{story_id}/")


def test_a_story_keeps_its_id_as_it_grows_and_its_leader_changes(writes, member, api, learn):
    writes("ann", "bridge", days=3)
    writes("bob", "bridge", days=2)
    learn()
    (story_id,) = listed(api)

    member().publish(item("cat", text='<a href="https://bob.example/1">Yes</a>', date=ago(days=1)))
    learn()

    assert listed(api) == {story_id: {"ann", "bob", "cat"}}
    assert api.get(f"stories/{story_id}/")["title"] == "bob"


@pytest.mark.parametrize(
    "remove",
    [lambda blog: editing.edit(blog.id, status="hidden"), lambda blog: Post.objects.filter(blog=blog.id).delete()],
    ids=["hidden", "deleted"],
)
def test_a_story_keeps_its_id_without_its_first_post(writes, api, learn, remove):
    ann = writes("ann", "bridge", days=3)
    writes("bob", "bridge", days=2)
    learn()
    (story_id,) = listed(api)

    remove(ann)
    learn()
    writes("cat", "bridge")
    learn()

    assert listed(api) == {story_id: {"bob", "cat"}}
    assert api.get(f"stories/{story_id}/")["title"] in ("bob", "cat")


def test_both_ids_lead_to_a_merged_story(writes, api, learn):
    for name, page in [("ann", "bridge"), ("bob", "bridge"), ("cat", "ferry"), ("dan", "ferry")]:
        writes(name, page, days=2)
    learn()
    one, other = listed(api)

    writes("eve", "bridge", "ferry")
    learn()
    learn()

    assert api.get(f"stories/{one}/")["blogs"] == 5
    assert api.get(f"stories/{other}/") == api.get(f"stories/{one}/")


@pytest.mark.parametrize("still_read", [1, 2, 3])
def test_a_story_keeps_its_page_when_its_posts_are_too_old_to_be_read(writes, api, learn, monkeypatch, still_read):
    for days, name in enumerate(["ann", "bob", "cat"]):
        writes(name, "bridge", days=100 - days)
    writes("dan")
    learn()
    (story,) = api.get("stories/?window=all")["results"]

    monkeypatch.setattr(grouping, "MIN_POSTS", still_read)
    learn()

    assert api.get(f"stories/{story['id']}/") == story


def test_a_list_holds_only_the_latest_stories_and_a_page_any(writes, api, learn, monkeypatch):
    writes("ann", "bridge", days=50)
    writes("bob", "bridge", days=50)
    learn()
    (old_id,) = listed(api)
    writes("cat", "ferry")
    writes("dan", "ferry")
    learn()

    monkeypatch.setattr(stories, "MAX_LISTED_ROWS", 2)

    assert list(listed(api).values()) == [{"cat", "dan"}]
    assert api.get(f"stories/{old_id}/")["blogs"] == 2


def test_a_page_shows_more_posts_than_a_list_but_not_without_bound(writes, api, learn, monkeypatch):
    for name in ("ann", "bob", "cat", "dan"):
        writes(name, "bridge")
    learn()
    monkeypatch.setattr(stories, "MAX_SHOWN_POSTS", 2)
    monkeypatch.setattr(stories, "MAX_PAGE_POSTS", 3)

    ((story_id, titles),) = listed(api).items()

    assert len(titles) == 2
    assert len(api.get(f"stories/{story_id}/")["posts"]) == 3


def test_a_story_that_an_earlier_release_stored_keeps_its_id(writes, api, learn):
    writes("ann", "bridge")
    writes("bob", "bridge")
    leader, follower = Post.objects.order_by("-pk")
    for place, post in enumerate([leader, follower]):
        StoryPost.objects.create(post=post, story=leader.pk, place=place, last_at=leader.listed_at)

    assert api.get(f"stories/{leader.pk}/")["title"] == "bob"
    learn()
    assert listed(api) == {leader.pk: {"ann", "bob"}}


def test_the_id_of_a_story_that_has_ended_is_given_to_no_other(writes, api, learn):
    writes("ann", "bridge")
    writes("bob", "ferry")
    first, second = Post.objects.order_by("pk")
    for place, post in enumerate([first, second]):
        StoryPost.objects.create(post=post, story=first.pk, place=place, last_at=second.listed_at)
    learn()

    writes("cat", "bridge")
    writes("dan", "ferry")
    learn()
    learn()

    assert sorted(map(sorted, listed(api).values())) == [["ann", "cat"], ["bob", "dan"]]
    api.expect(404, "GET", f"stories/{first.pk}/")
