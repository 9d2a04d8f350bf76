"""What the public sees of a post and of a blog.

One line here puts a field in REST, GraphQL, both schemas, changes, webhooks and the snapshot, and has mirrors copy it.
The JSON is built here rather than by DRF's serializers, which would take several times as long as the query.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db.models import Model, QuerySet

from aggregator.feeds.attachments import Attachment
from aggregator.models import Blog, Caller, Post, Reader, StaffToken, Tier
from aggregator.store.pictures.links import icon_url, thumbnail_urls
from aggregator.store.posts.clicks import spice
from aggregator.store.posts.entry_ids import COLUMNS as ENTRY_ID
from aggregator.store.posts.entry_ids import entry_id

M = TypeVar("M", bound=Model)
Json = dict[str, Any]


class Viewer(NamedTuple):
    origin: str
    is_staff: bool = False


@dataclass(frozen=True)
class PublicField:
    """With a name alone, it is the model's column of that name."""

    name: str
    description: str = ""
    type: Any = None  # where the column's own will not do
    value: Callable[[Any, Viewer], Any] | None = None  # where it is worked out
    columns: tuple[str, ...] = ()  # that `value` reads
    prefetch: tuple[str, ...] = ()

    @property
    def relations(self) -> list[str]:
        return sorted({column.partition("__")[0] for column in self.columns if "__" in column})


def optional_text(name: str, description: str = "") -> PublicField:
    """A column that is null in the API where it is empty in the database."""
    return PublicField(name, description, str | None, lambda row, _: getattr(row, name) or None, (name,))


def polling_figure(table: str, name: str, kind: Any, column: str = "") -> PublicField:
    column = column or name
    return PublicField(name, "", kind, lambda blog, _: getattr(getattr(blog, table), column), (f"{table}__{column}",))


@dataclass(frozen=True)
class Thumbnails:
    small: str
    large: str


@dataclass(frozen=True)
class BlogSummary:
    id: int
    name: str
    url: str | None


def click_url(post: Post, origin: str) -> str:
    return f"{origin}/go/{post.pk}/"


def _thumbnails(post: Post, viewer: Viewer) -> Thumbnails | None:
    urls = thumbnail_urls(post, viewer.origin)
    return Thumbnails(**urls) if urls else None


def _attachments(post: Post, viewer: Viewer) -> list[Attachment]:
    return [Attachment(**stored) for stored in post.attachments]


def _category_source(post: Post, viewer: Viewer) -> str | None:
    return post.category_source if post.categories or post.category_source == Post.CategorySource.ADMIN else None


def _blog_summary(post: Post, viewer: Viewer) -> BlogSummary:
    return BlogSummary(post.blog_id, post.blog.name, post.blog.url or None)


def _feed_url(blog: Blog, viewer: Viewer) -> str | None:
    return (blog.feed_url if viewer.is_staff else blog.public_feed_url) or None


PICTURE = ("image_url", "image_is_dead")
OPTIONAL = ("content_html", "read", "saved", "snippet", "snippet_matches")  # of a post

POST_FIELDS = (
    PublicField("id", type=int),
    PublicField("title", "Plain text"),
    PublicField("excerpt", "Plain text"),
    optional_text("url"),
    PublicField("author"),
    optional_text("language", "BCP 47"),
    PublicField("tags", type=list[str]),
    PublicField("categories", "Slugs", list[str]),
    PublicField(
        "category_source",
        "What gave it its categories: `tags`, `blog`, `learned` or `admin`. Null where nothing has",
        str | None,
        _category_source,
        ("categories", "category_source"),
    ),
    PublicField("blog", "", BlogSummary, _blog_summary, ("blog__name", "blog__url")),
    optional_text("image_url"),
    PublicField("thumbnails", "WebP, of at most 320 and 960 pixels a side", Thumbnails | None, _thumbnails, PICTURE),
    PublicField("attachments", "Audio, video and further pictures", list[Attachment], _attachments, ("attachments",)),
    PublicField("published_at", "The feed's claim"),
    PublicField("found_at", "When Blogwire first saw it; null if that was before version 0.2"),
    PublicField(
        "listed_at", "Its place in `latest`, set once. The start of 1970 for an undated post of a first import"
    ),
    PublicField("updated_at"),
    PublicField("clicks"),
    PublicField("mentions", "How many other blogs link to it"),
    PublicField("spice", "From 1 to 5", int, lambda post, _: spice(post.clicks), ("clicks",)),
    PublicField(
        "click_url", "Counts a click and redirects to the post", str, lambda post, it: click_url(post, it.origin)
    ),
    PublicField("copy_of", "The original, where another blog carries the same article", int | None),
    PublicField("archived", "It came from an archive, and so counts as read", bool),
    PublicField("backlog", "It came from an archive or with its blog's first import, and so is not news", bool),
    PublicField("entry_id", "Its id in feeds, which never changes", str, lambda post, _: entry_id(post), ENTRY_ID),
)

BLOG_FIELDS = (
    PublicField("id", type=int),
    PublicField("name"),
    PublicField("handle", "Its author's nickname in the community"),
    PublicField("description"),
    optional_text("url"),
    PublicField(
        "feed_url", "Null where it may hold a secret, except for staff", str | None, _feed_url, Blog.FEED_COLUMNS
    ),
    optional_text("image_url", "Its picture"),
    PublicField("icon_url", "", str | None, lambda blog, it: icon_url(blog, it.origin), ("url", *PICTURE)),
    optional_text("language"),
    PublicField("groups", "", list[str], lambda blog, _: [it.name for it in blog.groups.all()], prefetch=("groups",)),
    PublicField("categories", "Slugs, for its posts whose tags give none", list[str]),
    PublicField("filter", "Regular expressions, one a line, all of which its posts must match"),
    PublicField("exclude", "Regular expressions, one a line, none of which its posts may match"),
    PublicField("only_tags", "If there are any, its posts must have one of them", list[str]),
    PublicField("excerpt_only", "Its posts' `content_html` is only their excerpt"),
    PublicField("chosen", "Those of its fields that a person set, and that no poll changes", list[str]),
    PublicField("status"),
    PublicField("spice", "From 1 to 5"),
    PublicField(
        "activity_score",
        "Expected posts a day",
        float,
        lambda blog, _: round(blog.queue.activity_score, 4),
        ("queue__activity_score",),
    ),
    polling_figure("queue", "tier", Tier),
    PublicField("added_at"),
    PublicField("post_count"),
    PublicField("last_post_at"),
    polling_figure("queue", "next_poll_at", datetime | None, column="due_at"),
    polling_figure("health", "last_polled_at", datetime | None),
    polling_figure("health", "failing_since", datetime | None),
    PublicField("last_error", "", str | None, lambda blog, _: blog.health.last_error or None, ("health__last_error",)),
)


def with_columns(rows: QuerySet[M], fields: Sequence[PublicField], *more: str) -> QuerySet[M]:
    """Loads all that the fields need, and no more."""
    columns = [column for field in fields for column in (field.columns if field.value else [field.name])]
    related = {relation for field in fields for relation in field.relations}
    prefetched = [name for field in fields for name in field.prefetch]
    return rows.select_related(*related).only(*columns, *more).prefetch_related(*prefetched)


def post_json(post: Post, origin: str) -> Json:
    loaded = vars(post)  # these are there only where the query asked for them
    optional = {name: loaded[name] for name in OPTIONAL if name in loaded}
    return _json(post, POST_FIELDS, Viewer(origin)) | optional


def blog_json(blog: Blog, origin: str, caller: Caller = None) -> Json:
    is_staff = isinstance(caller, StaffToken)
    public = _json(blog, BLOG_FIELDS, Viewer(origin, is_staff))
    if isinstance(caller, Reader):
        return public | {"following": blog.pk in caller.following, "muted": blog.pk in caller.muted}
    return public | {"notes": blog.notes} if is_staff else public


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def _json(row: Model, fields: Sequence[PublicField], viewer: Viewer) -> Json:
    return {field.name: field.value(row, viewer) if field.value else getattr(row, field.name) for field in fields}
