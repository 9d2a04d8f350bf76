"""What the community is talking about. Stories are judged again as they are read, by the posts that are public now."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Max, Q
from django.utils import timezone

from aggregator.core.parameters import Parameters, choice, number, parameter
from aggregator.models import Caller, Post, StoryPost
from aggregator.models.readers import muted_by
from aggregator.queries.listings import posts
from aggregator.queries.listings.filters import LOWER_CASE, Texts, Window, any_text

DEFAULT_LIMIT, MOST_LIMIT = 10, 30
MOST_POSTS = 20  # shown of a story


@dataclass(frozen=True)
class StoryFilter(Parameters):
    window: Window = parameter(
        choice(Window), "How far back its last post may lie; `week` by default", default=Window.WEEK
    )
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes. Posts in other languages are left out")
    limit: int = parameter(number(1, MOST_LIMIT), "How many stories", default=DEFAULT_LIMIT)


@dataclass(frozen=True)
class Story:
    title: str
    url: str | None
    blogs: int
    posts: list[Post]


def stories(asked: StoryFilter, caller: Caller) -> list[Story]:
    """Those of the most blogs first."""
    # Not a filter, from which SQLite would set out to read every post in the language.
    shown = Q(post__visible=True) & (Q(post__language__in=asked.language) if asked.language else Q())
    if muted := muted_by(caller):
        shown &= ~Q(post__blog__in=muted)
    found = StoryPost.objects.values_list("story").annotate(
        blogs=Count("post__blog", distinct=True, filter=shown),
        size=Count("post", filter=shown),
        last=Max("post__listed_at", filter=shown),
    )
    if asked.window.length:
        since = timezone.now() - asked.window.length
        found = found.filter(last_at__gte=since).filter(last__gte=since)
    best = found.filter(blogs__gte=2).order_by("-blogs", "-size", "-last", "-story")[: asked.limit]
    blogs = {story: count for story, count, *_ in best}
    members = dict(StoryPost.objects.filter(story__in=blogs).order_by("place").values_list("post", "story"))
    loaded, told = posts.public_posts(caller).in_bulk(members), defaultdict(list)
    for post in filter(None, map(loaded.get, members)):
        if (post.language in asked.language or not asked.language) and post.blog_id not in muted:
            told[members[post.pk]].append(post)
    return [_story(told[story][:MOST_POSTS], count) for story, count in blogs.items() if told[story]]


def _story(told: list[Post], blogs: int) -> Story:
    leader = next((post for post in told if post.title), told[0])
    return Story(leader.title, leader.url or None, blogs, told)
