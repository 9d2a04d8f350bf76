"""Writes the change log. Every change to a blog or a post is made inside `recording()`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.db.prepared import prepared
from aggregator.models import Change, ChangeLog, Post
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.totals.counting import TotalsDelta

Type = Change.Type
REMOVALS = (Type.POST_REMOVED, Type.BLOG_REMOVED)


class UnnumberedChange(NamedTuple):
    type: Type
    object_id: int
    blog_id: int


@dataclass
class Recorder:
    """Collects one transaction's changes and what they do to the totals, and saves both as the transaction ends."""

    changes: list[UnnumberedChange] = field(default_factory=list)
    totals: TotalsDelta = field(default_factory=TotalsDelta)
    # Set this when a change takes text out of public view. Caches and the snapshot then treat it as a removal.
    withdraws_text: bool = False

    _locked_log: ChangeLog | None = None

    def blog(self, change: Type, blog_id: int) -> None:
        self.changes.append(UnnumberedChange(change, blog_id, blog_id))

    def posts(self, change: Type, blog_id: int, post_ids: Iterable[int]) -> None:
        self.changes += [UnnumberedChange(change, post_id, blog_id) for post_id in post_ids]

    def post_updated(self, post: Post) -> None:
        if post.visible:
            self.posts(Type.POST_UPDATED, post.blog_id, [post.pk])

    def lock(self) -> ChangeLog:
        """Locks the change log until the commit. The transaction must take no further lock after this one."""
        if self._locked_log is None:
            self._locked_log = locked_log()
        return self._locked_log

    def finish(self) -> None:
        if self.changes:
            self._save_changes()
        if self.totals:
            self.totals.save(self.lock())

    def _save_changes(self) -> None:
        log = self.lock()
        now = timezone.now()
        rows = []
        for change in self.changes:
            log.head += 1
            rows.append({"number": log.head, "at": now, **change._asdict()})
            if change.type in REMOVALS or self.withdraws_text:
                log.last_removal = log.head
        insert_values(Change, rows)
        log.save(update_fields=["head", "last_removal"])


@contextmanager
def recording(*, allowed_on_mirror: bool = False) -> Iterator[Recorder]:
    """Opens the transaction in which blogs and posts are changed. Its changes are numbered as it ends.

    The counter's row stays locked until the commit, so numbers become visible in order and a rollback leaves no gap.
    It is the last lock taken, so that writers wait for each other as briefly as can be, and never in a circle.
    """
    if not allowed_on_mirror:
        refuse_on_mirror()
    with transaction.atomic():
        recorder = Recorder()
        yield recorder
        recorder.finish()


def locked_log() -> ChangeLog:
    return ChangeLog.objects.select_for_update().get()


def current_log() -> ChangeLog:
    return _all_logs()[0]


@prepared
def _all_logs() -> QuerySet[ChangeLog]:
    """There is one row. Each web process reads it for every uncached page, and four times a second besides."""
    return ChangeLog.objects.all()
