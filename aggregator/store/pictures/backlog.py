"""Measures the pictures of the newest public posts, so that a card has its details before a reader meets it.

Each run does a little. That spares the blogs, and spreads the changes that it logs over time. An older post is measured
when somebody first asks for its thumbnail, so that loading an archive does not download years of images.
"""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core import disk
from aggregator.core.addresses import host_of
from aggregator.core.steps import Steps, run_together
from aggregator.core.stopping import stopping
from aggregator.models import Picture, Post
from aggregator.models.posts import UNMEASURED
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import should_wait_for_import
from aggregator.store.changelog.recording import current_log
from aggregator.store.pictures import details, thumbnails
from aggregator.store.pictures.links import POST_COLUMNS, picture_key

JOB = "measuring pictures"
LEASE = timedelta(minutes=1)
NEWEST_POSTS = 5000
MAX_POSTS_PER_RUN = 50  # Each post that gets its details is a change in the log.
MAX_FETCHES_PER_RUN = 12
MAX_FETCHES_PER_HOST = 4  # in one run


def any_due() -> bool:
    # `exists()` would drop the order, without which the database may read the whole table rather than the index.
    return settings.THUMBNAILS and _due_posts().values("pk").first() is not None


def measure_some() -> None:
    """Measures the newest posts that lack their details, from what is stored if it can, and otherwise by fetching."""
    if not any_due() or disk.is_full() or should_wait_for_import(current_log().head - 1):
        return
    with job_state.exclusive(JOB, LEASE) as is_ours:
        if not is_ours:
            return
        posts = list(_due_posts().only(*POST_COLUMNS, "listed_at")[:MAX_POSTS_PER_RUN])
        unknown = _give_stored_details(posts)
        fetches = (_fetch(post) for post in _few_from_each_host(unknown) if not stopping.is_set())
        run_together(fetches, MAX_FETCHES_PER_RUN)


def _due_posts() -> QuerySet[Post]:
    is_due = Q(picture_retry_at=None) | Q(picture_retry_at__lte=timezone.now())
    due = Post.objects.public().filter(UNMEASURED, is_due).order_by("-listed_at")
    times = Post.objects.order_by("-listed_at").values_list("listed_at", flat=True)
    first_too_old = times[NEWEST_POSTS:].first()
    return due.filter(listed_at__gt=first_too_old) if first_too_old else due


def _give_stored_details(posts: list[Post]) -> list[Post]:
    """Deals with the posts whose pictures need no request now, and returns the others."""
    pictures = Picture.objects.in_bulk({picture_key(post) for post in posts})
    known = {key: found for key, picture in pictures.items() if (found := thumbnails.stored_details(picture))}
    details.give([post.pk for post in posts if picture_key(post) in known], known)

    unknown = []
    for post in posts:
        key = picture_key(post)
        if key in known:
            continue
        if key in pictures and thumbnails.has_failed(pictures[key]):
            _wait_or_give_up(post, pictures[key])
        else:
            unknown.append(post)
    return unknown


def _wait_or_give_up(post: Post, picture: Picture) -> None:
    """Takes a post whose image has failed out of the way of older ones, until its next try or for good."""
    if picture.failures >= thumbnails.FAILURES_WHEN_DEAD:
        thumbnails.give_up(post)
    else:
        Post.objects.filter(pk=post.pk, image_url=post.image_url).update(picture_retry_at=picture.retry_at)


def _few_from_each_host(posts: list[Post]) -> list[Post]:
    """Chooses the posts whose images one run fetches, with one post for each image."""
    chosen: dict[str, Post] = {}
    fetches_by_host: Counter[str] = Counter()
    for post in posts:
        host = host_of(post.image_url)
        if post.image_url not in chosen and fetches_by_host[host] < MAX_FETCHES_PER_HOST:
            chosen[post.image_url] = post
            fetches_by_host[host] += 1
    return list(chosen.values())[:MAX_FETCHES_PER_RUN]


def _fetch(post: Post) -> Steps[bool]:
    """Makes the post's thumbnails. They count as last used when it was listed, so they evict none that is in use."""
    return thumbnails.make(post, used_at=min(post.listed_at, timezone.now()))
