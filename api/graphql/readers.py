"""What readers ask and do."""

from typing import Any

import strawberry
import strawberry_django
from django.db.models import QuerySet
from strawberry.scalars import JSON

from aggregator import models
from aggregator.core.errors import Invalid
from aggregator.listings import blogs
from aggregator.listings.filters import PostFilter
from aggregator.listings.posts import unread_counts
from aggregator.poll_queue import requesting
from aggregator.readers import lists, marks
from aggregator.site.credentials import as_reader, as_reader_or_staff, new_reader
from api import limits
from api.graphql.context import Info
from api.graphql.deriving import type_of

FILTER = "The parameters of REST's posts/, as an object"


@strawberry_django.type(models.SavedList)
class SavedList:
    id: int
    name: strawberry.auto
    filter: strawberry.auto = strawberry_django.field(description=FILTER)

    @strawberry.field(description="Atom, needing no token. It may end in .rss or .json instead")
    def feed_url(self, root: models.SavedList, info: Info) -> str:
        return lists.feed_url(root, info.context.origin)


@strawberry.type
class UnreadBlog:
    blog: int
    unread: int


@strawberry.type
class Unread:
    total: int
    results: list[UnreadBlog]


@strawberry.type
class ReaderQueries:
    @strawberry.field(graphql_type=type_of(marks.ReadMarks), description="Marks since a cursor; with none, all")
    def read_marks(self, info: Info, since: str | None = None) -> Any:
        return marks.marks_since(as_reader(info.context.caller), since or "")

    @strawberry.field(description=f"Unread posts by blog. The filter: {FILTER}")
    def unread(self, info: Info, filter: JSON | None = None) -> Unread:
        counts = unread_counts(PostFilter.parse(_object(filter) or {}), as_reader(info.context.caller))
        results = [UnreadBlog(blog=blog, unread=count) for blog, count in counts.items()]
        return Unread(total=sum(counts.values()), results=results)

    @strawberry.field(name="lists", graphql_type=list[SavedList])
    def saved_lists(self, info: Info) -> Any:
        return _own_lists(info)


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Returns an anonymous reader's token")
    def create_reader(self, info: Info) -> str:
        limits.spend(limits.NEW_READERS, info.context.request)
        return new_reader()

    @strawberry.mutation(description="Deletes this reader, with its marks and lists")
    def delete_reader(self, info: Info) -> bool:
        models.Reader.objects.filter(pk=as_reader(info.context.caller).pk).delete()
        return True

    @strawberry.mutation(description="Give posts, or a blog and optionally a change cursor")
    def mark_read(
        self, info: Info, posts: list[int] | None = None, blog: int | None = None, up_to: str | None = None
    ) -> bool:
        marks.mark(as_reader(info.context.caller), read=True, posts=posts, blog=blog, up_to=up_to or "")
        return True

    @strawberry.mutation(description="Give posts or a blog")
    def mark_unread(self, info: Info, posts: list[int] | None = None, blog: int | None = None) -> bool:
        marks.mark(as_reader(info.context.caller), read=False, posts=posts, blog=blog)
        return True

    @strawberry.mutation(graphql_type=SavedList)
    def create_list(self, info: Info, name: str, filter: JSON) -> Any:
        return lists.create(as_reader_or_staff(info.context.caller), name, _object(filter) or {})

    @strawberry.mutation(graphql_type=SavedList)
    def update_list(self, info: Info, id: int, name: str | None = None, filter: JSON | None = None) -> Any:
        return lists.change(_own_list(info, id), name, _object(filter))

    @strawberry.mutation
    def delete_list(self, info: Info, id: int) -> bool:
        _own_list(info, id).delete()
        return True

    @strawberry.mutation(description="Polls a blog now: once in five minutes, or always for staff")
    def refresh_blog(self, info: Info, id: int) -> bool:
        if not (blog := blogs.blogs_for(info.context.caller).filter(pk=id).first()):
            raise Invalid("id", "there is no such blog")
        requesting.refresh(blog, by_staff=isinstance(info.context.caller, models.StaffToken))
        return True


def _own_lists(info: Info) -> QuerySet[models.SavedList]:
    return models.SavedList.objects.owned_by(as_reader_or_staff(info.context.caller))


def _own_list(info: Info, id: int) -> models.SavedList:
    if not (saved := _own_lists(info).filter(pk=id).first()):
        raise Invalid("id", "you have no such list")
    return saved


def _object(value: Any) -> dict[str, Any] | None:
    if not isinstance(value, dict | None):
        raise Invalid("filter", "give an object")
    return value
