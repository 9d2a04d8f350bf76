"""Reading the change log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from aggregator.changelog import cursors
from aggregator.changelog.recording import REMOVALS, current_log
from aggregator.core.parameters import Parameters, spelt
from aggregator.listings import blogs, posts
from aggregator.listings.public_fields import Json, blog_json, post_json
from aggregator.models import Blog, Change, ChangeLog, Post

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

    def document(self, origin: str) -> Json:
        data = None
        if isinstance(self.subject, Post):
            data = post_json(self.subject, origin)
        elif self.subject:
            data = blog_json(self.subject, origin)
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
        return Events([], cursors.cursor(log, log.head), False)
    changes = Change.objects.filter(number__gt=cursors.change_number(asked.since, log), number__lte=log.head)
    if asked.blog is not None:
        changes = changes.filter(blog_id__in=asked.blog)
    found = list(changes.order_by("number")[: asked.limit + 1])
    cursors.change_number(asked.since, current_log())  # old changes may have been dropped while we read
    results = events(found[: asked.limit], log)
    more = len(found) > len(results)
    return Events(results, results[-1].cursor if more else cursors.cursor(log, log.head), more)


def events(changes: Sequence[Change], log: ChangeLog) -> list[Event]:
    """For the first of the changes: all, unless their posts' content would make too large a page."""
    subjects: dict[str, dict[int, Any]] = {}
    for kind, rows in (("post", posts.measured()), ("blog", blogs.visible())):
        ids = {change.object_id for change in changes if change.type.startswith(kind)}
        subjects[kind] = {row.pk: row for row in rows.filter(pk__in=ids)}
    found = [
        Event(
            change,
            cursors.cursor(log, change.number),
            None if change.type in REMOVALS else subjects[change.type.partition(".")[0]].get(change.object_id),
        )
        for change in changes
    ]
    with_posts = [index for index, event in enumerate(found) if isinstance(event.subject, Post)]
    loaded = posts.load_content([found[index].subject for index in with_posts])
    return found[: with_posts[loaded]] if loaded < len(with_posts) else found
