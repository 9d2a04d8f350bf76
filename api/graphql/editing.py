"""Defines the mutations by which staff and owners change blogs and posts."""

from typing import Any

import strawberry
from django.db.models import Q

from aggregator.models import Reader, StaffToken
from aggregator.queries.listings.public_fields import Json
from api.graphql.context import Info
from api.graphql.cost import FREE, SLOW
from api.graphql.deriving import type_of, with_body
from api.graphql.types import Blog
from api.membership import access, blogs, bodies, posts
from api.validating import Serializer, checked_body


@strawberry.type
class EditedBlog:
    blog: Any = strawberry.field(graphql_type=Blog)
    move_must_wait: bool = strawberry.field(description="Whether the new `feedUrl` waits for an admin")


@strawberry.type
class EditingMutations:
    @strawberry.mutation(
        description="Edits, pauses, hides, holds, releases or approves a blog (staff), or edits one's own",
        metadata=SLOW,
    )
    @with_body(bodies.BlogEdit, partial=True)
    def edit_blog(self, info: Info, id: int, given: Json) -> EditedBlog:
        caller, changes = _admit(info, access.the_blog(id), given, bodies.BlogEdit)
        blog, must_wait = blogs.edit(info.context.request, caller, id, changes)
        return EditedBlog(blog=blog, move_must_wait=must_wait)

    @strawberry.mutation(
        description="Removes a blog and its posts (staff), or leaves, which hides one's own", metadata=SLOW
    )
    def remove_blog(self, info: Info, id: int) -> bool:
        acting_on = access.the_blog(id)
        caller = access.as_staff_or_owner(info.context.caller, acting_on)
        access.count_write(info.context.request, caller, acting_on)
        blogs.remove(caller, id)
        return True

    @strawberry.mutation(
        graphql_type=type_of(posts.PostState),
        description="Hides or restores a post or corrects its language (staff, or its owner), or categories (staff)",
        metadata=FREE,
    )
    @with_body(bodies.PostEdit, partial=True)
    def edit_post(self, info: Info, id: int, given: Json) -> Any:
        caller, changes = _admit(info, access.the_blog_of_post(id), given, bodies.PostEdit)
        return posts.edit(caller, id, changes)


def _admit(info: Info, acting_on: Q, given: Json, body: type[Serializer]) -> tuple[Reader | StaffToken, Json]:
    """Checks the caller and then an edit, and only then counts the write, so that a mistake uses up no limit."""
    caller = access.as_staff_or_owner(info.context.caller, acting_on)
    changes = checked_body(given, body, partial=True)
    access.count_write(info.context.request, caller, acting_on)
    return caller, changes
