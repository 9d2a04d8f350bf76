"""Reading the change log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from aggregator.core.parameters import Parameters, number, parameter, text
from aggregator.models import Blog, Change, ChangeLog, Post
from aggregator.queries.listings import blogs, posts
from aggregator.queries.listings.conditions import conditions_of
from aggregator.queries.listings.filters import LOWER_CASE, Ids, SavableFilter, Texts, any_id, any_text
from aggregator.queries.listings.public_fields import Json, blog_json, post_json
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import REMOVALS, current_log

PAGE = 100
OTHERS = "An update to any other post comes with no data, since it may have just left"


class Filing(NamedTuple):
    """Of a post, as it is now. One that has been removed has none of either."""

    language: str = ""
    categories: Sequence[str] = ()


@dataclass(frozen=True)
class StreamFilter(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog_id__in=ids))
    language: Texts = any_text(LOWER_CASE, f"BCP 47 codes. {OTHERS}")
    category: Texts = any_text(LOWER_CASE, f"Slugs. {OTHERS}")

    @property
    def is_narrow(self) -> bool:
        return self.blog is not None or bool(self.language or self.category)

    @cached_property
    def _as_sets(self) -> tuple[frozenset[int], frozenset[str], frozenset[str]]:
        """Thousands of streams may each name 500 values, and each asks about every change."""
        return frozenset(self.blog or ()), frozenset(self.language), frozenset(self.category)

    def follows(self, blog_id: int) -> bool:
        return self.blog is None or blog_id in self._as_sets[0]

    def wants(self, filing: Filing | None) -> bool:
        """A change to a blog has no filing, and is wanted in every language and category."""
        if filing is None:
            return True
        _, languages, categories = self._as_sets
        in_category = not categories or not categories.isdisjoint(filing.categories)
        return in_category and (not languages or filing.language in languages)


@dataclass(frozen=True)
class ChangeFilter(StreamFilter):
    limit: int = parameter(number(1, PAGE), "Changes on a page", default=PAGE)


@dataclass(frozen=True)
class LoggedChange:
    """A change, with its post or blog as that is now: None once it has been removed, by this change or a later one."""

    change: Change
    cursor: str
    subject: Post | Blog | None

    @property
    def filing(self) -> Filing | None:
        if isinstance(self.subject, Post):
            return Filing(self.subject.language, self.subject.categories)
        return Filing() if self.change.type.startswith("post") else None

    def if_unwanted(self) -> "LoggedChange | None":
        """What a follower gets in its place. The log does not say what a post was before, so they may hold it."""
        return None if self.change.type == Change.Type.POST_CREATED else replace(self, subject=None)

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
    """By kind. With `content`, the posts are ready for `load_content`."""
    return {
        "blog": blogs.load_public_fields(blogs.blogs_for(None)),
        "post": posts.with_content_size(posts.public_posts()) if content else posts.public_posts(),
    }


def follow(asked: ChangeFilter, content: bool = True, log: ChangeLog | None = None) -> ChangePage:
    """Up to the head of `log`, which is by default the log as it stands now."""
    log = log or current_log()
    if not asked.since:
        return ChangePage([], cursors.head_of(log), False)
    changes = Change.objects.filter(number__gt=cursors.change_number(asked.since, log), number__lte=log.head)
    if asked.language or asked.category:  # so that new posts that are not wanted take no place on the page
        wanted = conditions_of([SavableFilter(language=asked.language, category=asked.category)], None, timezone.now())
        is_wanted = Exists(Post.objects.public().filter(wanted.whole(), pk=OuterRef("object_id")))
        changes = changes.filter(~Q(type=Change.Type.POST_CREATED) | is_wanted)
    found = list(changes.filter(*asked.conditions()).order_by("number")[: asked.limit + 1])
    cursors.change_number(asked.since, current_log())  # old changes may have been dropped while we read
    taken = with_subjects(found[: asked.limit], log, content)
    results = list(filter(None, (it if asked.wants(it.filing) else it.if_unwanted() for it in taken)))
    more = len(found) > len(taken)
    return ChangePage(results, taken[-1].cursor if more else cursors.head_of(log), more)


def with_subjects(changes: Sequence[Change], log: ChangeLog, content: bool = True) -> list[LoggedChange]:
    """For the first of the changes: all, unless their posts' content would make too large a page."""
    subjects: dict[str, dict[int, Any]] = {}
    for kind, rows in public_rows(content).items():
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
    if not content:
        return found
    with_posts = [index for index, logged in enumerate(found) if isinstance(logged.subject, Post)]
    loaded = posts.load_content([found[index].subject for index in with_posts])
    return found[: with_posts[loaded]] if loaded < len(with_posts) else found
