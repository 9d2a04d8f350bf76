"""Queries for posts, blogs and changes."""

from typing import Any

import strawberry

from aggregator import models
from aggregator.listings import blogs, filters, posts
from aggregator.sync import following
from api import freshness
from api.freshness import Lifetime
from api.graphql.connections import Connection, connection, load_blogs, paging, wants_content
from api.graphql.context import Info
from api.graphql.types import Blog, Change, Changes, Post

for choices in (filters.PostSort, filters.BlogSort, filters.Window):
    strawberry.enum(choices)

Texts = list[str] | None
Ids = list[int] | None


@strawberry.type
class ListingQueries:
    @strawberry.field(graphql_type=Connection[Post], description="Filters combine; a list of values means any of them")
    def posts(
        self,
        info: Info,
        first: int | None = None,
        after: str | None = None,
        last: int | None = None,
        before: str | None = None,
        sort: filters.PostSort | None = None,
        window: filters.Window | None = None,
        language: Texts = None,
        category: Texts = None,
        tag: Texts = None,
        blog: Ids = None,
        group: Texts = None,
        q: str | None = None,
        ids: Ids = None,
        list: int | None = None,
        unread: bool | None = None,
    ) -> Any:
        asked = filters.PostFilter.parse(locals())
        info.context.keep_at_most(freshness.for_posts(asked))
        page = posts.list_posts(asked, *paging(first, after, last, before), info.context.caller, wants_content(info))
        load_blogs(info, page.items)
        return connection(page)

    @strawberry.field(graphql_type=Post | None)
    def post(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        found = [*posts.visible(info.context.caller, content=wants_content(info)).filter(pk=id)]
        load_blogs(info, found)
        return found[0] if found else None

    @strawberry.field(graphql_type=Connection[Blog])
    def blogs(
        self,
        info: Info,
        first: int | None = None,
        after: str | None = None,
        last: int | None = None,
        before: str | None = None,
        sort: filters.BlogSort | None = None,
        window: filters.Window | None = None,
        language: Texts = None,
        group: Texts = None,
        tier: Texts = None,
        status: Texts = None,
        ids: Ids = None,
        url: str | None = None,
        q: str | None = None,
    ) -> Any:
        asked = filters.BlogFilter.parse(locals())
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return connection(blogs.list_blogs(asked, *paging(first, after, last, before), info.context.caller))

    @strawberry.field(graphql_type=Blog | None)
    def blog(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return blogs.visible(info.context.caller).filter(pk=id).first()

    @strawberry.field(description="Changes since a cursor; with none, the present cursor")
    def changes(self, info: Info, since: str | None = None, blog: Ids = None, limit: int | None = None) -> Changes:
        found = following.follow(following.ChangeFilter.parse(locals()))
        info.context.keep_at_most(Lifetime.BRIEFLY)
        load_blogs(info, [event.subject for event in found.results if isinstance(event.subject, models.Post)])
        return Changes(results=[_change(event) for event in found.results], cursor=found.cursor, more=found.more)


def _change(event: following.Event) -> Change:
    subject: Any = event.subject
    post, blog = (subject, None) if isinstance(event.subject, models.Post) else (None, subject)
    return Change(type=event.change.type, id=event.change.object_id, cursor=event.cursor, post=post, blog=blog)
