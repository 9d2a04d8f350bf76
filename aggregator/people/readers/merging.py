"""Making two readers one. What comes of it does not depend on which of the two is kept.

The marks and picks of both are numbered anew, above any cursor that a device of either can hold, so each device catches
up as it always does.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.db.models import F
from django.db.models.functions import Greatest

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.errors import Conflict
from aggregator.models import Mark, Ownership, Pick, Reader
from aggregator.people.readers import lists, mark_storage, picks
from aggregator.people.readers.mark_storage import BlogMarks, MarksByBlog
from aggregator.people.readers.syncing import numbering

ADDRESS_FIELDS = ("email", "email_key", "email_is_confirmed", "warned_of")


def merge(kept: Reader, other: Reader) -> None:
    """Moves all that the other reader has, and deletes it. The caller's transaction must have locked both."""
    Reader.objects.filter(pk=kept.pk).update(
        last_mark=Greatest(F("last_mark"), other.last_mark),
        mark_floor=Greatest(F("mark_floor"), other.mark_floor),
        pick_floor=Greatest(F("pick_floor"), other.pick_floor),
        seen_on=max(kept.seen_on, other.seen_on),
    )
    other.devices.update(reader=kept)
    other.lists.update(reader=kept)
    lists.refuse_too_many(kept)
    lists.refuse_too_large(kept)
    _merge_claims(kept, other)
    with numbering(kept) as numbers:
        _merge_picks(kept, other, numbers)
        _merge_marks(kept, other, numbers)
    other.delete()


def _merge_picks(kept: Reader, other: Reader, numbers: Iterator[int]) -> None:
    """A pick that either reader has is kept, even if the other once had it and removed it."""
    both = Pick.objects.filter(reader__in=[kept, other])
    merged = {}
    for pick in both.order_by("number").values("kind", "post_id", "blog_id", "removed"):
        subject = (pick["kind"], pick["post_id"], pick["blog_id"])
        if subject not in merged or not pick["removed"]:
            merged[subject] = pick
    both.delete()
    rows = [{"reader_id": kept.pk, "number": next(numbers), **pick} for pick in merged.values()]
    insert_values(Pick, rows)
    picks.keep_within_limits(kept, numbers)


def _merge_marks(kept: Reader, other: Reader, numbers: Iterator[int]) -> None:
    """A post is read if either reader has read it. Of an archived post, only its own marks say anything."""
    ours, theirs = mark_storage.load_marks(kept), mark_storage.load_marks(other)
    archived = set(Mark.objects.filter(reader__in=[kept, other], post__archived=True).values_list("post", flat=True))
    merged: MarksByBlog = defaultdict(BlogMarks)
    for blog_id in ours.keys() | theirs.keys():
        sides = (ours[blog_id], theirs[blog_id])
        ends = [side.up_to_post for side in sides if side.up_to_post is not None]
        merged[blog_id].up_to_post = max(ends, default=None)
        for post_id in ours[blog_id].posts.keys() | theirs[blog_id].posts.keys():
            if post_id in archived:
                merged[blog_id].posts[post_id] = any(side.posts.get(post_id) for side in sides)
            else:
                merged[blog_id].posts[post_id] = any(side.is_read(post_id, archived=False) for side in sides)
    mark_storage.save_marks(kept, merged, numbers)
    mark_storage.keep_within_limits(kept, numbers)


def _merge_claims(kept: Reader, other: Reader) -> None:
    for theirs in other.ownerships.all():
        if ours := kept.ownerships.filter(blog=theirs.blog_id).first():
            _keep_one_claim(ours, theirs)
    other.ownerships.update(reader=kept)
    if kept.ownerships.count() > Ownership.MOST:
        raise Conflict(f"A reader may have {Ownership.MOST} claims to blogs.")


def _keep_one_claim(*claims: Ownership) -> None:
    """Of two claims to one blog, the one that was proved last stays, since the blog is likeliest to show its proof."""
    dropped, staying = sorted(claims, key=_standing)
    gained = {"wanted_feed_url": staying.wanted_feed_url or dropped.wanted_feed_url}
    if (dropped.email_is_confirmed, bool(dropped.email)) > (staying.email_is_confirmed, bool(staying.email)):
        gained |= {name: getattr(dropped, name) for name in ADDRESS_FIELDS}
    dropped.delete()
    Ownership.objects.filter(pk=staying.pk).update(**gained)


def _standing(claim: Ownership) -> tuple[bool, datetime, int]:
    return claim.verified_at is not None, claim.verified_at or claim.created_at, claim.pk
