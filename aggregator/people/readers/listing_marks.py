"""Says which posts a mark on a whole listing is about, and which of them a later decision has settled.

A device that was offline sends its marks late, each with the time at which it was made. The later decision about a
post wins. So a mark on one post keeps its time, and a reader's last marks on listings are kept as they were made.
"""

from dataclasses import replace
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from aggregator.models import Change, ListingMark, Post, Reader
from aggregator.queries.listings.conditions import conditions_of, with_saved_list
from aggregator.queries.listings.filters import PostFilter
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log

MAX_KEPT_PER_READER = 100


def describe(
    reader: Reader, asked: PostFilter, *, read: bool, made_at: datetime, up_to: str, found_by: datetime | None
) -> ListingMark:
    """Returns an unsaved mark. It spares what became public after it was made, or after the change cursor `up_to`.

    `unread` is ignored, so that the filter which marked some posts read still finds them for an undo.
    """
    filters = [replace(post_filter, unread=False).chosen() for post_filter in with_saved_list(asked, reader)]
    log = current_log()
    up_to_change = cursors.change_number(up_to, log, "up_to") if up_to else log.head
    if next_change := Change.objects.filter(at__gt=made_at).order_by("at", "number").first():
        up_to_change = min(up_to_change, next_change.number - 1)
    return ListingMark(
        reader=reader, read=read, made_at=made_at, filters=filters, up_to_change=up_to_change, found_by=found_by
    )


def is_covered_by(mark: ListingMark) -> Q:
    """Returns the condition that the mark is about a post.

    A listing shows one post for all the matching copies of an article, so all of those copies are covered.
    """
    conditions = conditions_of([PostFilter.parse(chosen) for chosen in mark.filters], mark.reader, mark.made_at)
    later_posts = Change.objects.filter(number__gt=mark.up_to_change, type=Change.Type.POST_CREATED)
    is_covered = conditions.for_every_match() & ~Q(pk__in=later_posts.values("object_id"))
    if mark.found_by:
        is_covered &= ~Q(found_at__gt=mark.found_by)
    return is_covered


def not_marked_since(posts: QuerySet[Post], reader: Reader, *, read: bool, moment: datetime) -> QuerySet[Post]:
    """Returns those of the posts that a mark which was made at this moment may still change."""
    posts = posts.exclude(Exists(reader.marks.filter(post=OuterRef("pk"), made_at__gt=moment)))
    for later in reader.listing_marks.filter(made_at__gt=moment, read=not read):
        posts = posts.exclude(is_covered_by(later))
    return posts


def remember(mark: ListingMark) -> None:
    mark.save()
    forget_oldest(mark.reader)


def forget_oldest(reader: Reader) -> None:
    oldest = reader.listing_marks.order_by("-made_at", "-pk").values("pk")[MAX_KEPT_PER_READER:]
    reader.listing_marks.filter(pk__in=oldest).delete()
