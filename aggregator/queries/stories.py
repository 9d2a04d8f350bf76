"""Lists the stories that the community is talking about.

`store/learning/grouping.py` finds the stories. Each is judged again as it is read, by its posts that are still public.
"""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Max, Q
from django.utils import timezone

from aggregator.core.parameters import Parameters, choice, number, parameter
from aggregator.models import Caller, Post, StoryPost
from aggregator.models.readers import muted_by
from aggregator.queries.listings import posts
from aggregator.queries.listings.filters import LOWER_CASE, Texts, Window, any_text

DEFAULT_LIMIT = 10
MAX_LIMIT = 30
MAX_SHOWN_POSTS = 20  # A story shows at most this many of its posts.
MIN_BLOGS = 2


@dataclass(frozen=True)
class StoryFilter(Parameters):
    window: Window = parameter(
        choice(Window), "How far back its last post may lie; `week` by default", default=Window.WEEK
    )
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes. Posts in other languages are left out")
    limit: int = parameter(number(1, MAX_LIMIT), "How many stories", default=DEFAULT_LIMIT)


@dataclass(frozen=True)
class Story:
    title: str
    url: str | None
    blogs: int
    posts: list[Post]


def stories(asked: StoryFilter, caller: Caller) -> list[Story]:
    """Returns the stories, starting with those in which the most blogs take part."""
    blog_counts = _largest_stories(asked, muted_by(caller))
    posts_by_story = _shown_posts(list(blog_counts), asked, caller)
    found = []
    for story_id, blog_count in blog_counts.items():
        if story_posts := posts_by_story.get(story_id):
            found.append(_story(story_posts[:MAX_SHOWN_POSTS], blog_count))
    return found


def _largest_stories(asked: StoryFilter, muted: frozenset[int]) -> dict[int, int]:
    """Returns the ids of the largest stories, in order, each with its number of blogs."""
    # This goes in the aggregates. As a filter of the query, it would have SQLite read every post in the language.
    is_shown = Q(post__visible=True)
    if asked.language:
        is_shown &= Q(post__language__in=asked.language)
    if muted:
        is_shown &= ~Q(post__blog__in=muted)
    rows = StoryPost.objects.values_list("story").annotate(
        blogs=Count("post__blog", distinct=True, filter=is_shown),
        size=Count("post", filter=is_shown),
        last_shown_at=Max("post__listed_at", filter=is_shown),
    )
    if asked.window.length:
        since = timezone.now() - asked.window.length
        rows = rows.filter(last_at__gte=since).filter(last_shown_at__gte=since)
    largest = rows.filter(blogs__gte=MIN_BLOGS).order_by("-blogs", "-size", "-last_shown_at", "-story")[: asked.limit]
    return {story_id: blog_count for story_id, blog_count, *_ in largest}


def _shown_posts(story_ids: list[int], asked: StoryFilter, caller: Caller) -> dict[int, list[Post]]:
    """Returns each story's posts that the caller is to see, the leading one first."""
    story_of_post = dict(StoryPost.objects.filter(story__in=story_ids).order_by("place").values_list("post", "story"))
    public = posts.public_posts(caller).in_bulk(story_of_post)
    posts_by_story = defaultdict(list)
    for post_id, story_id in story_of_post.items():
        post = public.get(post_id)
        if post is None or post.blog_id in muted_by(caller):
            continue
        if not asked.language or post.language in asked.language:
            posts_by_story[story_id].append(post)
    return posts_by_story


def _story(story_posts: list[Post], blog_count: int) -> Story:
    leader = next((post for post in story_posts if post.title), story_posts[0])
    return Story(leader.title, leader.url or None, blog_count, story_posts)
