"""Posts and blogs as JSON: the same in REST, changes, webhooks and the snapshot."""

from typing import Any

import orjson

from aggregator.core.urls import without_secrets
from aggregator.models import Blog, Post
from aggregator.pictures.links import icon_url, thumbnail_urls
from aggregator.posts.clicks import spice

Json = dict[str, Any]


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def click_url(post: Post, origin: str) -> str:
    return f"{origin}/go/{post.pk}/"


def post_json(post: Post, origin: str) -> Json:
    document = {
        "id": post.pk,
        "title": post.title,
        "excerpt": post.excerpt,
        "url": post.url or None,
        "author": post.author,
        "language": post.language or None,
        "tags": post.tags,
        "categories": post.categories,
        "blog": {"id": post.blog_id, "name": post.blog.name, "url": post.blog.url or None},
        "image_url": post.image_url or None,
        "thumbnails": thumbnail_urls(post, origin),
        "published_at": post.published_at,
        "listed_at": post.listed_at,
        "updated_at": post.updated_at,
        "clicks": post.clicks,
        "spice": spice(post.clicks),
        "click_url": click_url(post, origin),
        "copy_of": post.copy_of,
    }
    # These two are there only where the query asked for them.
    return document | {name: vars(post)[name] for name in ("content_html", "read") if name in vars(post)}


def blog_json(blog: Blog, origin: str, for_staff: bool = False) -> Json:
    return {
        "id": blog.pk,
        "name": blog.name,
        "description": blog.description,
        "url": blog.url or None,
        "feed_url": blog.feed_url if for_staff else without_secrets(blog.feed_url),
        "image_url": blog.image_url or None,
        "icon_url": icon_url(blog, origin),
        "language": blog.language or None,
        "groups": [group.name for group in blog.groups.all()],
        "status": blog.status,
        "spice": blog.spice,
        "activity_score": round(blog.activity_score, 4),
        "tier": blog.tier,
        "post_count": blog.post_count,
        "last_post_at": blog.last_post_at,
        "next_poll_at": blog.next_poll_at,
        "last_polled_at": blog.last_polled_at,
        "last_error": blog.last_error or None,
    }
