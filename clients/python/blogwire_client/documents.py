"""Declares the types that the API takes and returns. Times are RFC 3339 text, which `datetime.fromisoformat` reads."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

Window = Literal["day", "week", "month", "all"]
Every = Literal["day", "week"]
Include = Literal["content", "count"]
Tier = Literal["hot", "active", "quiet", "dormant"]
Status = Literal["active", "pending", "held", "paused", "gone", "hidden"]


class About(TypedDict):
    language: str | None
    content_html: str | None


class BlogSummary(TypedDict):
    id: int
    name: str
    url: str | None
    icon_url: str | None
    excerpt_only: bool


class Blog(BlogSummary):
    handle: str
    description: str
    feed_url: str | None
    image_url: str | None
    language: str | None
    groups: list[str]
    categories: list[str]
    filter: str
    exclude: str
    only_tags: list[str]
    read_pages: bool
    announce: bool
    chosen: list[str]
    status: Status
    spice: int
    activity_score: float
    tier: Tier
    added_at: str
    post_count: int
    last_post_at: str | None
    next_poll_at: str | None
    last_polled_at: str | None
    failing_since: str | None
    last_error: str | None
    notes: NotRequired[str]
    following: NotRequired[bool]
    muted: NotRequired[bool]


class Thumbnails(TypedDict):
    small: str
    large: str
    width: int | None
    height: int | None
    color: str | None


class Attachment(TypedDict):
    url: str
    type: str
    size: int | None
    duration: int | None
    title: str | None


class Match(TypedDict):
    start: int
    end: int


class Post(TypedDict):
    id: int
    title: str
    excerpt: str
    url: str | None
    author: str
    language: str | None
    tags: list[str]
    categories: list[str]
    category_source: Literal["tags", "blog", "learned", "admin"] | None
    blog: BlogSummary
    image_url: str | None
    thumbnails: Thumbnails | None
    attachments: list[Attachment]
    is_summary: bool | None
    is_sensitive: bool
    reading_minutes: int | None
    comments: int | None
    comments_url: str | None
    published_at: str | None
    found_at: str | None
    listed_at: str
    updated_at: str
    clicks: int
    mentions: int
    spice: int
    click_url: str
    copy_of: int | None
    archived: bool
    backlog: bool
    entry_id: str
    content_html: NotRequired[str]
    read: NotRequired[bool]
    saved: NotRequired[bool]
    snippet: NotRequired[str]
    snippet_matches: NotRequired[list[Match]]
    is_partial_match: NotRequired[bool]


class DigestItem(TypedDict):
    post: Post | None
    also: list[Post]


class Digest(TypedDict):
    entry_id: str
    every: Every
    date: str
    starts_at: str
    ends_at: str
    title: str
    url: str
    items: list[DigestItem]


class PostChange(TypedDict):
    type: Literal["post.created", "post.updated", "post.removed"]
    id: int
    data: Post | None
    cursor: str


class BlogChange(TypedDict):
    type: Literal["blog.created", "blog.updated", "blog.removed"]
    id: int
    data: Blog | None
    cursor: str


class PostRecord(TypedDict):
    type: Literal["post"]
    id: int
    data: Post


class BlogRecord(TypedDict):
    type: Literal["blog"]
    id: int
    data: Blog


Change = PostChange | BlogChange
Record = PostRecord | BlogRecord


class Filter(TypedDict, total=False):
    window: Window
    language: Sequence[str]
    group: Sequence[str]
    ids: Sequence[int]
    q: str
    url: str
    following: bool
    ranked_only: bool
    limit: int


class CommonPostFilter(Filter, total=False):
    sort: Literal["latest", "popular", "trending", "discussed", "relevance", "oldest", "saved"]
    after: str
    before: str
    category: Sequence[str]
    tag: Sequence[str]
    author: Sequence[str]
    blog: Sequence[int]
    exclude_blog: Sequence[int]
    mentioning: int
    mentioning_blog: int
    list: int
    unread: bool
    saved: bool


class PostFilter(CommonPostFilter, total=False):
    include: Include | Sequence[Include]


class DigestFilter(CommonPostFilter, total=False):
    every: Every
    on: str


class BlogFilter(Filter, total=False):
    sort: Literal["name", "activity", "popular", "newest", "last_post"]
    tier: Sequence[Tier]
    status: Sequence[Status]
    muted: bool
    include: Literal["count"]


class ChangeFilter(TypedDict, total=False):
    blog: Sequence[int] | None
    language: Sequence[str]
    category: Sequence[str]
    following: bool
    content: bool
