"""A page of posts as Atom, RSS or JSON Feed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any, Self
from xml.sax.xmlreader import AttributesImpl

from django.conf import settings
from django.http import HttpResponse
from django.utils.feedgenerator import Atom1Feed, Enclosure, Rss201rev2Feed
from django.utils.xmlutils import SimplerXMLGenerator

from aggregator.core.parameters import written
from aggregator.listings.filters import SavableFilter
from aggregator.listings.public_fields import click_url, to_json
from aggregator.models import Post

TYPES = {"atom": "application/atom+xml", "rss": "application/rss+xml", "json": "application/feed+json"}
UNTOLD = ("blog", "exclude_blog", "ids", "mentioning", "unread")  # filters that would make a poor title


@dataclass(frozen=True)
class Channel:
    title: str
    origin: str
    url: str
    next_url: str | None

    @classmethod
    def of(cls, asked: SavableFilter, origin: str, url: str, next_url: str | None) -> Self:
        chosen = asked.chosen(among=SavableFilter)
        about = ", ".join(written(value) for name, value in chosen.items() if name not in UNTOLD)
        return cls(f"{settings.SITE_NAME}: {about}" if about else settings.SITE_NAME, origin, url, next_url)

    def id_of(self, post: Post) -> str:
        return f"{self.origin}/api/v1/posts/{post.pk}/"


class RssWithMedia(Rss201rev2Feed):
    def rss_attributes(self) -> dict[str, str]:
        return {**super().rss_attributes(), "xmlns:media": "http://search.yahoo.com/mrss/"}

    def add_item_elements(self, handler: SimplerXMLGenerator, item: dict[str, Any]) -> None:
        super().add_item_elements(handler, item)
        for attachment in item["attachments"]:
            found = _renamed(attachment, url="url", type="type", fileSize="size", duration="duration")
            handler.startElement("media:content", AttributesImpl({name: str(value) for name, value in found.items()}))
            if attachment["title"]:
                handler.addQuickElement("media:title", attachment["title"])
            handler.endElement("media:content")


def response(form: str, channel: Channel, posts: Sequence[Post]) -> HttpResponse:
    body = _json_feed(channel, posts) if form == "json" else _xml_feed(form, channel, posts)
    return HttpResponse(body, f"{TYPES[form]}; charset=utf-8")


def _published(post: Post) -> datetime:
    return post.published_at or post.found_at or post.listed_at


def _enclosures(post: Post) -> list[Enclosure]:
    """What can be played comes first. A length of 0 says that it is unknown."""
    attachments = sorted(post.attachments, key=lambda it: not it["type"].startswith(("audio/", "video/")))
    return [Enclosure(it["url"], str(it["size"] or 0), it["type"]) for it in attachments]


def _optional_json(post: Post) -> dict[str, Any]:
    names = {
        "url": "url",
        "mime_type": "type",
        "title": "title",
        "size_in_bytes": "size",
        "duration_in_seconds": "duration",
    }
    attachments = [_renamed(attachment, **names) for attachment in post.attachments]
    return {"image": post.image_url, "language": post.language, "attachments": attachments}


def _renamed(attachment: dict[str, Any], **names: str) -> dict[str, Any]:
    return {theirs: attachment[ours] for theirs, ours in names.items() if attachment[ours]}


def _xml_feed(form: str, channel: Channel, posts: Sequence[Post]) -> bytes:
    kind = Atom1Feed if form == "atom" else RssWithMedia
    feed = kind(
        channel.title, channel.origin + "/", channel.title, feed_url=channel.url, feed_guid=channel.url, language=""
    )
    for post in posts:
        feed.add_item(
            title=post.title,
            link=post.url or click_url(post, channel.origin),
            description=post.content_html or escape(post.excerpt),
            author_name=post.author or post.blog.name,
            pubdate=_published(post),
            updateddate=post.updated_at,
            unique_id=channel.id_of(post),
            unique_id_is_permalink=False,
            categories=post.tags,
            # RSS allows an item one enclosure.
            enclosures=_enclosures(post)[: None if form == "atom" else 1],
            attachments=post.attachments,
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
            "date_published": _published(post),
            "date_modified": post.updated_at,
            "authors": [{"name": post.author or post.blog.name}],
            "tags": post.tags,
            **{name: value for name, value in _optional_json(post).items() if value},
        }
        for post in posts
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": channel.title, "feed_url": channel.url}
    return to_json({**feed, **({"next_url": channel.next_url} if channel.next_url else {}), "items": items})
