"""Reading the change log."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from aggregator.changelog import cursors
from aggregator.changelog.recording import REMOVALS, current_log
from aggregator.core.parameters import Parameters, number, parameter, text
from aggregator.listings import blogs, posts
from aggregator.listings.filters import Ids, any_id
from aggregator.listings.public_fields import Json, blog_json, post_json
from aggregator.models import Blog, Change, ChangeLog, Post

PAGE = 100


@dataclass(frozen=True)
class StreamFilter(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog_id__in=ids))


@dataclass(frozen=True)
class ChangeFilter(StreamFilter):
    limit: int = parameter(number(1, PAGE), "Changes on a page", default=PAGE)


@dataclass(frozen=True)
class LoggedChange:
    """A change, with its post or blog as that is now: None once it has been removed, by this change or a later one."""

    change: Change
    cursor: str
    subject: Post | Blog | None

    def as_json(self, origin: str) -> Json:
        data = None
        if isinstance(self.subject, Post):
            data = post_json(self.subject, origin)
        elif self.subject:
            data = blog_json(self.subject, origin)
        return {"type": self.change.type, "id": self.change.object_id, "data": data, "cursor": self.cursor}


@dataclass(frozen=True)
class ChangePage:
    results: list[LoggedChange]
    cursor: str
    more: bool


def public_rows() -> dict[str, QuerySet[Any]]:
    """By kind. The posts are ready for `load_content`."""
    return {
        "blog": blogs.load_public_fields(blogs.blogs_for(None)),
        "post": posts.with_content_size(posts.public_posts()),
    }


def follow(asked: ChangeFilter, log: ChangeLog | None = None) -> ChangePage:
    """Up to the head of `log`, which is by default the log as it stands now."""
    log = log or current_log()
    if not asked.since:
        return ChangePage([], cursors.head_of(log), False)
    changes = Change.objects.filter(number__gt=cursors.change_number(asked.since, log), number__lte=log.head)
    found = list(changes.filter(*asked.conditions()).order_by("number")[: asked.limit + 1])
    cursors.change_number(asked.since, current_log())  # old changes may have been dropped while we read
    results = with_subjects(found[: asked.limit], log)
    more = len(found) > len(results)
    return ChangePage(results, results[-1].cursor if more else cursors.head_of(log), more)


def with_subjects(changes: Sequence[Change], log: ChangeLog) -> list[LoggedChange]:
    """For the first of the changes: all, unless their posts' content would make too large a page."""
    subjects: dict[str, dict[int, Any]] = {}
    for kind, rows in public_rows().items():
        ids = {change.object_id for change in changes if change.type.startswith(kind)}
        subjects[kind] = {row.pk: row for row in rows.filter(pk__in=ids)}
    found = [
        LoggedChange(
            change,
            cursors.cursor(log, change.number),
            None if change.type in REMOVALS else subjects[change.type.partition(".")[0]].get(change.object_id),
        )
        for change in changes
    ]
    with_posts = [index for index, logged in enumerate(found) if isinstance(logged.subject, Post)]
    loaded = posts.load_content([found[index].subject for index in with_posts])
    return found[: with_posts[loaded]] if loaded < len(with_posts) else found
