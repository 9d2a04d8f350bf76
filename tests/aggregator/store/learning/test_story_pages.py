import pytest

from aggregator.store.blogs import editing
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
    stories = api.get("stories/?window=all")["results"]
    return {story["id"]: {post["title"] for post in story["posts"]} for story in stories}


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
