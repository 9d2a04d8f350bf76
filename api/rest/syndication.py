"""A page of posts as Atom, RSS or JSON Feed."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

from django.conf import settings
from django.http import HttpResponse
from django.utils.feedgenerator import Atom1Feed, Rss201rev2Feed

from aggregator.core.parameters import written
from aggregator.listings.filters import SavableFilter
from aggregator.listings.public_fields import click_url, to_json
from aggregator.models import Post

TYPES = {"atom": "application/atom+xml", "rss": "application/rss+xml", "json": "application/feed+json"}


@dataclass(frozen=True)
class Channel:
    title: str
    origin: str
    url: str
    next_url: str | None

    @classmethod
    def of(cls, asked: SavableFilter, origin: str, url: str, next_url: str | None) -> Self:
        chosen = asked.chosen(among=SavableFilter)
        about = ", ".join(written(value) for name, value in chosen.items() if name not in ("blog", "ids", "unread"))
        return cls(f"{settings.SITE_NAME}: {about}" if about else settings.SITE_NAME, origin, url, next_url)

    def id_of(self, post: Post) -> str:
        return f"{self.origin}/api/v1/posts/{post.pk}/"


def response(form: str, channel: Channel, posts: Sequence[Post]) -> HttpResponse:
    body = _json_feed(channel, posts) if form == "json" else _xml_feed(form, channel, posts)
    return HttpResponse(body, f"{TYPES[form]}; charset=utf-8")


def _xml_feed(form: str, channel: Channel, posts: Sequence[Post]) -> bytes:
    kind = Atom1Feed if form == "atom" else Rss201rev2Feed
    feed = kind(
        channel.title, channel.origin + "/", channel.title, feed_url=channel.url, feed_guid=channel.url, language=""
    )
    for post in posts:
        feed.add_item(
            title=post.title,
            link=post.url or click_url(post, channel.origin),
            description=post.content_html or escape(post.excerpt),
            author_name=post.author or post.blog.name,
            pubdate=post.published_at or post.listed_at,
            updateddate=post.updated_at,
            unique_id=channel.id_of(post),
            unique_id_is_permalink=False,
            categories=post.tags,
        )
    return feed.writeString("utf-8").encode()


def _json_feed(channel: Channel, posts: Sequence[Post]) -> bytes:
    items = [
        {
            "id": channel.id_of(post),
            "url": post.url or click_url(post, channel.origin),
            "title": post.title,
            "content_html": post.content_html or escape(post.excerpt),
            "summary": post.excerpt,
            "date_published": post.published_at or post.listed_at,
            "date_modified": post.updated_at,
            "authors": [{"name": post.author or post.blog.name}],
            "tags": post.tags,
            **{name: value for name, value in (("image", post.image_url), ("language", post.language)) if value},
        }
        for post in posts
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": channel.title, "feed_url": channel.url}
    return to_json({**feed, **({"next_url": channel.next_url} if channel.next_url else {}), "items": items})
