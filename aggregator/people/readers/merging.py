"""Merges two readers into one. Apart from their digests, the result does not depend on which of the two is kept.

The marks and picks of both get new numbers, above any cursor that a device of either reader can hold, so each device
catches up in the usual way.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.db.models import F, Max
from django.db.models.functions import Greatest

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict
from aggregator.models import Mark, Ownership, Pick, Reader
from aggregator.people.readers import listing_marks, lists, mark_storage, picks
from aggregator.people.readers.mark_folding import fold_if_due
from aggregator.people.readers.mark_storage import MarksByBlog
from aggregator.people.readers.syncing import numbering
from aggregator.queries.read_state import BlogMarks

EMAIL_FIELDS = ("email", "email_language", "email_key", "email_is_confirmed", "warned_of")


def merge(kept: Reader, other: Reader) -> None:
    """Moves all that `other` has to `kept`, and deletes `other`. The caller's transaction must have locked both."""
    Reader.objects.filter(pk=kept.pk).update(
        last_mark=Greatest(F("last_mark"), other.last_mark),
        mark_floor=Greatest(F("mark_floor"), other.mark_floor),
        pick_floor=Greatest(F("pick_floor"), other.pick_floor),
        seen_on=max(kept.seen_on, other.seen_on),
    )
    other.devices.update(reader=kept)
    other.app_passwords.update(reader=kept)
    other.ended_follows.update(reader=kept)
    other.lists.update(reader=kept)
    lists.note_change(kept)
    lists.refuse_too_many(kept)
    lists.refuse_too_large(kept)
    _merge_ownerships(kept, other)
    with numbering(kept) as numbers:
        _merge_picks(kept, other, numbers)
        _merge_marks(kept, other, numbers)
    other.delete()
    fold_if_due(kept)


def _merge_picks(kept: Reader, other: Reader, numbers: Iterator[int]) -> None:
    """Keeps every pick that either reader has, even if the other reader once had that pick and removed it."""
    both = Pick.objects.filter(reader__in=[kept, other])
    merged = {}
    for pick in both.order_by("number").values("kind", "post_id", "blog_id", "removed"):
        subject = (pick["kind"], pick["post_id"], pick["blog_id"])
        if subject not in merged or not pick["removed"]:
            merged[subject] = pick
    both.delete()
    rows = [Pick(reader=kept, number=next(numbers), **pick) for pick in merged.values()]
    Pick.objects.bulk_create(rows)
    picks.keep_within_limits(kept, numbers)


def _merge_marks(kept: Reader, other: Reader, numbers: Iterator[int]) -> None:
    """Marks a post read if either reader has read it."""
    ours = mark_storage.load_marks(kept.marks.all())
    theirs = mark_storage.load_marks(other.marks.all())
    archived = set(Mark.objects.filter(reader__in=[kept, other], post__archived=True).values_list("post", flat=True))
    merged: MarksByBlog = defaultdict(BlogMarks)
    for blog_id in ours.keys() | theirs.keys():
        sides = (ours[blog_id], theirs[blog_id])
        ends = [side.up_to_post for side in sides if side.up_to_post is not None]
        merged[blog_id].up_to_post = max(ends, default=None)
        for post_id in ours[blog_id].posts.keys() | theirs[blog_id].posts.keys():
            if post_id in archived:
                # An archived post is read by default, which is no sign that anybody read it. Only its own marks count.
                merged[blog_id].posts[post_id] = any(side.posts.get(post_id) for side in sides)
            else:
                merged[blog_id].posts[post_id] = any(side.is_read(post_id) for side in sides)
    timed = Mark.objects.filter(reader__in=[kept, other]).exclude(made_at=None)
    latest_times = dict(timed.values_list("post").annotate(Max("made_at")))
    mark_storage.save_marks(kept, merged, numbers, latest_times)
    other.listing_marks.update(reader=kept)
    listing_marks.forget_oldest(kept)


def _merge_ownerships(kept: Reader, other: Reader) -> None:
    for theirs in other.ownerships.all():
        if ours := kept.ownerships.filter(blog=theirs.blog_id).first():
            _keep_one_ownership(ours, theirs)
    other.ownerships.update(reader=kept)
    if kept.ownerships.count() > Ownership.MAX_PER_READER:
        raise Conflict(f"A reader may have {Ownership.MAX_PER_READER} claims to blogs.", Code.TOO_MANY_CLAIMS)


def _keep_one_ownership(first: Ownership, second: Ownership) -> None:
    """Of two claims to one blog, keeps the one that was proved last, whose proof the blog is likeliest to show still.

    The claim that stays takes over the other's move, waiting or answered, if it has none, and its email if better.
    """
    dropped, staying = sorted([first, second], key=_proof_rank)
    values = {"wanted_feed_url": staying.wanted_feed_url or dropped.wanted_feed_url}
    if not staying.move_answer and not values["wanted_feed_url"]:
        values.update({name: getattr(dropped, name) for name in Ownership.NO_MOVE_ANSWER})
    if _email_rank(dropped) > _email_rank(staying):
        values.update({name: getattr(dropped, name) for name in EMAIL_FIELDS})
    dropped.delete()
    Ownership.objects.filter(pk=staying.pk).update(**values)


def _proof_rank(ownership: Ownership) -> tuple[bool, datetime, int]:
    return ownership.verified_at is not None, ownership.verified_at or ownership.created_at, ownership.pk


def _email_rank(ownership: Ownership) -> tuple[bool, bool]:
    """Ranks a confirmed email above an unconfirmed one, and that above none."""
    return ownership.email_is_confirmed, bool(ownership.email)
