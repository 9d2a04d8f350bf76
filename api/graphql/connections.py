"""A page of a listing, in Relay's terms."""

from dataclasses import replace
from typing import Any

from strawberry import relay

from aggregator.core.errors import Invalid
from aggregator.models import Post
from aggregator.queries.listings import front_page, posts
from aggregator.queries.listings.cursors import END, Cursor
from aggregator.queries.listings.filters import SavableFilter
from aggregator.queries.listings.paging import DEFAULT_LIMIT, MOST_LIMIT, Page
from api.graphql.context import Info
from api.graphql.selecting import loader, selects, selects_blog_details
from api.policies import Lifetime, lifetime_of_posts


def paging(first: int | None, after: str | None, last: int | None, before: str | None) -> tuple[Cursor | None, int]:
    if (after and before) or (last is not None and (first is not None or after)):
        raise Invalid("last", "page forwards with first and after, or backwards with last and before")
    name, limit = ("first", first) if last is None else ("last", last)
    if limit is not None and not 1 <= limit <= MOST_LIMIT:
        raise Invalid(name, f"give a whole number from 1 to {MOST_LIMIT}")
    if last and not before:
        return END, last
    cursor = Cursor.parse(before, "before") if before else Cursor.parse(after or "", "after")
    return cursor and replace(cursor, backwards=bool(before)), limit or DEFAULT_LIMIT


def connection(page: Page[Any]) -> relay.Connection[Any]:
    edges = [relay.Edge(node=item, cursor=str(cursor)) for item, cursor in zip(page.items, page.cursors, strict=True)]
    page_info = relay.PageInfo(
        has_next_page=page.has_next,
        has_previous_page=page.has_previous,
        start_cursor=edges[0].cursor if edges else None,
        end_cursor=edges[-1].cursor if edges else None,
    )
    return relay.Connection(edges=edges, page_info=page_info)


def post_connection(info: Info, asked: SavableFilter, cursor: Cursor | None, limit: int) -> relay.Connection[Any]:
    info.context.keep_at_most(Lifetime.BRIEFLY if selects_blog_details(info) else lifetime_of_posts(asked))
    content, snippets = selects(info, "contentHtml"), selects(info, "snippet", "snippetMatches")
    load = loader(info, Post, *front_page.COLUMNS)
    return connection(posts.list_posts(asked, cursor, limit, info.context.caller, content, load, snippets))
