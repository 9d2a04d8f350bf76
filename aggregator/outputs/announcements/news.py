"""Decides which posts an announcer tells of.

A post is queued when it first becomes public. All else is asked when its delay is over, as things then stand.
"""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.models import Announcer, Change, Delivery, Post
from aggregator.queries.listings.conditions import conditions_of
from aggregator.queries.listings.filters import SavableFilter
from aggregator.rules.identity.placement import MAX_NEWS_AGE

MAX_PER_BLOG_PER_DAY = 3
MAY_HAVE_BEEN_POSTED = (Delivery.Status.DELIVERED, Delivery.Status.SENDING, Delivery.Status.UNSURE)


def deliveries_for(announcer: Announcer, changes: list[Change]) -> list[Delivery]:
    """Returns a delivery for each post that these changes make public, if it is news and has had none before."""
    first_changes: dict[int, Change] = {}
    for change in changes:
        if change.type == Change.Type.POST_CREATED:
            first_changes.setdefault(change.object_id, change)
    news = Post.objects.filter(_is_news(announcer, timezone.now()), pk__in=first_changes)
    unqueued = news.exclude(pk__in=announcer.deliveries.values("change__object_id"))
    # If more posts come together than their blog may have announced, the newest are the ones that go.
    post_ids = unqueued.order_by("-listed_at", "-pk").values_list("pk", flat=True)
    delay = timedelta(minutes=announcer.delay_minutes)
    queued = [first_changes[post_id] for post_id in post_ids]
    return [Delivery(announcer=announcer, change=change, next_attempt_at=change.at + delay) for change in queued]


def _is_news(announcer: Announcer, now: datetime) -> Q:
    is_news = Q(backlog=False, found_at__gte=announcer.started_at, listed_at__gt=now - MAX_NEWS_AGE)
    if announcer.restored_at:
        is_news &= Q(published_at__gte=announcer.restored_at) | Q(absent_at__gte=announcer.restored_at)
    return is_news


def kept_out_by_filter(announcer: Announcer, post_ids: list[int]) -> set[int]:
    """Returns those of the public posts that do not pass the announcer's filter."""
    passes = conditions_of([SavableFilter.parse(announcer.filter)], None, timezone.now()).whole()
    ids = Post.objects.public().filter(pk__in=post_ids).values_list("pk", flat=True)
    return set(ids) - set(ids.filter(passes))


def why_not(announcer: Announcer, change: Change, post: Post) -> str:
    """Returns why a public post that passes the filter is not to be announced now, or "" if it is."""
    now = timezone.now()
    itself = Post.objects.filter(pk=post.pk)
    copies = Post.objects.filter(copy_of=post.pk)
    announced = announcer.deliveries.filter(status__in=MAY_HAVE_BEEN_POSTED)
    blogs_last_day = announced.filter(change__blog_id=post.blog_id, last_attempt_at__gt=now - timedelta(days=1))

    if _removals_since(change).exists():
        return "The post was hidden while it waited."
    if not post.blog.announce:
        return "Its blog has announcements switched off."
    if not post.url:
        return "The post has no address to link to."
    if not itself.filter(_is_news(announcer, now)).exists():
        return "The post is no longer news."
    if post.copy_of:
        return "The post is a copy of another."
    if copies.filter(Q(backlog=True) | Q(listed_at__lte=now - MAX_NEWS_AGE)).exists():
        return "Another blog has long had this article."
    if announced.filter(change__object_id__in=copies.values("pk")).exists():
        return "The article has been announced from another blog."
    if blogs_last_day.count() >= MAX_PER_BLOG_PER_DAY:
        return f"Its blog has had {MAX_PER_BLOG_PER_DAY} posts announced within a day."
    return ""


def _removals_since(change: Change) -> QuerySet[Change]:
    later = Change.objects.filter(blog_id=change.blog_id, number__gt=change.number)
    of_the_post = Q(type=Change.Type.POST_REMOVED, object_id=change.object_id)
    return later.filter(of_the_post | Q(type=Change.Type.BLOG_REMOVED))
