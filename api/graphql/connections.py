"""A page of a listing, in Relay's terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import strawberry
from graphql import FieldNode, FragmentSpreadNode
from strawberry.relay import PageInfo

from aggregator import models
from aggregator.core.errors import Invalid
from aggregator.core.parameters import Parameters
from aggregator.listings import blogs
from aggregator.listings.cursors import Cursor
from aggregator.listings.paging import DEFAULT_LIMIT, MOST_LIMIT, Page
from api.freshness import Lifetime
from api.graphql.context import Info

T = TypeVar("T")

BLOG_SUMMARY = {"id", "name", "url", "__typename"}


@strawberry.type
class Edge(Generic[T]):
    node: T
    place: strawberry.Private[Cursor]

    @strawberry.field
    def cursor(self) -> str:
        return str(self.place)


@strawberry.type
class Connection(Generic[T]):
    edges: list[Edge[T]]
    page_info: PageInfo


def paging(first: int | None, after: str | None, last: int | None, before: str | None) -> tuple[Cursor | None, int]:
    if (after and before) or (last is not None and (first is not None or not before)):
        raise Invalid("last", "page forwards with first and after, or backwards with last and before")
    name = "first" if last is None else "last"
    limit = Parameters({"first": first, "last": last}).number(name, DEFAULT_LIMIT, 1, MOST_LIMIT)
    cursor = Cursor.parse(before, "before") if before else Cursor.parse(after or "", "after")
    return cursor and replace(cursor, backwards=bool(before)), limit


def connection(page: Page[Any]) -> Connection[Any]:
    start, end = (str(page.cursors[0]), str(page.cursors[-1])) if page.cursors else (None, None)
    return Connection(
        edges=[Edge(node=item, place=cursor) for item, cursor in zip(page.items, page.cursors, strict=True)],
        page_info=PageInfo(
            has_next_page=page.has_next, has_previous_page=page.has_previous, start_cursor=start, end_cursor=end
        ),
    )


def wants_content(info: Info) -> bool:
    return any(name == "contentHtml" for _, name in _selected(info))


def load_blogs(info: Info, posts: Sequence[models.Post]) -> None:
    """Posts come with their blog's id, name and url. If more is asked for, it is loaded for all of them at once."""
    if any(parent == "blog" and name not in BLOG_SUMMARY for parent, name in _selected(info)):
        info.context.keep_at_most(Lifetime.BRIEFLY)
        whole = blogs.visible().in_bulk({post.blog_id for post in posts})
        for post in posts:
            post.blog = whole.get(post.blog_id, post.blog)


def _selected(info: Info) -> Iterator[tuple[str, str]]:
    """Each field below this one, with its parent's name."""
    raw = info._raw_info
    nodes: list[tuple[str, Any]] = [("", node) for node in raw.field_nodes]
    while nodes:
        parent, node = nodes.pop()
        if isinstance(node, FragmentSpreadNode):
            node = raw.fragments[node.name.value]
        elif isinstance(node, FieldNode):
            yield parent, node.name.value
            parent = node.name.value
        nodes += [(parent, child) for child in (node.selection_set.selections if node.selection_set else ())]
