"""A lease is the right to store a blog's posts. Whoever holds it can compare a feed with them with no lock held."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.prepared import prepared
from aggregator.models import Blog, QueueEntry, QueueState
from aggregator.models.queue import QueueQuerySet

LEASE = timedelta(seconds=30)
AFTER_FAILURE = timedelta(seconds=15)  # or a database that takes claims and no posts would have us hammer blogs


def grant(blog_ids: Collection[int], now: datetime) -> list[Blog]:
    """To a worker, which is about to poll them."""
    QueueEntry.objects.filter(pk__in=blog_ids).update(
        state=QueueState.LEASED, lease=_new_lease(), lease_ends_at=now + LEASE, poll_again=False
    )
    return _with_polling_state(blog_ids)


@transaction.atomic
def take_over(blog_id: int) -> Blog:
    """For entries that come without a poll. One in flight, which may hold an older copy, is dropped and done again."""
    entries = QueueEntry.objects.filter(pk=blog_id)
    entries.update(lease=_new_lease())
    soon = timezone.now() + timedelta(seconds=2)
    entries.filter(state=QueueState.LEASED).update(state=QueueState.REQUESTED, due_at=soon)
    return Blog.objects.with_polling_state().get(pk=blog_id)


def lock_if_held(leased: Blog) -> Blog | None:
    """The blog as it is now. None where the lease is lost: it lapsed, or an admin has changed the blog."""
    return next(iter(lock_those_held([leased])), None)


def lock_those_held(leased: list[Blog]) -> list[Blog]:
    held = {(blog.pk, blog.queue.lease) for blog in leased}
    return [blog for blog in _locked([blog.pk for blog in leased]) if (blog.pk, blog.queue.lease) in held]


@prepared
def _locked(blog_ids: list[int]) -> QuerySet[Blog]:
    return Blog.objects.locked().filter(pk__in=blog_ids)


@prepared
def _with_polling_state(blog_ids: Collection[int]) -> QuerySet[Blog]:
    return Blog.objects.with_polling_state().filter(pk__in=blog_ids)


def renew(blogs: list[Blog]) -> None:
    if blogs:
        _still_held(blogs).update(lease_ends_at=timezone.now() + LEASE)


def hand_back(blogs: list[Blog], *, after_failure: bool) -> None:
    """Ends leases early, so that a worker's shutdown delays no blog."""
    _still_held(blogs).reschedule(timezone.now() + (AFTER_FAILURE if after_failure else timedelta(0)))


def _new_lease() -> int:
    return secrets.randbits(62) + 1


def _still_held(blogs: list[Blog]) -> QueueQuerySet:
    return QueueEntry.objects.filter(pk__in=[blog.pk for blog in blogs], lease__in={blog.queue.lease for blog in blogs})
