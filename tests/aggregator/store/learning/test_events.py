import random
import tomllib
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.finding import find_stories
from aggregator.rules.terms.search_text import post_words, read_fields
from tests.support.prose import prose
from tests.support.sites import ago, item

EVENTS = tomllib.loads(Path(__file__).with_name("events.toml").read_text(encoding="utf-8"))
TODAY = 400
NEWSLETTER = 9000
blogs = count(1000)


class Written(NamedTuple):
    blog: int
    day: float
    title: str
    text: str
    tags: tuple[str, ...] = ()
    language: str = "en"


def event(name, last_day=TODAY):
    """Returns an event's posts, which come within six days, each from a blog of its own."""
    posts = EVENTS[name]["posts"]
    return [
        Written(next(blogs), last_day - 6 * n / len(posts), title, text, tuple(tags), EVENTS[name]["language"])
        for n, (title, text, *tags) in enumerate(posts)
    ]


def background(size=300, days=60, language="en"):
    """Returns unrelated posts, in made-up words of which a few are very common and most are rare."""
    draw = random.Random(size)
    vocabulary = ["".join(draw.choices("bcdfghjklmnprtvw", k=3 if rank < 50 else 7)) for rank in range(5000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    everyday = "the a of and to in at for was is i my we it" if language == "en" else ""

    def some(length):
        return " ".join(draw.choices(vocabulary, weights, k=length))

    return [
        Written(n % 40, TODAY - days * n / size, some(4), f"{some(60)} {everyday}", (), language) for n in range(size)
    ]


def stories_of(posts, others):
    """Returns the stories that hold any of `posts`, when they are mixed with the others."""
    written = sorted([*posts, *others], key=lambda post: post.day)
    rows = []
    for n, post in enumerate(written):
        title, _, tags, text = read_fields(post_words(post.title, "", post.tags, post.text, post.language))
        rows.append(StoryCandidate(n, post.blog, post.day, post.language, title, text, 0, [], tags))
    stories = [[written[n] for n in story] for story in find_stories(rows)]
    return [story for story in stories if set(story) & set(posts)]


def as_sets(stories):
    return set(map(frozenset, stories))


@pytest.mark.parametrize(("size", "days"), [(300, 60), (12, 6)], ids=["an old site", "a young site"])
@pytest.mark.parametrize("name", ["conference", "election", "flood", "festival", "typhoon"])
def test_an_event_is_one_story_with_its_name_in_its_title(name, size, days):
    posts = event(name)

    stories = stories_of(posts, background(size, days, EVENTS[name]["language"]))

    assert as_sets(stories) == as_sets([posts])
    assert EVENTS[name]["name"] in stories[0][0].title


def test_an_event_that_no_title_names_is_one_story():
    posts = [post for post in event("conference") if "Lumicon" not in post.title]
    assert as_sets(stories_of(posts, background())) == as_sets([posts])


def test_a_yearly_event_is_a_story_each_year():
    this_year = event("conference")
    last_year = event("conference", TODAY - 365)
    assert as_sets(stories_of(this_year + last_year, background(days=400))) == as_sets([this_year, last_year])


@pytest.mark.parametrize("names", [("book_fair", "job_fair"), ("conference", "election")])
def test_two_events_of_one_week_are_two_stories(names):
    one, other = map(event, names)
    assert as_sets(stories_of(one + other, background())) == as_sets([one, other])


@pytest.mark.parametrize(
    ("word", "language", "stories"),
    [("Tuesday", "en", 0), ("March", "en", 0), ("Oktober", "de", 0), ("ஜனவரி", "ta", 0), ("Lumicon", "en", 1)],
)
def test_the_name_of_a_month_or_a_weekday_makes_no_story(word, language, stories):
    posts = [Written(next(blogs), TODAY - n / 2, f"own{n} {word}", prose(n), (), language) for n in range(8)]
    others = [post._replace(text=prose(post.title)) for post in background(language=language)]
    assert len(stories_of(posts, others)) == stories


def test_an_everyday_word_that_several_blogs_use_in_a_week_makes_no_story():
    posts = background()
    for n in [*range(6), *range(40, 300, 15)]:
        posts[n] = posts[n]._replace(text=f"coffee {posts[n].text}")
    assert stories_of(posts[:6], posts[6:]) == []


@pytest.mark.parametrize("size", [30, 300])
def test_a_first_import_in_one_day_makes_no_story(size):
    assert stories_of(background(size, days=1), []) == []


def test_a_round_up_without_links_makes_no_story_with_what_it_reports():
    others = background()
    reported = [Written(next(blogs), TODAY - 2, f"own{n}", prose(n)) for n in range(3)]
    round_up = Written(NEWSLETTER, TODAY, "Was sonst geschah", " ".join(post.text for post in reported))
    others = [post._replace(text=prose(post.title)) for post in others]
    assert stories_of([round_up], reported + others) == []


@pytest.mark.parametrize(("earlier_issues", "stories"), [(0, 1), (2, 0)])
def test_an_issue_of_a_newsletter_makes_no_story_with_the_one_post_that_it_reports(earlier_issues, stories):
    reported = Written(next(blogs), TODAY - 2, "A new parser", prose(1, own=20))
    issues = [Written(NEWSLETTER, TODAY - 7 * n, f"Rundbrief {9 - n}", prose(n + 1, own=12)) for n in range(3)]
    assert len(stories_of([reported], issues[: earlier_issues + 1] + background())) == stories


def test_a_newsletter_is_no_part_of_an_event_that_it_mentions():
    posts = event("conference")
    issues = [Written(NEWSLETTER, TODAY - 7 * n, f"Rundbrief {9 - n}", prose(n)) for n in range(3)]
    issues[0] = issues[0]._replace(text=f"Lumicon is over. {issues[0].text}")
    assert as_sets(stories_of(posts, issues + background())) == as_sets([posts])


def test_an_event_is_one_story_in_the_api_with_the_post_that_only_tags_it(member, api, learn):
    for n, post in enumerate(event("conference")):
        written = item(post.title, f"https://{n}.example/1", text=post.text, tags=post.tags, date=ago(days=n / 2))
        member(site=f"https://{n}.example/").publish(written)
    learn()

    assert [story["blogs"] for story in api.get("stories/")["results"]] == [12]
