"""Writes posts as the protocol's items."""

from collections.abc import Sequence
from datetime import datetime

import orjson
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone

from aggregator.models import Blog, Post
from aggregator.outputs.publishing import feed_entries
from aggregator.queries.group_names import group_names_for_posts
from aggregator.queries.listings.keyset import EPOCH, MICROSECOND
from aggregator.queries.listings.posts import whole_posts
from aggregator.queries.listings.public_fields import Json, to_json
from api.greader import names
from api.greader.base import Call, json_response
from api.greader.parameters import long_id

MAX_ITEMS_BYTES = 16_000_000  # An answer ends with the item that passes this size.
POST_COLUMNS = ("title", "url", "author", "excerpt", "image_url", "image_is_dead", "attachments", "is_summary")
DATE_COLUMNS = ("published_at", "found_at", "listed_at", "updated_at")
BLOG_COLUMNS = ("name", "url", "excerpt_only", *Blog.FEED_COLUMNS)
ENCLOSURE_NAMES = {"url": "href", "type": "type", "size": "length"}


def items_response(call: Call, stream: str, post_ids: Sequence[int], continuation: int | None = None) -> HttpResponse:
    """Returns those of the posts that are public. An answer that is cut short continues after its last post."""
    groups = group_names_for_posts(post_ids)
    origin = call.origin
    items = []
    size = 0
    for post in whole_posts(post_ids, call.reader, _load_for_items):
        item = to_json(_item(post, groups[post.blog_id], origin))
        items.append(orjson.Fragment(item))
        size += len(item)
        if size > MAX_ITEMS_BYTES and post.pk != post_ids[-1]:
            continuation = post.pk
            break
    answer = {"id": stream, "updated": _seconds(timezone.now()), "items": items}
    return json_response(with_continuation(answer, continuation))


def with_continuation(answer: Json, last_post_id: int | None) -> Json:
    """Adds the key only if more follows, because apps go on for as long as it is there."""
    return answer | {"continuation": str(last_post_id)} if last_post_id else answer


def microseconds(moment: datetime) -> str:
    return str((moment - EPOCH) // MICROSECOND)


def _load_for_items(posts: QuerySet[Post]) -> QuerySet[Post]:
    blog_columns = [f"blog__{column}" for column in BLOG_COLUMNS]
    return posts.select_related("blog").only(*POST_COLUMNS, *DATE_COLUMNS, *blog_columns)


def _item(post: Post, group_names: list[str], origin: str) -> Json:
    found_at = post.found_at or post.listed_at
    link = feed_entries.link_of(post, origin)
    states = {names.READING_LIST: True, names.READ: post.read, names.STARRED: post.saved}  # type: ignore[attr-defined]
    return {
        "id": long_id(post.pk),
        # Fluent Reader rounds this to seconds and asks for what came since. Rounded up, it could skip a post.
        "crawlTimeMsec": str(_seconds(found_at) * 1000),
        "timestampUsec": microseconds(found_at),
        "published": _seconds(feed_entries.published_date(post)),
        "updated": _seconds(feed_entries.updated_date(post)),
        "title": names.as_text(post.title),
        "author": names.as_text(post.author),
        # Some apps read one of these two, and some the other.
        "canonical": [{"href": link}],
        "alternate": [{"href": link, "type": "text/html"}],
        "summary": {"content": feed_entries.html_of(post)},  # Most apps look for the whole text only here.
        "enclosure": [feed_entries.attachment_fields(attachment, ENCLOSURE_NAMES) for attachment in post.attachments],
        "categories": [*(state for state, holds in states.items() if holds), *map(names.folder_id, group_names)],
        "origin": {
            "streamId": names.feed_id(post.blog_id),
            "title": names.as_text(post.blog.name),
            "htmlUrl": post.blog.home_url,
        },
    }


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp())
