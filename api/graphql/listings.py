"""Queries for posts, blogs and changes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import strawberry
from django.db.models import QuerySet
from strawberry import relay
from strawberry.types.nodes import SelectedField, Selection
from strawberry_django.optimizer import OptimizerStore, optimize

from aggregator import models
from aggregator.core.errors import Invalid
from aggregator.discovery import related, stories
from aggregator.listings import blogs, front_page, posts
from aggregator.listings.at_random import random_id
from aggregator.listings.filters import BlogFilter, PostFilter
from aggregator.sync import following
from api.graphql.connections import connection, paging
from api.graphql.context import Info
from api.graphql.deriving import with_arguments
from api.graphql.types import Blog, Change, Changes, Post, Story
from api.policies import Lifetime, lifetime_of_posts

BLOG_SUMMARY = {"id", "name", "url", "__typename"}  # what REST gives of a post's blog


@strawberry.type
class ListingQueries:
    @strawberry.field(
        graphql_type=relay.Connection[Post],  # type: ignore[type-var]
        description="Filters combine; a list of values means any of them",
    )
    @with_arguments(PostFilter)
    def posts(
        self,
        info: Info,
        asked: PostFilter,
        first: int | None = None,
        after: str | None = None,
        last: int | None = None,
        before: str | None = None,
    ) -> Any:
        selected = set(_selected(info.selected_fields))
        info.context.keep_at_most(Lifetime.BRIEFLY if _has_blog_details(selected) else lifetime_of_posts(asked))
        cursor, limit = paging(first, after, last, before)
        content = any(name == "contentHtml" for _, name in selected)
        load = _loader(info, *front_page.COLUMNS)
        snippets = any(name.startswith("snippet") for _, name in selected)
        return connection(posts.list_posts(asked, cursor, limit, info.context.caller, content, load, snippets))

    @strawberry.field(graphql_type=Post | None)
    def post(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return posts.public_posts(info.context.caller, _loader(info)).filter(pk=id).first()

    @strawberry.field(graphql_type=Post | None, description="One post, within any filter")
    @with_arguments(PostFilter)
    def random_post(self, info: Info, asked: PostFilter) -> Any:
        info.context.keep_at_most(Lifetime.NEVER)
        post_id = random_id(asked, info.context.caller)
        return posts.public_posts(info.context.caller, _loader(info)).filter(pk=post_id or 0).first()

    @strawberry.field(graphql_type=list[Post], description="Posts of other blogs that are like this one")
    @with_arguments(related.RelatedFilter)
    def related(self, info: Info, post: int, asked: related.RelatedFilter) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return _completed(info, related.related_posts(post, asked, info.context.caller) or [])

    @strawberry.field(graphql_type=list[Story], description="What several blogs are talking about")
    @with_arguments(stories.StoryFilter)
    def stories(self, info: Info, asked: stories.StoryFilter) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        found = stories.stories(asked, info.context.caller)
        _completed(info, [post for story in found for post in story.posts])
        return found

    @strawberry.field(graphql_type=relay.Connection[Blog])  # type: ignore[type-var]
    @with_arguments(BlogFilter)
    def blogs(
        self,
        info: Info,
        asked: BlogFilter,
        first: int | None = None,
        after: str | None = None,
        last: int | None = None,
        before: str | None = None,
    ) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        cursor, limit = paging(first, after, last, before)
        return connection(blogs.list_blogs(asked, cursor, limit, info.context.caller, _loader(info, "sort_name")))

    @strawberry.field(graphql_type=Blog | None)
    def blog(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return _loader(info)(blogs.blogs_for(info.context.caller)).filter(pk=id).first()

    @strawberry.field(description="Changes since a cursor; with none, the present cursor")
    @with_arguments(following.ChangeFilter)
    def changes(self, info: Info, asked: following.ChangeFilter) -> Changes:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        found = following.follow(asked)
        if _has_blog_details(set(_selected(info.selected_fields))):
            _load_whole_blogs([it.subject for it in found.results if isinstance(it.subject, models.Post)])
        return Changes(results=list(map(_change, found.results)), cursor=found.cursor, more=found.more)


def _loader(info: Info, *for_paging: str) -> Callable[[QuerySet[Any]], QuerySet[Any]]:
    """Loads what the query selects."""
    return lambda rows: optimize(rows, info, store=OptimizerStore.with_hints(only=["id", *for_paging]))


def _selected(selections: Sequence[Selection], parent: str = "") -> Iterator[tuple[str, str]]:
    """The name of each field, at any depth, with its parent's."""
    for selection in selections:
        if isinstance(selection, SelectedField):
            yield parent, selection.name
            yield from _selected(selection.selections, selection.name)
        else:
            yield from _selected(selection.selections, parent)


def _has_blog_details(selected: set[tuple[str, str]]) -> bool:
    """Some of these change with no entry in the change log."""
    return any(parent == "blog" and name not in BLOG_SUMMARY for parent, name in selected)


def _completed(info: Info, found: list[Any]) -> list[Any]:
    """Posts that were loaded as for REST."""
    selected = set(_selected(info.selected_fields))
    if any(name == "contentHtml" for _, name in selected):
        posts.add_content_sizes(found)
        if posts.load_content(found) < len(found):
            raise Invalid("limit", "these posts have too much content for one answer, so ask for fewer")
    if _has_blog_details(selected):
        _load_whole_blogs(found)
    return found


def _load_whole_blogs(changed: list[models.Post]) -> None:
    """The optimiser cannot, since a change is no model."""
    whole = blogs.load_public_fields(blogs.blogs_for(None)).in_bulk({post.blog_id for post in changed})
    for post in changed:
        post.blog = whole.get(post.blog_id, post.blog)


def _change(logged: following.LoggedChange) -> Change:
    subject: Any = logged.subject
    post, blog = (subject, None) if isinstance(logged.subject, models.Post) else (None, subject)
    return Change(type=logged.change.type, id=logged.change.object_id, cursor=logged.cursor, post=post, blog=blog)
