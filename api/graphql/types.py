"""Defines the types of blogs, posts and changes. Most fields come from `queries/listings/public_fields.py`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import strawberry
import strawberry_django
from strawberry import relay

from aggregator import models
from aggregator.queries.listings import about_a_page, blogs, counts
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.paging import DEFAULT_LIMIT, Page
from aggregator.queries.listings.public_fields import BLOG_FIELDS, POST_FIELDS
from aggregator.queries.search.filtering import Count
from aggregator.queries.stats.browsing import TagCount
from aggregator.rules.terms.snippets import Match
from api.graphql.connections import as_connection, cursor_and_limit, page_of_posts
from api.graphql.context import Info
from api.graphql.cost import FREE, LIKE_A_FULL_PAGE, costs
from api.graphql.deriving import type_of, with_arguments, with_fields
from api.policies import Lifetime

FOR_READERS = "Null unless the caller is a reader"


@strawberry_django.type(models.Blog)
@with_fields(BLOG_FIELDS)
class Blog:
    @strawberry_django.field(
        disable_optimization=True, metadata=costs(default_page_size=DEFAULT_LIMIT, is_nested_listing=True)
    )
    @with_arguments(PostFilter, without=("blog", "exclude_blog", "group"))
    def posts(
        self,
        root: models.Blog,
        info: Info,
        query: PostFilter,
        first: int | None = None,
        after: str | None = None,
        last: int | None = None,
        before: str | None = None,
    ) -> "PostConnection":
        cursor, limit = cursor_and_limit(first, after, last, before)
        return PostConnection.of(info, replace(query, blog=(root.pk,)), cursor, limit)

    @strawberry_django.field(
        graphql_type=type_of(list[blogs.PollRecord]),
        description="Its last polls, newest first",
        disable_optimization=True,
        metadata=costs(rows=20),
    )
    def polls(self, root: models.Blog, info: Info) -> Any:
        info.context.limit_lifetime(Lifetime.BRIEFLY)
        return blogs.poll_log(root)

    @strawberry_django.field(description="Null unless the caller is staff", only=["notes"], metadata=FREE)
    def notes(self, root: models.Blog, info: Info) -> str | None:
        return root.notes if info.context.viewer.is_staff else None

    @strawberry.field(description=FOR_READERS, metadata=FREE)
    def following(self, root: models.Blog, info: Info) -> bool | None:
        caller = info.context.caller
        return root.pk in caller.following if isinstance(caller, models.Reader) else None

    @strawberry.field(description=FOR_READERS, metadata=FREE)
    def muted(self, root: models.Blog, info: Info) -> bool | None:
        caller = info.context.caller
        return root.pk in caller.muted if isinstance(caller, models.Reader) else None


@strawberry_django.type(models.Post)
@with_fields(POST_FIELDS)
class Post:
    blog: Blog
    # A listing loads the content in a query of its own, to bound the size of a page.
    content_html: strawberry.auto = strawberry_django.field(description="Sanitised", disable_optimization=True)

    @strawberry.field(description=FOR_READERS, metadata=FREE)
    def read(self, root: models.Post) -> bool | None:
        return getattr(root, "read", None)

    @strawberry.field(description=FOR_READERS, metadata=FREE)
    def saved(self, root: models.Post) -> bool | None:
        return getattr(root, "saved", None)

    @strawberry.field(description="Only in a listing with `q`: plain text that shows the match", metadata=FREE)
    def snippet(self, root: models.Post) -> str | None:
        return getattr(root, "snippet", None)

    @strawberry.field(
        graphql_type=type_of(list[Match] | None), description="Their places in `snippet`, in code points", metadata=FREE
    )
    def snippet_matches(self, root: models.Post) -> Any:
        return getattr(root, "snippet_matches", None)

    @strawberry.field(description="Only by `relevance`: whether it lacks some of the search's words", metadata=FREE)
    def is_partial_match(self, root: models.Post) -> bool | None:
        return getattr(root, "is_partial_match", None)


@strawberry.type
class Counted:
    """Gives a connection the size of its listing, which is worked out only if it is selected, and then only once."""

    count_listing: strawberry.Private[Callable[[], Count]]

    @strawberry.field(description="The items on all pages", metadata=LIKE_A_FULL_PAGE)
    def count(self) -> int:
        return self._counted.number

    @strawberry.field(description="If false, there are at least `count`", metadata=LIKE_A_FULL_PAGE)
    def count_is_exact(self) -> bool:
        return self._counted.is_exact

    @cached_property
    def _counted(self) -> Count:
        return self.count_listing()


@strawberry.type(description="A page of blogs")
class BlogConnection(Counted, relay.Connection[Blog]):  # type: ignore[type-var]
    pass


@strawberry.type(description="A page of posts")
class PostConnection(Counted, relay.Connection[Post]):  # type: ignore[type-var]
    asked: strawberry.Private[PostFilter]
    page: strawberry.Private[Page[models.Post]]

    @classmethod
    def of(cls, info: Info, asked: PostFilter, cursor: Cursor | None, limit: int) -> "PostConnection":
        page = page_of_posts(info, asked, cursor, limit)
        count_listing = partial(counts.of_posts, asked, page, info.context.caller)
        return as_connection(page, cls, asked=asked, page=page, count_listing=count_listing)

    @strawberry.field(description="What `q` probably meant, if it finds little", metadata=LIKE_A_FULL_PAGE)
    def suggestion(self, info: Info) -> str | None:
        return about_a_page.suggestion(self.asked, self.page, info.context.caller)


@strawberry.type
class Suggestions:
    words: list[str] = strawberry.field(description="`q`, with its last word completed")
    tags: list[Any] = strawberry.field(graphql_type=type_of(list[TagCount]))
    blogs: list[Blog]


@strawberry.type
class Story:
    id: int = strawberry.field(description="Stays the same while the story grows")
    title: str = strawberry.field(description="Its leading post's")
    url: str | None
    blogs: int = strawberry.field(description="How many take part")
    posts: list[Post]


@strawberry.type
class Change:
    type: str
    id: int
    cursor: str
    post: Post | None = strawberry.field(description="As it is now; null once it is removed", metadata=costs(rows=1))
    blog: Blog | None = strawberry.field(description="As it is now; null once it is removed")


@strawberry.type
class Changes:
    results: list[Change]
    cursor: str
    more: bool
