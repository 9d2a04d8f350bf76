"""Blogs and posts."""

from dataclasses import is_dataclass
from datetime import datetime
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import strawberry
import strawberry_django

from aggregator import models
from aggregator.core.urls import without_secrets
from aggregator.listings import blogs, public_fields
from aggregator.pictures import links
from aggregator.posts.clicks import spice
from api.freshness import Lifetime
from api.graphql.context import Info


def column(name: str, description: str | None = None) -> Any:
    """A text column that is null in the API where it is empty in the database."""

    def resolve(root: Any) -> str | None:
        return getattr(root, name) or None

    return strawberry.field(resolver=resolve, description=description)


def plain(description: str | None = None) -> Any:
    """A column that the query layer has loaded. strawberry-django's own field would check that again for every row."""
    return strawberry.field(description=description)


@cache
def type_of(kind: Any) -> Any:
    """The GraphQL type of one of the domain's dataclasses, or of a list of them."""
    if get_origin(kind) is list:
        return list[type_of(get_args(kind)[0])]  # type: ignore[misc]
    if not is_dataclass(kind):
        return kind
    annotations = {name: type_of(inner) for name, inner in get_type_hints(kind).items()}
    return strawberry.type(type(kind.__name__, (), {"__annotations__": annotations}))  # type: ignore[union-attr]


def _feed_url(root: models.Blog, info: Info) -> str:
    return root.feed_url if isinstance(info.context.caller, models.StaffToken) else without_secrets(root.feed_url)


@strawberry_django.type(models.Blog)
class Blog:
    id: int = plain()
    name: str = plain()
    description: str = plain()
    url: str | None = column("url")
    feed_url: str = strawberry.field(resolver=_feed_url)
    image_url: str | None = column("image_url", "The image that its feed names")
    language: str | None = column("language")
    status: str = plain()
    spice: int = plain()
    tier: str = plain()
    post_count: int = plain()
    last_post_at: datetime | None = plain()
    next_poll_at: datetime | None = plain()
    last_polled_at: datetime | None = plain()
    last_error: str | None = column("last_error")

    @strawberry.field(description="Expected posts a day")
    def activity_score(self, root: models.Blog) -> float:
        return round(root.activity_score, 4)

    @strawberry.field
    def icon_url(self, root: models.Blog, info: Info) -> str | None:
        return links.icon_url(root, info.context.origin)

    @strawberry.field
    def groups(self, root: models.Blog) -> list[str]:
        return [group.name for group in root.groups.all()]

    @strawberry.field(graphql_type=type_of(list[blogs.PollRecord]), description="Its last polls, newest first")
    def polls(self, root: models.Blog, info: Info) -> Any:
        info.context.keep_at_most(Lifetime.BRIEFLY)
        return blogs.poll_log(root)


@strawberry.type
class Thumbnails:
    small: str
    large: str


@strawberry_django.type(models.Post)
class Post:
    id: int = plain()
    title: str = plain("Plain text")
    excerpt: str = plain("Plain text")
    content_html: str = plain("Sanitised")
    url: str | None = column("url")
    author: str = plain()
    language: str | None = column("language", "BCP 47")
    tags: list[str] = plain()
    categories: list[str] = plain("Slugs")
    blog: Blog = plain()
    image_url: str | None = column("image_url")
    published_at: datetime | None = plain("The feed's claim")
    listed_at: datetime = plain("Its place in LATEST, set once")
    updated_at: datetime = plain()
    clicks: int = plain()
    copy_of: int | None = plain("The same article, as another blog's feed brought it first")

    @strawberry.field
    def thumbnails(self, root: models.Post, info: Info) -> Thumbnails | None:
        urls = links.thumbnail_urls(root, info.context.origin)
        return Thumbnails(**urls) if urls else None

    @strawberry.field(description="From 1 to 5")
    def spice(self, root: models.Post) -> int:
        return spice(root.clicks)

    @strawberry.field(description="Counts a click and redirects to the post")
    def click_url(self, root: models.Post, info: Info) -> str:
        return public_fields.click_url(root, info.context.origin)

    @strawberry.field(description="Null unless the caller is a reader")
    def read(self, root: models.Post) -> bool | None:
        return getattr(root, "read", None)


@strawberry.type
class Change:
    type: str
    id: int
    cursor: str
    post: Post | None = strawberry.field(description="As it is now; null once it is removed")
    blog: Blog | None = strawberry.field(description="As it is now; null once it is removed")


@strawberry.type
class Changes:
    results: list[Change]
    cursor: str
    more: bool
