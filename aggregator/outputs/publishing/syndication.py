"""A page of posts as Atom, RSS or JSON Feed."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import Any
from xml.sax.xmlreader import AttributesImpl

from django.db.models import QuerySet
from django.utils.feedgenerator import Atom1Feed, Enclosure, Rss201rev2Feed
from django.utils.xmlutils import SimplerXMLGenerator

from aggregator.models import Blog, Post
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.queries.listings.public_fields import POST_FIELDS, click_url, to_json, with_columns
from aggregator.rules.identity.placement import BOTTOM
from aggregator.store.posts import entry_ids

TYPES = {"atom": "application/atom+xml", "rss": "application/rss+xml", "json": "application/feed+json"}


class DatedByItsPosts:
    """With no posts, Django would give the time of writing, and the same feed would never be the same bytes."""

    items: list[dict[str, Any]]

    def latest_post_date(self) -> datetime:
        return max((item["updateddate"] for item in self.items), default=BOTTOM)


class Atom(DatedByItsPosts, Atom1Feed):
    def add_item_elements(self, handler: SimplerXMLGenerator, item: dict[str, Any]) -> None:
        post, source = item["post"], _source(item["post"])
        super().add_item_elements(handler, item | {"description": escape(post.excerpt) or None})
        handler.addQuickElement("content", item["description"], {"type": "html"})
        handler.startElement("source", AttributesImpl({}))
        handler.addQuickElement("title", source["title"])
        if "feed_url" in source:
            handler.addQuickElement("id", source["feed_url"])
            handler.addQuickElement("link", "", {"rel": "self", "href": source["feed_url"]})
        if post.blog.url:
            handler.addQuickElement("link", "", {"rel": "alternate", "href": post.blog.url})
        handler.endElement("source")


class Rss(DatedByItsPosts, Rss201rev2Feed):
    def rss_attributes(self) -> dict[str, str]:
        return {**super().rss_attributes(), "xmlns:media": "http://search.yahoo.com/mrss/"}

    def add_item_elements(self, handler: SimplerXMLGenerator, item: dict[str, Any]) -> None:
        super().add_item_elements(handler, item | {"enclosures": item["enclosures"][:1]})  # RSS allows only one
        source = _source(item["post"])
        if "feed_url" in source:  # RSS has no source without one
            handler.addQuickElement("source", source["title"], {"url": source["feed_url"]})
        for attachment in item["post"].attachments:
            found = _renamed(attachment, url="url", type="type", fileSize="size", duration="duration")
            handler.startElement("media:content", AttributesImpl({name: str(value) for name, value in found.items()}))
            if attachment["title"]:
                handler.addQuickElement("media:title", attachment["title"])
            handler.endElement("media:content")


def load_for_feed(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS, *(f"blog__{column}" for column in Blog.FEED_COLUMNS))


def write_feed(form: str, channel: FeedHeader, posts: Sequence[Post]) -> bytes:
    """The posts are as `load_for_feed` gives them, with their content."""
    entries: dict[str, Post] = {}
    for post in posts:  # copies may share an id, and a feed of chosen posts may hold both
        entries[entry_ids.made_up(post) if entry_ids.entry_id(post) in entries else entry_ids.entry_id(post)] = post
    return _json_feed(channel, entries) if form == "json" else _xml_feed(form, channel, entries)


def link_of(post: Post, origin: str = "") -> str:
    return post.url or (click_url(post, origin) if origin else post.blog.home_url)


def _source(post: Post) -> dict[str, str]:
    source = {"title": post.blog.name, "feed_url": post.blog.public_feed_url, "home_page_url": post.blog.url}
    return {name: value for name, value in source.items() if value}


def _published(post: Post) -> datetime:
    return post.published_at or post.found_at or post.listed_at


def _updated(post: Post) -> datetime:
    """Our storing it is no edit. Readers that go by this date would show a whole archive as news."""
    return min(_published(post), post.updated_at) if post.updated_at == post.found_at else post.updated_at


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


def _xml_feed(form: str, channel: FeedHeader, entries: dict[str, Post]) -> bytes:
    feed = (Atom if form == "atom" else Rss)(
        channel.title,
        channel.home,
        channel.description,
        subtitle=channel.description,
        feed_url=channel.url or None,
        feed_guid=channel.url or uuid.uuid5(uuid.NAMESPACE_URL, channel.title).urn,
    )
    for entry_id, post in entries.items():
        feed.add_item(
            title=post.title,
            link=link_of(post, channel.origin),
            description=post.content_html or escape(post.excerpt),
            author_name=post.author or post.blog.name,
            pubdate=_published(post),
            updateddate=_updated(post),
            unique_id=entry_id,
            unique_id_is_permalink=False,
            categories=post.tags,
            enclosures=_enclosures(post),
            post=post,
        )
    return feed.writeString("utf-8").encode()


def _json_feed(channel: FeedHeader, entries: dict[str, Post]) -> bytes:
    items = [
        {
            "id": entry_id,
            "url": link_of(post, channel.origin),
            "title": post.title,
            "content_html": post.content_html or escape(post.excerpt),
            "summary": post.excerpt,
            "date_published": _published(post),
            "date_modified": _updated(post),
            "authors": [{"name": post.author or post.blog.name}],
            "tags": post.tags,
            "_source": _source(post),
            **{name: value for name, value in _optional_json(post).items() if value},
        }
        for entry_id, post in entries.items()
    ]
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": channel.title,
        "description": channel.description,
        "home_page_url": channel.home,
        "feed_url": channel.url,
    }
    return to_json({**feed, **({"next_url": channel.next_url} if channel.next_url else {}), "items": items})
