"""Queries for posts, blogs and changes."""

from typing import Any

import strawberry
from strawberry import relay

from aggregator import models
from aggregator.core.errors import Invalid
from aggregator.outputs.sync import following
from aggregator.queries import related, stories
from aggregator.queries.listings import blogs, posts
from aggregator.queries.listings.at_random import random_id
from aggregator.queries.listings.filters import BlogFilter, PostFilter
from api.graphql.connections import connection, paging, post_connection
from api.graphql.context import Info
from api.graphql.deriving import with_arguments
from api.graphql.selecting import loader, selects, selects_blog_details
from api.graphql.types import Blog, Change, Changes, Post, Story
from api.policies import Lifetime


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
        return post_connection(info, asked, *paging(first, after, last, before))

    @strawberry.field(graphql_type=Post | None)
    def post(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return posts.public_posts(info.context.caller, loader(info, models.Post)).filter(pk=id).first()

    @strawberry.field(graphql_type=Post | None, description="One post, within any filter")
    @with_arguments(PostFilter)
    def random_post(self, info: Info, asked: PostFilter) -> Any:
        info.context.keep_at_most(Lifetime.NEVER)
        post_id = random_id(asked, info.context.caller)
        return posts.public_posts(info.context.caller, loader(info, models.Post)).filter(pk=post_id or 0).first()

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
        return connection(
            blogs.list_blogs(asked, cursor, limit, info.context.caller, loader(info, models.Blog, "sort_name"))
        )

    @strawberry.field(graphql_type=Blog | None)
    def blog(self, info: Info, id: int) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return loader(info, models.Blog)(blogs.blogs_for(info.context.caller)).filter(pk=id).first()

    @strawberry.field(description="Changes since a cursor; with none, the present cursor")
    @with_arguments(following.ChangeFilter)
    def changes(self, info: Info, asked: following.ChangeFilter) -> Changes:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        found = following.follow(asked, selects(info, "contentHtml"))
        if selects_blog_details(info):
            _load_whole_blogs([it.subject for it in found.results if isinstance(it.subject, models.Post)])
        return Changes(results=list(map(_change, found.results)), cursor=found.cursor, more=found.more)


def _completed(info: Info, found: list[Any]) -> list[Any]:
    """Posts that were loaded as for REST."""
    if selects(info, "contentHtml"):
        posts.add_content_sizes(found)
        if posts.load_content(found) < len(found):
            raise Invalid("limit", "these posts have too much content for one answer, so ask for fewer")
    if selects_blog_details(info):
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
