"""Lists the stories that the community is talking about.

`store/learning/grouping.py` finds the stories. Each is judged again as it is read, by its posts that are still public.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import BooleanField, Count, ExpressionWrapper, Max, Q, QuerySet
from django.utils import timezone

from aggregator.core.parameters import Parameters, choice, number, parameter
from aggregator.models import Caller, Post, StoryPost
from aggregator.models.readers import muted_by
from aggregator.queries.listings import posts
from aggregator.queries.listings.filters import LOWER_CASE, Texts, Window, any_text
from aggregator.rules.learning.rows import MIN_BLOGS_IN_A_STORY

DEFAULT_LIMIT = 10
MAX_LIMIT = 30
MAX_SHOWN_POSTS = 20  # A story in a list shows at most this many of its posts.
MAX_PAGE_POSTS = 200  # A story that is asked for by its id shows at most this many.
MAX_LISTED_ROWS = 10_000  # A list is chosen from the latest stories, which together hold about this many posts.


@dataclass(frozen=True)
class StoryFilter(Parameters):
    window: Window = parameter(
        choice(Window), "How far back its last post may lie; `week` by default", default=Window.WEEK
    )
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes. Posts in other languages are left out")
    limit: int = parameter(number(1, MAX_LIMIT), "How many stories", default=DEFAULT_LIMIT)


@dataclass(frozen=True)
class Story:
    id: int
    title: str
    url: str | None
    blogs: int
    posts: list[Post]


def stories(asked: StoryFilter, caller: Caller) -> list[Story]:
    """Returns the stories, starting with those in which the most blogs take part."""
    is_shown = _is_shown(caller, asked.language)
    latest = StoryPost.objects.filter(place__isnull=False).order_by("-last_at", "-story")
    counted = _counted(is_shown)
    if asked.window.length:
        since = timezone.now() - asked.window.length
        latest = latest.filter(last_at__gte=since)
        counted = counted.filter(last_shown_at__gte=since)
    counted = counted.filter(story__in=latest.values("story")[:MAX_LISTED_ROWS])
    largest = counted.order_by("-blogs", "-size", "-last_shown_at", "-story")[: asked.limit]
    return _with_posts(largest, is_shown, MAX_SHOWN_POSTS, caller)


def story(story_id: int, caller: Caller) -> Story | None:
    """Returns a story, or the one that it has merged into. Returns None if fewer than two blogs are left in it."""
    leads_to = StoryPost.objects.filter(post__pk=story_id).values_list("leads_to", flat=True).first()
    is_shown = _is_shown(caller)
    counted = _counted(is_shown).filter(story=leads_to or story_id)
    found = _with_posts(counted, is_shown, MAX_PAGE_POSTS, caller)
    return found[0] if found else None


def _is_shown(caller: Caller, languages: Texts = ()) -> Q:
    """Returns the condition on a story's rows under which the caller is to see their posts."""
    is_shown = Q(place__isnull=False, post__visible=True)
    if languages:
        is_shown &= Q(post__language__in=languages)
    if muted := muted_by(caller):
        is_shown &= ~Q(post__blog__in=muted)
    return is_shown


def _counted(is_shown: Q) -> QuerySet[Any, Any]:
    """Returns a row for each story that has enough blogs, which starts with its id and its number of blogs."""
    # The condition goes in the aggregates. As a filter, it would have SQLite read every post in the language.
    rows = StoryPost.objects.values_list("story").annotate(
        blogs=Count("post__blog", distinct=True, filter=is_shown),
        size=Count("post", filter=is_shown),
        last_shown_at=Max("post__listed_at", filter=is_shown),
    )
    return rows.filter(blogs__gte=MIN_BLOGS_IN_A_STORY)


def _with_posts(counted: QuerySet[Any, Any], is_shown: Q, max_posts: int, caller: Caller) -> list[Story]:
    """Returns the counted stories, each with its first posts."""
    blog_counts = {story_id: blog_count for story_id, blog_count, *_ in counted}
    rows = StoryPost.objects.filter(story__in=blog_counts).annotate(shown=ExpressionWrapper(is_shown, BooleanField()))
    post_ids: dict[int, list[int]] = defaultdict(list)
    for story_id, post_id, shown in rows.order_by("place", "pk").values_list("story", "post", "shown"):
        if shown and len(post_ids[story_id]) < max_posts:
            post_ids[story_id].append(post_id)

    public = posts.public_posts(caller).in_bulk(list(chain.from_iterable(post_ids.values())))
    found = []
    for story_id, blog_count in blog_counts.items():
        if story_posts := [public[post_id] for post_id in post_ids[story_id] if post_id in public]:
            leader = next((post for post in story_posts if post.title), story_posts[0])
            found.append(Story(story_id, leader.title, leader.url or None, blog_count, story_posts))
    return found
