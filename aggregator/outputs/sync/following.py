"""Reads pages of the change log, with the posts and blogs that the changes are about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from aggregator.core.parameters import number, parameter
from aggregator.models import Blog, Caller, Change, ChangeLog, Post
from aggregator.outputs.sync.followed_blogs import followed_by
from aggregator.outputs.sync.narrowing import ChangeSummary, StreamFilter, Treatment
from aggregator.queries.listings import blogs, posts
from aggregator.queries.listings.conditions import require_reader
from aggregator.queries.listings.public_fields import Json, blog_json, post_json
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import REMOVALS, current_log

MAX_CHANGES_PER_PAGE = 100


@dataclass(frozen=True)
class ChangeFilter(StreamFilter):
    limit: int = parameter(number(1, MAX_CHANGES_PER_PAGE), "Changes on a page", default=MAX_CHANGES_PER_PAGE)


@dataclass(frozen=True)
class LoggedChange:
    """Pairs a change with the present state of its post or blog.

    The subject is None if it has been removed, whether by this change or by a later one.
    """

    change: Change
    cursor: str
    subject: Post | Blog | None

    @property
    def summary(self) -> ChangeSummary:
        if isinstance(self.subject, Post):
            return ChangeSummary(self.change.type, self.change.blog_id, self.subject.language, self.subject.categories)
        return ChangeSummary(self.change.type, self.change.blog_id)

    def without_data(self) -> "LoggedChange":
        return replace(self, subject=None)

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


def public_rows(content: bool = True) -> dict[str, QuerySet[Any]]:
    """Returns the public blogs and posts under the keys "blog" and "post".

    With `content`, the posts are ready to be passed to `load_content`.
    """
    return {
        "blog": blogs.load_public_fields(blogs.blogs_for(None)),
        "post": posts.with_content_size(posts.public_posts()) if content else posts.public_posts(),
    }


def follow(
    asked: ChangeFilter, content: bool = True, log: ChangeLog | None = None, caller: Caller = None
) -> ChangePage:
    """Returns a page of the changes after the filter's cursor, going no further than the head of `log`.

    By default `log` is the log as it stands. With no cursor, the page is empty and its cursor is the head.
    """
    reader = require_reader("following", caller) if asked.following else None
    log = log or current_log()
    if not asked.since:
        return ChangePage([], cursors.head_of(log), more=False)
    after = cursors.change_number(asked.since, log)
    changes = Change.objects.filter(asked.not_left_out(), number__gt=after, number__lte=log.head)
    if reader:
        changes = changes.filter(followed_by(reader.pk).condition())
    found = list(changes.order_by("number")[: asked.limit + 1])
    # Check the cursor again, because old changes may have been dropped during the query.
    cursors.change_number(asked.since, current_log())

    page = with_subjects(found[: asked.limit], log, content)
    results = []
    for logged in page:
        treatment = asked.treatment_of(logged.summary)
        if treatment is Treatment.WHOLE:
            results.append(logged)
        elif treatment is Treatment.WITHOUT_DATA:
            results.append(logged.without_data())
    more = len(found) > len(page)
    return ChangePage(results, page[-1].cursor if more else cursors.head_of(log), more)


def with_subjects(changes: Sequence[Change], log: ChangeLog, content: bool = True) -> list[LoggedChange]:
    """Loads the post or blog of each change.

    The list that is returned stops early if the posts' content would make too large a page.
    """
    subjects: dict[str, dict[int, Any]] = {}
    for kind, rows in public_rows(content).items():
        ids = {change.object_id for change in changes if change.type.startswith(kind)}
        subjects[kind] = {row.pk: row for row in rows.filter(pk__in=ids)}

    found = []
    for change in changes:
        kind = change.type.partition(".")[0]
        subject = None if change.type in REMOVALS else subjects[kind].get(change.object_id)
        found.append(LoggedChange(change, cursors.cursor(log, change.number), subject))
    return _load_content_that_fits(found) if content else found


def _load_content_that_fits(changes: list[LoggedChange]) -> list[LoggedChange]:
    """Loads the posts' content, and returns the changes that come before the first post that does not fit."""
    post_indexes = [index for index, logged in enumerate(changes) if isinstance(logged.subject, Post)]
    loaded_count = posts.load_content([changes[index].subject for index in post_indexes])
    if loaded_count < len(post_indexes):
        return changes[: post_indexes[loaded_count]]
    return changes
