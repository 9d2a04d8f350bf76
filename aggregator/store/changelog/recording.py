"""Writing the change log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from aggregator.core.db.bulk_rows import insert_values, write
from aggregator.core.db.prepared import prepared
from aggregator.models import Change, ChangeLog, Post
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.totals.counting import TotalsDelta

Type = Change.Type
REMOVALS = (Type.POST_REMOVED, Type.BLOG_REMOVED)
ADVANCE = "UPDATE aggregator_changelog SET head = %s, last_removal = coalesce(%s, last_removal)"


@dataclass
class Recorder:
    changes: list[tuple[str, int, int]] = field(default_factory=list)
    totals: TotalsDelta = field(default_factory=TotalsDelta)
    withdraws_text: bool = False  # so that caches and the snapshot treat these changes as they do a removal

    _head: int | None = None

    def blog(self, change: Type, blog_id: int) -> None:
        self.changes.append((change, blog_id, blog_id))

    def posts(self, change: Type, blog_id: int, post_ids: Iterable[int]) -> None:
        self.changes += [(change, post_id, blog_id) for post_id in post_ids]

    def post_updated(self, post: Post) -> None:
        if post.visible:
            self.posts(Type.POST_UPDATED, post.blog_id, [post.pk])

    def lock(self) -> int:
        """Gives the head. The log then stays locked until the commit, so take no further lock."""
        self._head = locked_log().head if self._head is None else self._head
        return self._head

    def finish(self) -> None:
        """Numbers the changes, which locks the log too. That lock also guards the totals."""
        if self.changes:
            _write(self.changes, self.lock(), self.withdraws_text)
        if self.totals:
            self.lock()
            self.totals.save()


@contextmanager
def recording(*, allowed_on_mirror: bool = False) -> Iterator[Recorder]:
    """The transaction in which blogs and posts are changed. Its changes are numbered as it ends.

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
    return _locked_logs()[0]


def current_log() -> ChangeLog:
    return _logs()[0]


_logs = prepared(ChangeLog.objects.all)
_locked_logs = prepared(ChangeLog.objects.select_for_update)


def _write(changes: list[tuple[str, int, int]], head: int, withdraws_text: bool) -> None:
    now = timezone.now()
    numbered = list(enumerate(changes, head + 1))
    rows = [
        {"number": number, "type": change, "object_id": object_id, "blog_id": blog_id, "at": now}
        for number, (change, object_id, blog_id) in numbered
    ]
    insert_values(Change, rows)
    last_removal = max((number for number, (it, *_) in numbered if it in REMOVALS or withdraws_text), default=None)
    write(ADVANCE, [head + len(changes), last_removal])
