"""Writing the change log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection, transaction
from django.utils import timezone

from aggregator.core.bulk_rows import insert_rows
from aggregator.core.prepared import prepared
from aggregator.models import Change, ChangeLog, Post
from aggregator.site.counting import Gains
from aggregator.site.mirror import refuse_on_mirror

Type = Change.Type
REMOVALS = (Type.POST_REMOVED, Type.BLOG_REMOVED)
ADVANCE = "UPDATE aggregator_changelog SET head = head + %s RETURNING head"


@dataclass
class Recorder:
    changes: list[tuple[str, int, int]] = field(default_factory=list)
    gains: Gains = field(default_factory=Gains)
    withdraws_text: bool = False  # so that caches and the snapshot treat these changes as they do a removal

    def blog(self, change: Type, blog_id: int) -> None:
        self.changes.append((change, blog_id, blog_id))

    def posts(self, change: Type, blog_id: int, post_ids: Iterable[int]) -> None:
        self.changes += [(change, post_id, blog_id) for post_id in post_ids]

    def post_updated(self, post: Post) -> None:
        if post.visible:
            self.posts(Type.POST_UPDATED, post.blog_id, [post.pk])

    def forget_posts(self, post_ids: set[int]) -> None:
        self.changes = [it for it in self.changes if not (it[0].startswith("post") and it[1] in post_ids)]

    def lock(self) -> None:
        """The log then stays locked until the commit, so take no further lock."""
        with connection.cursor() as cursor:
            cursor.execute(ADVANCE, [0])

    def flush(self) -> None:
        """Numbers the changes so far, which locks the log too. That lock also guards the totals."""
        if self.changes:
            _write(self.changes, self.withdraws_text)
            self.changes = []
            self.gains.save()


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
        recorder.flush()


def locked_log() -> ChangeLog:
    return ChangeLog.objects.select_for_update().get()


def current_log() -> ChangeLog:
    return _logs()[0]


_logs = prepared(ChangeLog.objects.all)


def _write(changes: list[tuple[str, int, int]], withdraws_text: bool) -> None:
    with connection.cursor() as cursor:
        cursor.execute(ADVANCE, [len(changes)])
        now, first = timezone.now(), cursor.fetchone()[0] - len(changes) + 1
    rows = [
        Change(number=number, type=change, object_id=object_id, blog_id=blog_id, at=now)
        for number, (change, object_id, blog_id) in enumerate(changes, first)
    ]
    insert_rows(rows)
    if removals := [row.number for row in rows if row.type in REMOVALS or withdraws_text]:
        ChangeLog.objects.update(last_removal=removals[-1])
