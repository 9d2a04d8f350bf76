"""Writes a page of posts as a JSON Feed."""

from collections.abc import Sequence

from aggregator.models import Post
from aggregator.outputs.publishing import feed_entries
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.queries.listings.public_fields import Json, to_json

ATTACHMENT_NAMES = {
    "url": "url",
    "type": "mime_type",
    "title": "title",
    "size": "size_in_bytes",
    "duration": "duration_in_seconds",
}


def write_json_feed(header: FeedHeader, posts: Sequence[Post]) -> bytes:
    feed: Json = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": header.title,
        "description": header.description,
        "home_page_url": header.home,
        "feed_url": header.url,
    }
    if header.next_url:
        feed["next_url"] = header.next_url
    feed["items"] = [_item(entry_id, post, header.origin) for entry_id, post in feed_entries.by_entry_id(posts).items()]
    return to_json(feed)


def _item(entry_id: str, post: Post, origin: str) -> Json:
    item = {
        "id": entry_id,
        "url": feed_entries.link_of(post, origin),
        "title": post.title,
        "content_html": feed_entries.html_of(post),
        "summary": post.excerpt,
        "date_published": feed_entries.published_date(post),
        "date_modified": feed_entries.updated_date(post),
        "authors": [{"name": feed_entries.author_of(post)}],
        "tags": post.tags,
        "_source": feed_entries.source_of(post),
    }
    if post.image_url:
        item["image"] = post.image_url
    if post.language:
        item["language"] = post.language
    if post.attachments:
        item["attachments"] = [
            feed_entries.attachment_fields(attachment, ATTACHMENT_NAMES) for attachment in post.attachments
        ]
    return item
