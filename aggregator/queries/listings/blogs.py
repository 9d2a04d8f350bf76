"""Listings of blogs, and a blog's poll log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet, Sum

from aggregator.core.db.prepared import LazyQuery
from aggregator.core.errors import Invalid
from aggregator.models import Blog, Caller, Post, StaffToken
from aggregator.models.readers import muted_by
from aggregator.queries.listings.conditions import reader_for
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import BlogFilter, BlogSort, Window
from aggregator.queries.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.queries.listings.public_fields import BLOG_FIELDS, with_columns

RANKED = 5000  # blogs; the rest follow newest first

Loader = Callable[[QuerySet[Blog]], QuerySet[Blog]]  # chooses the columns and relations to load


@dataclass(frozen=True)
class PolledEntry:
    action: str
    why: str
    post: int | None
    title: str


@dataclass(frozen=True)
class PollRecord:
    at: datetime
    result: str
    detail: str
    times: int
    entries: list[PolledEntry]


def load_public_fields(blogs: QuerySet[Blog]) -> QuerySet[Blog]:
    return with_columns(blogs, BLOG_FIELDS, "sort_name", "notes")


def blogs_for(caller: Caller) -> QuerySet[Blog]:
    return Blog.objects.exclude(status=Blog.REMOVED) if isinstance(caller, StaffToken) else Blog.objects.public()


def list_blogs(
    asked: BlogFilter, cursor: Cursor | None, limit: int, caller: Caller, load: Loader = load_public_fields
) -> Page[Blog]:
    """Staff see pending and hidden blogs by naming those statuses."""
    blogs, now = blogs_for(caller if asked.status else None).filter(*asked.conditions()), moment_of(cursor)
    if asked.following:
        blogs = blogs.filter(pk__in=reader_for("following", caller).following)
    if asked.muted:
        blogs = blogs.filter(pk__in=reader_for("muted", caller).muted)
    elif asked.ids is None and not asked.url and not asked.following:
        blogs = blogs.exclude(pk__in=muted_by(caller))

    def most_active() -> Sequence[int]:
        return list(blogs.order_by("-queue__activity_score", "-pk").values_list("pk", flat=True)[:RANKED])

    def most_visited() -> Sequence[int]:
        if not (length := (asked.window or Window.ALL).length):
            return list(blogs.filter(clicks__gt=0).order_by("-visits", "-pk").values_list("pk", flat=True)[:RANKED])
        posts = Post.objects.public().filter(clicks__gt=0, blog__in=blogs.values("pk"), listed_at__gte=now - length)
        ranked = posts.values_list("blog").annotate(total=Sum("visits")).order_by("-total", "-blog")
        return [blog for blog, _ in ranked[:RANKED]]

    def last_to_post() -> Sequence[int]:
        dated = blogs.filter(last_post_at__isnull=False).order_by("-last_post_at", "-pk")
        return list(dated.values_list("pk", flat=True)[:RANKED])

    ranks = {BlogSort.ACTIVITY: most_active, BlogSort.POPULAR: most_visited, BlogSort.LAST_POST: last_to_post}
    sort = asked.sort or BlogSort.NAME
    if asked.ranked_only and sort not in ranks:
        raise Invalid("ranked_only", f"this needs a sort that ranks: {', '.join(ranks)}")
    order = Order("sort_name", str, descending=False) if sort == BlogSort.NAME else Order("id", int)
    listing = Listing(f"blog {sort}", LazyQuery(load, blogs), order, ranks.get(sort), has_tail=not asked.ranked_only)
    return page(listing, cursor, limit)


def poll_log(blog: Blog, *, for_admin: bool = False) -> list[PollRecord]:
    """Newest first. Titles are looked up now, so that the log quotes no post that has since been hidden."""
    polls = list(blog.polls.order_by("-at"))
    ids = {entry["post"] for poll in polls for entry in poll.entries} - {None}
    posts = blog.posts.all() if for_admin else blog.posts.not_hidden()
    titles = dict(posts.filter(pk__in=ids).values_list("pk", "title"))
    return [
        PollRecord(
            poll.at,
            poll.result,
            poll.detail,
            poll.times,
            [PolledEntry(**{**entry, "title": titles.get(entry["post"], entry["title"])}) for entry in poll.entries],
        )
        for poll in polls
    ]
