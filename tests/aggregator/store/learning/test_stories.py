import pytest

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.finding import find_stories
from aggregator.store.blogs import editing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item

NEWS = 1000
SPORT = SUBJECTS["sport"][:8]


def stories_among(*posts):
    """Returns the stories among these posts and twenty unrelated ones.

    Each post is given as its blog, its day, its links and its subject's words. Post n has page n as its own.
    """
    given = [
        StoryCandidate(n, blog, day, "en", f" title{n} ", prose(n, words).lower(), n, list(links))
        for n, (blog, day, links, words) in enumerate(posts, 1)
    ]
    others = [
        StoryCandidate(100 + n, n % 4, n * 5, "en", f" title{100 + n} ", prose(100 + n).lower(), 0, [])
        for n in range(20)
    ]
    return find_stories(sorted(given + others, key=lambda post: post.day))


@pytest.mark.parametrize(
    ("posts", "stories"),
    [
        pytest.param([(1, 50, [], ()), (2, 51, [1], ()), (3, 52, [2], ())], [[2, 1, 3]], id="answers"),
        pytest.param([(1, 50, [NEWS], ()), (2, 51, [NEWS], ())], [[1, 2]], id="one page"),
        pytest.param([(1, 50, [], SPORT), (2, 51, [], SPORT)], [[1, 2]], id="one subject"),
        pytest.param([(1, 50, [], SPORT), (1, 51, [1], SPORT)], [], id="one blog"),
        pytest.param([(1, 20, [NEWS], SPORT), (2, 51, [1, NEWS], SPORT)], [], id="far apart"),
        pytest.param([*((9, 48 + n, [NEWS], ()) for n in range(3)), (2, 51, [NEWS], ())], [], id="a footer"),
        pytest.param(
            [*((10 + n, 10 * n, [NEWS], ()) for n in range(4)), (1, 70, [NEWS], ()), (2, 71, [NEWS], ())],
            [],
            id="everyone's link",
        ),
        pytest.param([(1, 50, [], ()), (2, 50, [], ()), (3, 51, [1, 2, *range(200, 260)], ())], [], id="a round-up"),
    ],
)
def test_what_makes_a_story(posts, stories):
    assert [sorted(story) for story in stories_among(*posts)] == [sorted(story) for story in stories]


def test_stories_in_both_apis_hold_only_what_is_public_now(member, api, reader, learn):
    def writes(name, days, text):
        return member(site=f"https://{name}.example/").publish(
            item(name, f"https://{name}.example/1", text=text, date=ago(days=days))
        )

    def stories(query=""):
        return [
            (story["title"], story["blogs"], {post["title"] for post in story["posts"]})
            for story in api.get(f"stories/?{query}")["results"]
        ]

    link = '<a href="https://ann.example/1">ඇන්</a>'
    ann = writes("ann", 3, prose(1))
    bob = writes("bob", 2, prose(2) + link)
    writes("cat", 2, "අද උදේ අපි ගමට ගියා. " + link)
    writes("dan", 20, prose(4, SPORT))
    writes("eve", 21, prose(5, SPORT))
    member().publish(*(item(f"Other {n}", text=prose(n), date=ago(days=n)) for n in range(6, 16)))
    learn()

    answered = ("ann", 3, {"ann", "bob", "cat"})
    assert stories() == [answered]
    assert stories("window=day") == []
    assert stories("language=si") == []
    assert [story[1:] for story in stories("window=month")] == [answered[1:], (2, {"dan", "eve"})]
    assert api.graphql('{ stories(language: ["en"]) { title url blogs posts { title blog { url } } } }')["stories"] == [
        {
            "title": "ann",
            "url": "https://ann.example/1",
            "blogs": 2,
            "posts": [{"title": name, "blog": {"url": f"https://{name}.example/"}} for name in ("ann", "bob")],
        }
    ]
    reader.expect(204, "PUT", f"me/muted/{ann.id}/")
    (muted,) = reader.get("stories/")["results"]
    assert muted["blogs"] == 2
    assert {post["title"] for post in muted["posts"]} == {"bob", "cat"}
    editing.edit(ann.id, status="hidden")
    assert [story[1:] for story in stories()] == [(2, {"bob", "cat"})]
    assert stories()[0][0] != "ann"
    editing.edit(bob.id, status="hidden")
    assert stories() == []
