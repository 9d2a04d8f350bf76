"""Defines the queries and mutations for a reader's marks, picks and lists, and for refreshing a blog.

Mutations cost no rows, because the limit on aliases already bounds how many one operation can run.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import strawberry
import strawberry_django
from strawberry.scalars import JSON

from aggregator import models
from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.people.readers import catching_up, lists, marks, picks
from aggregator.people.readers.unread import unread_counts
from aggregator.queries.listings import blogs
from aggregator.queries.listings.filters import PostFilter
from aggregator.store.credentials import as_reader, as_reader_or_staff
from aggregator.store.poll_queue import requesting
from api.graphql.context import Info
from api.graphql.cost import FREE, LIKE_A_FULL_PAGE, costs
from api.graphql.deriving import type_of
from api.problems import not_found_if_gone

FILTER_HELP = "The parameters of REST's posts/, as an object"
MARKING_HELP = "Give posts; or a blog or all, and optionally a change cursor. A filter narrows all. `at` dates the mark"


@strawberry_django.type(models.SavedList)
class SavedList:
    id: int
    name: strawberry.auto
    filter: strawberry.auto = strawberry_django.field(description=FILTER_HELP)

    @strawberry.field(description="Atom, needing no token. It may end in .rss or .json instead", metadata=FREE)
    def feed_url(self, root: models.SavedList, info: Info) -> str:
        return lists.feed_url(root, info.context.origin)

    @strawberry.field(
        description="For `ifMatch`, with which a change is refused if the list has changed since", metadata=FREE
    )
    def etag(self, root: models.SavedList) -> str:
        return lists.etag(root)


@strawberry.type
class UnreadBlog:
    blog: int
    unread: int


@strawberry.type
class Unread:
    total: int
    results: list[UnreadBlog]


@strawberry.type
class Sync:
    marks: Any = strawberry.field(graphql_type=type_of(list[marks.ReadMark]))
    saved: Any = strawberry.field(graphql_type=type_of(list[picks.Picked]))
    following: Any = strawberry.field(graphql_type=type_of(list[picks.Picked]))
    muted: Any = strawberry.field(graphql_type=type_of(list[picks.Picked]))
    lists: list[SavedList] | None = strawberry.field(description="All of them, or null if none has changed")
    cursor: str
    more: bool
    changes_cursor: str = strawberry.field(description="The present cursor of `changes`")


def _picks_field(kind: picks.Kind) -> Any:
    def resolve(info: Info, since: str | None = None) -> Any:
        return picks.picks_since(as_reader(info.context.caller), kind, since or "")

    description = f"A reader's {picks.PLURAL_NAMES[kind]}, or with a cursor how they have changed"
    return strawberry.field(
        resolve, graphql_type=type_of(picks.Picks), description=description, metadata=LIKE_A_FULL_PAGE
    )


def _pick_mutation(change: Callable[[models.Reader, picks.Kind, int], None], kind: picks.Kind) -> Any:
    def resolve(info: Info, id: int) -> bool:
        change(as_reader(info.context.caller), kind, id)
        return True

    return strawberry.mutation(resolve, metadata=FREE)


def _marking_mutation(*, read: bool) -> Any:
    def resolve(
        info: Info,
        posts: list[int] | None = None,
        blog: int | None = None,
        all: bool = False,
        up_to: str | None = None,
        filter: JSON | None = None,
        at: datetime | None = None,
    ) -> bool:
        marks.mark(
            as_reader(info.context.caller),
            read=read,
            posts=posts,
            blog=blog,
            everything=all,
            filter=_checked_filter(filter),
            up_to=up_to or "",
            at=at,
        )
        return True

    return strawberry.mutation(resolve, description=MARKING_HELP, metadata=FREE)


@strawberry.type
class ReaderQueries:
    saved = _picks_field(picks.Kind.SAVED)
    following = _picks_field(picks.Kind.FOLLOWING)
    muted = _picks_field(picks.Kind.MUTED)

    @strawberry.field(
        graphql_type=type_of(marks.ReadMarks),
        description="Marks since a cursor; with none, all",
        metadata=LIKE_A_FULL_PAGE,
    )
    def read_marks(self, info: Info, since: str | None = None) -> Any:
        return marks.marks_since(as_reader(info.context.caller), since or "")

    @strawberry.field(
        graphql_type=Sync,
        description="Marks, picks and lists since a cursor; with none, all",
        metadata=LIKE_A_FULL_PAGE,
    )
    def sync(self, info: Info, since: str | None = None) -> Any:
        return catching_up.sync(as_reader(info.context.caller), since or "")

    @strawberry.field(description=f"Unread posts by blog. The filter: {FILTER_HELP}", metadata=LIKE_A_FULL_PAGE)
    def unread(self, info: Info, filter: JSON | None = None) -> Unread:
        post_filter = PostFilter.parse(_checked_filter(filter) or {})
        counts = unread_counts(post_filter, as_reader(info.context.caller))
        results = [UnreadBlog(blog=blog, unread=count) for blog, count in counts.items()]
        return Unread(total=sum(counts.values()), results=results)

    @strawberry.field(name="lists", graphql_type=list[SavedList], metadata=costs(rows=50))
    def saved_lists(self, info: Info) -> Any:
        return models.SavedList.objects.owned_by(as_reader_or_staff(info.context.caller))


@strawberry.type
class ReaderMutations:
    save_post = _pick_mutation(picks.add, picks.Kind.SAVED)
    unsave_post = _pick_mutation(picks.remove, picks.Kind.SAVED)
    follow_blog = _pick_mutation(picks.add, picks.Kind.FOLLOWING)
    unfollow_blog = _pick_mutation(picks.remove, picks.Kind.FOLLOWING)
    mute_blog = _pick_mutation(picks.add, picks.Kind.MUTED)
    unmute_blog = _pick_mutation(picks.remove, picks.Kind.MUTED)
    mark_read = _marking_mutation(read=True)
    mark_unread = _marking_mutation(read=False)

    @strawberry.mutation(graphql_type=SavedList, metadata=FREE)
    def create_list(self, info: Info, name: str, filter: JSON) -> Any:
        return lists.create(as_reader_or_staff(info.context.caller), name, _checked_filter(filter) or {})

    @strawberry.mutation(graphql_type=SavedList, metadata=FREE)
    def update_list(
        self, info: Info, id: int, name: str | None = None, filter: JSON | None = None, if_match: str | None = None
    ) -> Any:
        with lists.locked(as_reader_or_staff(info.context.caller), id, if_match) as saved:
            return lists.change(saved, name, _checked_filter(filter))

    @strawberry.mutation(metadata=FREE)
    def delete_list(self, info: Info, id: int, if_match: str | None = None) -> bool:
        lists.delete(as_reader_or_staff(info.context.caller), id, if_match)
        return True

    @strawberry.mutation(description="Polls a blog now: once in five minutes, or always for staff", metadata=FREE)
    def refresh_blog(self, info: Info, id: int) -> bool:
        named = blogs.blogs_for(info.context.caller).filter(pk=id)
        blog = named.first()
        if blog is None:
            raise Invalid("id", "there is no such blog", Code.NOT_FOUND)
        with not_found_if_gone(named):
            requesting.refresh(blog, by_staff=isinstance(info.context.caller, models.StaffToken))
        return True


def _checked_filter(value: Any) -> dict[str, Any] | None:
    if not isinstance(value, dict | None):
        raise Invalid("filter", "give an object")
    return value
