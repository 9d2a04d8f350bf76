"""Chooses the posts that an app keeps a copy of, since it downloads every post that it is told about."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.core.db.prepared import LazyQuery
from aggregator.models import Change, Mark, Post, Reader
from aggregator.queries.listings.conditions import listing_conditions
from aggregator.queries.listings.filters import UNDATED, PostFilter
from aggregator.queries.listings.post_rows import first_ids

RECENT = timedelta(days=30)
MAX_RECENT_POSTS = 5000


def recent_posts(asked: PostFilter, reader: Reader, arrived_since: datetime | None = None) -> QuerySet[Post]:
    """Returns the newest of a listing's recent posts, and those that the reader has marked unread, in no order.

    A post is recent by its place in the listing or, since it may have an old date or none, by when it was found.
    Bookmarks are never too old.
    """
    now = timezone.now()
    is_listed = listing_conditions([asked], reader, now).whole()
    if asked.saved:
        posts = Post.objects.public().filter(is_listed)
    else:
        posts = Post.objects.filter(among(_recent_ids(is_listed, reader, now - RECENT)))
    # Every recent post has arrived since an earlier time than that, and a long stretch of the log is slow to read.
    if arrived_since and arrived_since > now - RECENT:
        posts = posts.filter(_has_arrived_since(arrived_since))
    return posts


def _recent_ids(is_listed: Q, reader: Reader, start: datetime) -> set[int]:
    def first_listed(condition: Q, *ordering: str) -> list[int]:
        return first_ids(is_listed & condition, ordering=ordering, count=MAX_RECENT_POSTS)

    lately_listed = first_listed(Q(listed_at__gte=start), "-listed_at", "-pk")
    lately_imported_undated = first_listed(UNDATED & Q(found_at__gte=start, archived=False), "-pk")
    newest = (lately_listed + lately_imported_undated)[:MAX_RECENT_POSTS]
    lately_found = first_listed(Q(found_at__gte=start, backlog=False), "-found_at")
    kept_unread = first_listed(Q(pk__in=LazyQuery(_ids_kept_unread, reader.pk)))
    return {*newest, *lately_found, *kept_unread}


def _ids_kept_unread(reader_id: int) -> QuerySet[Any, int]:
    """Selects the posts that the reader has marked unread one by one. No other mark has a time."""
    marks = Mark.objects.filter(reader=reader_id, read=False).exclude(made_at=None)
    return marks.values_list("post", flat=True)


def _has_arrived_since(moment: datetime) -> Q:
    """Asks the change log, because a post may be found a little before it is stored, and long before it is released."""
    made_public = Change.objects.filter(at__gte=moment, type=Change.Type.POST_CREATED)
    return Q(found_at__gte=moment) | Q(pk__in=made_public.values("object_id"))
