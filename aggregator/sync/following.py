"""Reading the change log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from aggregator.listings import blogs, posts
from aggregator.listings.documents import Document, blog_document, post_document
from aggregator.listings.parameters import Parameters, spelt
from aggregator.models import Blog, Change, ChangeLog, Post
from aggregator.sync import positions
from aggregator.sync.changes import REMOVALS, current_log

PAGE = 100


@dataclass(frozen=True)
class ChangeFilter:
    since: str = ""
    blog: tuple[int, ...] | None = None
    limit: int = PAGE

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        read = Parameters(given)
        return cls(read.text("since"), read.ids("blog"), read.number("limit", PAGE, 1, PAGE))

    def spelt(self) -> dict[str, str]:
        return spelt(vars(self))


@dataclass(frozen=True)
class Event:
    """A change, with its post or blog as that is now: None once it has been removed, by this change or a later one."""

    change: Change
    cursor: str
    subject: Post | Blog | None

    def document(self, origin: str) -> Document:
        data = None
        if isinstance(self.subject, Post):
            data = post_document(self.subject, origin)
        elif self.subject:
            data = blog_document(self.subject, origin)
        return {"type": self.change.type, "id": self.change.object_id, "data": data, "cursor": self.cursor}


@dataclass(frozen=True)
class Events:
    results: list[Event]
    cursor: str
    more: bool


def follow(asked: ChangeFilter, log: ChangeLog | None = None) -> Events:
    """Up to the head of `log`, which is by default the log as it stands now."""
    log = log or current_log()
    if not asked.since:
        return Events([], positions.cursor(log, log.head), False)
    changes = Change.objects.filter(number__gt=positions.change_number(asked.since, log), number__lte=log.head)
    if asked.blog is not None:
        changes = changes.filter(blog_id__in=asked.blog)
    found = list(changes.order_by("number")[: asked.limit + 1])
    positions.change_number(asked.since, current_log())  # old changes may have been dropped while we read
    results = events(found[: asked.limit], log)
    more = len(found) > len(results)
    return Events(results, results[-1].cursor if more else positions.cursor(log, log.head), more)


def events(changes: Sequence[Change], log: ChangeLog) -> list[Event]:
    """For the first of the changes: all, unless their posts' content would make too large a page."""
    subjects: dict[str, dict[int, Any]] = {}
    for kind, rows in (("post", posts.measured()), ("blog", blogs.visible())):
        ids = {change.object_id for change in changes if change.type.startswith(kind)}
        subjects[kind] = {row.pk: row for row in rows.filter(pk__in=ids)}
    found = [
        Event(
            change,
            positions.cursor(log, change.number),
            None if change.type in REMOVALS else subjects[change.type.partition(".")[0]].get(change.object_id),
        )
        for change in changes
    ]
    with_posts = [index for index, event in enumerate(found) if isinstance(event.subject, Post)]
    loaded = posts.load_content([found[index].subject for index in with_posts])
    return found[: with_posts[loaded]] if loaded < len(with_posts) else found
