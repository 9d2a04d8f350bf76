"""Defines the queries and mutations for a reader's claims to own blogs. A claim is named by its blog's id."""

from typing import Any

import strawberry

from aggregator.people.members import owning
from aggregator.queries.listings.public_fields import Json
from aggregator.store.credentials import as_reader
from api.graphql.context import Info
from api.graphql.cost import FREE, LIKE_A_FULL_PAGE, SLOW
from api.graphql.deriving import type_of, with_arguments, with_body
from api.graphql.stats import OffsetPaging
from api.membership import access, bodies, claims
from api.validating import checked_body


@strawberry.type
class ClaimQueries:
    @strawberry.field(
        graphql_type=type_of(list[owning.OwnBlog]),
        description="The blogs that this reader has claimed",
        metadata=LIKE_A_FULL_PAGE,
    )
    def own_blogs(self, info: Info) -> Any:
        return owning.own_blogs(as_reader(info.context.caller))

    @strawberry.field(
        graphql_type=type_of(owning.OwnBlog | None),
        description="This reader's claim to a blog",
        metadata=LIKE_A_FULL_PAGE,
    )
    def own_blog(self, info: Info, id: int) -> Any:
        ownership = as_reader(info.context.caller).ownerships.filter(blog=id).first()
        return owning.own_blog(ownership) if ownership else None

    @strawberry.field(
        graphql_type=type_of(list[owning.OwnPost]),
        description="A blog's posts for its owner, newest first, with their clicks, and those that are out of view",
        metadata=LIKE_A_FULL_PAGE,
    )
    @with_arguments(OffsetPaging)
    def own_posts(self, info: Info, id: int, query: OffsetPaging) -> Any:
        ownership = owning.verified_ownership(as_reader(info.context.caller), id)
        return owning.own_posts(ownership.blog_id, query.offset, query.limit)


@strawberry.type
class ClaimMutations:
    @strawberry.mutation(
        graphql_type=type_of(claims.Claim),
        description="Claims a blog and gives its proof. Sent again, it has the proof looked for",
        metadata=SLOW,
    )
    def claim_blog(self, info: Info, blog: int) -> Any:
        reader = as_reader(info.context.caller)
        access.count_write(info.context.request, reader, access.NO_BLOG)
        claim, _ = claims.claim(info.context.request, reader, blog)
        return claim

    @strawberry.mutation(
        graphql_type=type_of(owning.OwnBlog),
        description="Gives an address for emails about the feed, or withdraws a move",
        metadata=SLOW,
    )
    @with_body(bodies.OwnBlogEdit, partial=True)
    def edit_own_blog(self, info: Info, id: int, given: Json) -> Any:
        reader = as_reader(info.context.caller)
        changes = checked_body(given, bodies.OwnBlogEdit, partial=True)
        access.count_write(info.context.request, reader, access.the_blog(id))
        return claims.edit(info.context.request, reader, id, changes)

    @strawberry.mutation(description="Gives up a claim. The blog stays", metadata=FREE)
    def remove_own_blog(self, info: Info, id: int) -> bool:
        reader = as_reader(info.context.caller)
        access.count_write(info.context.request, reader, access.the_blog(id))
        claims.give_up(reader, id)
        return True
