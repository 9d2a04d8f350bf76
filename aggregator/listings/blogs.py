"""Listings of blogs, and a blog's poll log."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, Sum

from aggregator.blogs.editing import blog_with_feed, checked_address
from aggregator.core.addresses import address_key, comparable_url
from aggregator.core.errors import Invalid
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import BlogFilter, BlogSort, Window
from aggregator.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.models import Address, Blog, Post, StaffToken
from aggregator.search import matching
from aggregator.site.credentials import Caller

RANKED = 5000  # blogs; the rest follow newest first
SHARING_A_SITE = 10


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


def visible(caller: Caller = None) -> QuerySet[Blog]:
    blogs = Blog.objects.all() if isinstance(caller, StaffToken) else Blog.objects.public()
    return blogs.defer(*Blog.BULKY, "words").prefetch_related("groups")


def list_blogs(asked: BlogFilter, cursor: Cursor | None, limit: int, caller: Caller) -> Page[Blog]:
    """Staff see pending and hidden blogs by naming those statuses."""
    blogs, now = visible(caller if asked.status else None).filter(_matching(asked)), moment_of(cursor)

    def most_active() -> Sequence[int]:
        return list(
            blogs.prefetch_related(None).order_by("-activity_score", "-pk").values_list("pk", flat=True)[:RANKED]
        )

    def most_visited() -> Sequence[int]:
        posts = Post.objects.filter(visible=True, clicks__gt=0, blog__in=blogs.values("pk"))
        if length := (asked.window or Window.ALL).length:
            posts = posts.filter(listed_at__gte=now - length)
        ranked = posts.values_list("blog").annotate(total=Sum("visits")).order_by("-total", "-blog")
        return [blog for blog, _ in ranked[:RANKED]]

    if asked.sort in (None, BlogSort.NAME):
        return page(Listing("blog name", blogs, Order("sort_name", str, descending=False)), cursor, limit)
    rank = most_active if asked.sort == BlogSort.ACTIVITY else most_visited
    return page(Listing(f"blog {asked.sort}", blogs, Order("id", int), rank), cursor, limit)


def the_blog_at(typed: str) -> Blog:
    """Whatever its status. A feed's address wins over a site's, which several blogs may share."""
    if blog := blog_with_feed(checked_address(typed, typed)):
        return blog
    found = list(Blog.objects.filter(_matching(BlogFilter(url=typed))))
    if len(found) != 1:
        feeds = ", ".join(blog.feed_url for blog in found)
        raise Invalid(
            typed, f"several blogs share this site; name one feed: {feeds}" if found else "no blog has this address"
        )
    return found[0]


def members_at(addresses: Sequence[str]) -> list[Blog]:
    """The public blogs whose feed is at one of the addresses; or else, those whose site is at the first."""
    urls = []
    for typed in addresses:
        with suppress(Invalid):
            urls.append(checked_address("url", typed))
    members = Blog.objects.public().defer(*Blog.BULKY).order_by("pk")
    if by_feed := list(members.filter(addresses__key__in=list(map(address_key, urls))).distinct()):
        return by_feed
    return list(members.filter(_matching(BlogFilter(url=urls[0])))[:SHARING_A_SITE]) if urls else []


def poll_log(blog: Blog) -> list[PollRecord]:
    """Newest first. Titles are looked up now, so that the log never quotes a post that is not public."""
    polls = list(blog.polls.order_by("-at"))
    ids = {entry["post"] for poll in polls for entry in poll.entries} - {None}
    titles = dict(Post.objects.filter(pk__in=ids, visible=True).values_list("pk", "title"))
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


def _matching(asked: BlogFilter) -> Q:
    wanted = Q(
        *[(f"{name}__in", values) for name in ("language", "tier", "status") if (values := getattr(asked, name))]
    )
    if asked.ids is not None:
        wanted &= Q(pk__in=asked.ids)
    if asked.group:
        wanted &= Q(pk__in=Blog.groups.through.objects.filter(group__key__in=asked.group).values("blog_id"))
    if asked.q:
        wanted &= matching.in_blog(asked.q)
    if asked.url:
        url = checked_address("url", asked.url)
        site = comparable_url(url).rstrip("/")
        spellings = [
            f"{start}{www}{site}{end}" for start in ("http://", "https://") for www in ("", "www.") for end in ("", "/")
        ]
        wanted &= Q(url__in=[url, *spellings]) | Q(pk__in=Address.objects.filter(key=address_key(url)).values("blog"))
    return wanted
