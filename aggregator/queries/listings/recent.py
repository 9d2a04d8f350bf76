"""Chooses the posts that an app keeps a copy of, since it downloads every post that it is told about."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Change, Post, Reader
from aggregator.queries.listings.conditions import listing_conditions
from aggregator.queries.listings.filters import UNDATED, PostFilter

RECENT = timedelta(days=30)
MAX_RECENT_POSTS = 5000


def recent_posts(asked: PostFilter, reader: Reader, arrived_since: datetime | None = None) -> QuerySet[Post]:
    """Returns the newest of a listing's recent posts, and those that the reader has marked unread, in no order.

    A post is recent by its place in the listing or, since it may have an old date or none, by when it was found.
    Bookmarks are never too old.
    """
    now = timezone.now()
    listed = Post.objects.public().filter(listing_conditions([asked], reader, now).whole())
    posts = listed if asked.saved else Post.objects.filter(among(_recent_ids(listed, reader, now - RECENT)))
    # Every recent post has arrived since an earlier time than that, and a long stretch of the log is slow to read.
    if arrived_since and arrived_since > now - RECENT:
        posts = posts.filter(_has_arrived_since(arrived_since))
    return posts


def _recent_ids(listed: QuerySet[Post], reader: Reader, start: datetime) -> set[int]:
    ids = listed.values_list("pk", flat=True)
    lately_listed = ids.filter(listed_at__gte=start).order_by("-listed_at", "-pk")
    lately_imported_undated = ids.filter(UNDATED, found_at__gte=start, archived=False).order_by("-pk")
    lately_found = ids.filter(found_at__gte=start, backlog=False).order_by("-found_at")
    kept_unread = ids.filter(pk__in=reader.marks.filter(read=False).exclude(made_at=None).values("post"))
    recent_ids = set(lately_listed[:MAX_RECENT_POSTS])
    recent_ids.update(lately_imported_undated[: MAX_RECENT_POSTS - len(recent_ids)])
    return recent_ids.union(lately_found[:MAX_RECENT_POSTS], kept_unread[:MAX_RECENT_POSTS])


def _has_arrived_since(moment: datetime) -> Q:
    """Asks the change log, because a post may be found a little before it is stored, and long before it is released."""
    made_public = Change.objects.filter(at__gte=moment, type=Change.Type.POST_CREATED)
    return Q(found_at__gte=moment) | Q(pk__in=made_public.values("object_id"))
