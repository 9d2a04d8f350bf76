"""Declares what the public sees of a post and of a blog.

One line here puts a field in REST, GraphQL, both schemas, changes, webhooks and the snapshot, and has mirrors copy it.
The JSON is built here rather than by DRF's serializers, which would take several times as long as the query.

A new column of `Blog` is logged and mirrored unless it is put in `Blog.INTERNAL_FIELDS` or `Blog.COUNTED_FIELDS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db.models import Model, QuerySet

from aggregator.feeds.attachments import Attachment
from aggregator.models import Blog, Caller, Post, Reader, StaffToken, Tier
from aggregator.store.pictures.links import BLOG_COLUMNS, icon_url, thumbnail_urls
from aggregator.store.posts.clicks import spice
from aggregator.store.posts.entry_ids import COLUMNS as ENTRY_ID_COLUMNS
from aggregator.store.posts.entry_ids import entry_id

M = TypeVar("M", bound=Model)
Json = dict[str, Any]


class Viewer(NamedTuple):
    """The one for whom a row's JSON is made."""

    origin: str  # The scheme and host with which links to this site begin.
    is_staff: bool = False


@dataclass(frozen=True)
class PublicField:
    """One field of the public JSON. Without `value`, it is the model's column of the same name."""

    name: str
    description: str = ""
    type: Any = None  # The type in the schemas, where the column's own will not do.
    value: Callable[[Any, Viewer], Any] | None = None  # Works the value out from a row.
    columns: tuple[str, ...] = ()  # The columns that `value` reads.
    prefetch: tuple[str, ...] = ()  # The many-valued relations that `value` reads.

    @property
    def relations(self) -> list[str]:
        """Returns the relations that must be joined to load `columns`."""
        return sorted({column.partition("__")[0] for column in self.columns if "__" in column})


def optional_text(name: str, description: str = "") -> PublicField:
    """Declares a column that is null in the API where it is empty in the database."""
    return PublicField(name, description, str | None, lambda row, _: getattr(row, name) or None, (name,))


def related_column(name: str, description: str, kind: Any, path: str) -> PublicField:
    """Declares a column of a related row, such as `queue__tier`."""
    read = attrgetter(path.replace("__", "."))
    return PublicField(name, description, kind, lambda row, _: read(row), (path,))


@dataclass(frozen=True)
class Thumbnails:
    small: str
    large: str
    width: int | None
    height: int | None
    color: str | None


@dataclass(frozen=True)
class BlogSummary:
    id: int
    name: str
    url: str | None
    icon_url: str | None
    excerpt_only: bool


def click_url(post: Post, origin: str) -> str:
    return f"{origin}/go/{post.pk}/"


def _thumbnails(post: Post, viewer: Viewer) -> Thumbnails | None:
    urls = thumbnail_urls(post, viewer.origin)
    if not urls:
        return None
    return Thumbnails(**urls, width=post.thumbnail_width, height=post.thumbnail_height, color=post.thumbnail_color)


def _attachments(post: Post, viewer: Viewer) -> list[Attachment]:
    return [Attachment(**stored) for stored in post.attachments]


def _category_source(post: Post, viewer: Viewer) -> str | None:
    """Returns None for a post with no category, unless an admin chose that it should have none."""
    if post.categories or post.category_source == Post.CategorySource.ADMIN:
        return post.category_source
    return None


def _blog_summary(post: Post, viewer: Viewer) -> BlogSummary:
    blog = post.blog
    return BlogSummary(blog.pk, blog.name, blog.url or None, icon_url(blog, viewer.origin), blog.excerpt_only)


def _feed_url(blog: Blog, viewer: Viewer) -> str | None:
    url = blog.feed_url if viewer.is_staff else blog.public_feed_url
    return url or None


def _group_names(blog: Blog, viewer: Viewer) -> list[str]:
    return [group.name for group in blog.groups.all()]


# A post's JSON has each of these only where the query that fetched the post loaded it.
OPTIONAL_POST_FIELDS = ("content_html", "read", "saved", "snippet", "snippet_matches", "is_partial_match")

POST_FIELDS = (
    PublicField("id", "The post's id", int),
    PublicField("title", "Its title, as plain text"),
    PublicField("excerpt", "A short extract, as plain text"),
    optional_text("url", "The post's address on its blog"),
    PublicField("author", "The author's name, or empty"),
    optional_text("language", "A BCP 47 language code"),
    PublicField("tags", "The tags that its feed gave it, or else its page", list[str]),
    PublicField("categories", "The slugs of its categories", list[str]),
    PublicField(
        "category_source",
        "What gave it its categories: `tags`, `blog`, `learned` or `admin`. Null where nothing has",
        str | None,
        _category_source,
        ("categories", "category_source"),
    ),
    PublicField(
        "blog",
        "The `id`, `name`, `url`, `icon_url` and `excerpt_only` of its blog",
        BlogSummary,
        _blog_summary,
        tuple(f"blog__{column}" for column in ("name", "excerpt_only", *BLOG_COLUMNS)),
    ),
    optional_text("image_url", "The address of its main picture"),
    PublicField(
        "thumbnails",
        "WebP, of at most 320 and 960 pixels a side, with the large one's `width`, `height` and `color` once known",
        Thumbnails | None,
        _thumbnails,
        ("image_url", "image_is_dead", "thumbnail_width", "thumbnail_height", "thumbnail_color"),
    ),
    PublicField("attachments", "Audio, video and further pictures", list[Attachment], _attachments, ("attachments",)),
    PublicField("is_summary", "Its blog has more than its feed gave. Null where that is unknown"),
    PublicField("is_sensitive", "Its feed rates it adult, or it has a content warning", bool),
    PublicField("reading_minutes", "How long the whole post takes to read. Null where only a part is known"),
    PublicField("comments", "Its feed's count of comments. A change of this alone is not in `changes/`"),
    optional_text("comments_url", "The address of its comments"),
    PublicField("published_at", "The date that its feed gives, or else its page"),
    PublicField("found_at", "When Blogwire first saw it; null if that was before version 0.2"),
    PublicField(
        "listed_at", "Its place in `latest`, set once. The start of 1970 for an undated post of a first import"
    ),
    PublicField("updated_at", "When its author last edited it, or else when it was stored"),
    PublicField("clicks", "How many times visitors have opened it"),
    PublicField("mentions", "How many other blogs link to it"),
    PublicField("spice", "From 1 to 5, by its clicks", int, lambda post, _: spice(post.clicks), ("clicks",)),
    PublicField(
        "click_url",
        "Counts a click and redirects to the post",
        str,
        lambda post, viewer: click_url(post, viewer.origin),
    ),
    PublicField("copy_of", "The original, where another blog carries the same article", int | None),
    PublicField("archived", "It came from an archive, and so counts as read", bool),
    PublicField("backlog", "It came from an archive or with its blog's first import, and so is not news", bool),
    PublicField(
        "entry_id", "Its id in feeds, which never changes", str, lambda post, _: entry_id(post), ENTRY_ID_COLUMNS
    ),
)

BLOG_FIELDS = (
    PublicField("id", "The blog's id", int),
    PublicField("name", "The blog's name"),
    PublicField("handle", "Its author's nickname in the community"),
    PublicField("description", "The blog's description, as plain text"),
    optional_text("url", "The address of its home page"),
    PublicField(
        "feed_url",
        "The address of its feed. Null where it may hold a secret, except for staff",
        str | None,
        _feed_url,
        Blog.FEED_COLUMNS,
    ),
    optional_text("image_url", "The address of its picture"),
    PublicField(
        "icon_url",
        "The address of its icon on this site",
        str | None,
        lambda blog, viewer: icon_url(blog, viewer.origin),
        BLOG_COLUMNS,
    ),
    optional_text("language", "A BCP 47 language code"),
    PublicField("groups", "The names of its groups", list[str], _group_names, prefetch=("groups",)),
    PublicField("categories", "The slugs of the categories for its posts whose tags give none", list[str]),
    PublicField("filter", "Regular expressions, one a line, all of which its posts must match"),
    PublicField("exclude", "Regular expressions, one a line, none of which its posts may match"),
    PublicField("only_tags", "If there are any, its posts must have one of them", list[str]),
    PublicField("excerpt_only", "Its posts' `content_html` is only their excerpt"),
    PublicField("read_pages", "Its posts' pages and its home page may be read, unless the whole site reads none"),
    PublicField("announce", "Its new posts may be announced in the site's accounts and rooms"),
    PublicField("chosen", "Those of its fields that a person set, and that no poll changes", list[str]),
    PublicField("status", "Whether it is polled, and whether it is public"),
    PublicField("spice", "From 1 to 5: that of its best post of the last 30 days"),
    PublicField(
        "activity_score",
        "Expected posts a day",
        float,
        lambda blog, _: round(blog.queue.activity_score, 4),
        ("queue__activity_score",),
    ),
    related_column("tier", "The band that its activity score falls in", Tier, "queue__tier"),
    PublicField("added_at", "When it was added"),
    PublicField("post_count", "How many public posts it has"),
    PublicField("last_post_at", "The date of its newest public post"),
    related_column(
        "next_poll_at",
        "When it will next be polled. During a poll, the time at which it came due",
        datetime | None,
        "queue__due_at",
    ),
    related_column("last_polled_at", "When it was last polled", datetime | None, "health__last_polled_at"),
    related_column("failing_since", "When its feed began to fail, or null", datetime | None, "health__failing_since"),
    PublicField(
        "last_error",
        "Why its last poll failed, or null",
        str | None,
        lambda blog, _: blog.health.last_error or None,
        ("health__last_error",),
    ),
)


def with_columns(rows: QuerySet[M], fields: Sequence[PublicField], *more: str) -> QuerySet[M]:
    """Returns a queryset that loads what the fields need and the columns in `more`, and nothing else."""
    columns: list[str] = []
    related: set[str] = set()
    prefetched: list[str] = []
    for field in fields:
        columns += field.columns if field.value else [field.name]
        related.update(field.relations)
        prefetched += field.prefetch
    return rows.select_related(*related).only(*columns, *more).prefetch_related(*prefetched)


def post_json(post: Post, origin: str) -> Json:
    loaded = vars(post)
    optional = {name: loaded[name] for name in OPTIONAL_POST_FIELDS if name in loaded}
    return _json(post, POST_FIELDS, Viewer(origin)) | optional


def blog_json(blog: Blog, origin: str, caller: Caller = None) -> Json:
    """Returns a blog's JSON. A reader also sees whether it follows or mutes the blog, and staff see their notes."""
    is_staff = isinstance(caller, StaffToken)
    public = _json(blog, BLOG_FIELDS, Viewer(origin, is_staff))
    if isinstance(caller, Reader):
        return public | {"following": blog.pk in caller.following, "muted": blog.pk in caller.muted}
    if is_staff:
        return public | {"notes": blog.notes}
    return public


def to_json(value: Any, *, sort_keys: bool = False) -> bytes:
    """Returns a copy of orjson's result, which itself holds on to a buffer of up to 16 times its length."""
    options = orjson.OPT_UTC_Z | (orjson.OPT_SORT_KEYS if sort_keys else 0)
    return memoryview(orjson.dumps(value, option=options)).tobytes()


def _json(row: Model, fields: Sequence[PublicField], viewer: Viewer) -> Json:
    return {field.name: field.value(row, viewer) if field.value else getattr(row, field.name) for field in fields}
