"""Lists blogs, and reads a blog's poll log."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet, Sum

from aggregator.core.db.lookups import unindexed
from aggregator.core.errors import Invalid
from aggregator.core.problem_codes import ProblemCode
from aggregator.models import Blog, Caller, PollHealth, Post, StaffToken
from aggregator.models.readers import muted_by
from aggregator.queries.listings import rankings
from aggregator.queries.listings.conditions import require_reader
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import BlogFilter, BlogSort, Window
from aggregator.queries.listings.keyset import KeysetOrder, Scan
from aggregator.queries.listings.listing import Listing
from aggregator.queries.listings.paging import Page, read_page
from aggregator.queries.listings.public_fields import BLOG_FIELDS, with_columns

MAX_RANKED_BLOGS = 5000  # The other blogs follow the ranking, newest first.
RANKED_SORTS = (BlogSort.ACTIVITY, BlogSort.POPULAR, BlogSort.LAST_POST)
BY_NAME = KeysetOrder("sort_name", str, descending=False)
NEWEST_FIRST = KeysetOrder("id", int)

Loader = Callable[[QuerySet[Blog]], QuerySet[Blog]]  # Chooses the columns and relations to load.


def load_public_fields(blogs: QuerySet[Blog]) -> QuerySet[Blog]:
    return with_columns(blogs, BLOG_FIELDS, "sort_name", "notes")


def blogs_for(caller: Caller) -> QuerySet[Blog]:
    """Returns the blogs that the caller may see."""
    if isinstance(caller, StaffToken):
        return Blog.objects.exclude(status=Blog.REMOVED)
    return Blog.objects.public()


def list_blogs(
    asked: BlogFilter, cursor: Cursor | None, limit: int, caller: Caller, load: Loader = load_public_fields
) -> Page[Blog]:
    """Returns one page of the blogs that were asked for."""
    return read_page(blog_listing(asked, cursor, caller, load), cursor, limit)


def blog_listing(
    asked: BlogFilter, cursor: Cursor | None, caller: Caller, load: Loader = load_public_fields
) -> "BlogListing":
    now = rankings.listing_time(cursor)
    blogs = _matching_blogs(asked, caller)
    sort = asked.sort or BlogSort.NAME
    if asked.ranked_only and sort not in RANKED_SORTS:
        raise Invalid("ranked_only", f"this needs a sort that ranks: {', '.join(RANKED_SORTS)}")
    window = asked.window or Window.ALL
    return BlogListing(
        sort=f"blog {sort}",
        order=BY_NAME if sort == BlogSort.NAME else NEWEST_FIRST,
        is_ranked=sort in RANKED_SORTS,
        ranked_only=asked.ranked_only,
        blogs=blogs,
        load=load,
        blog_sort=sort,
        visits_since=now - window.length if window.length else None,
    )


def _matching_blogs(asked: BlogFilter, caller: Caller) -> QuerySet[Blog]:
    # Staff see pending and hidden blogs only by naming those statuses.
    blogs = blogs_for(caller) if asked.status else Blog.objects.public()
    blogs = blogs.filter(*asked.conditions())
    if asked.following:
        blogs = blogs.filter(pk__in=require_reader("following", caller).following)
    if asked.muted:
        blogs = blogs.filter(pk__in=require_reader("muted", caller).muted)
    elif asked.ids is None and not asked.url and not asked.following:
        blogs = blogs.exclude(pk__in=muted_by(caller))
    return blogs


@dataclass(frozen=True, kw_only=True)
class BlogListing(Listing[Blog]):
    blogs: QuerySet[Blog]
    load: Loader
    blog_sort: BlogSort
    visits_since: datetime | None  # Under `popular`, only the posts that were listed since this time count.

    def rank(self) -> list[int]:
        if self.blog_sort == BlogSort.ACTIVITY:
            ranked = self.blogs.order_by("-queue__activity_score", "-pk")
        elif self.blog_sort == BlogSort.LAST_POST:
            ranked = self.blogs.filter(last_post_at__isnull=False).order_by("-last_post_at", "-pk")
        elif self.visits_since is None:
            ranked = self.blogs.filter(clicks__gt=0).order_by("-visits", "-pk")
        else:
            return self._most_visited_since(self.visits_since)
        return list(ranked.values_list("pk", flat=True)[:MAX_RANKED_BLOGS])

    def _most_visited_since(self, since: datetime) -> list[int]:
        posts = Post.objects.public().filter(clicks__gt=0, listed_at__gte=since).annotate(of_blog=unindexed("blog"))
        posts = posts.filter(of_blog__in=self.blogs.values("pk"))
        ranked = posts.values_list("of_blog").annotate(total=Sum("visits")).order_by("-total", "-of_blog")
        return [blog_id for blog_id, _ in ranked[:MAX_RANKED_BLOGS]]

    def rows_with_ids(self, ids: list[int]) -> list[Blog]:
        return list(self.load(self.blogs).filter(pk__in=ids))

    def rows_in_order(self, scan: Scan, excluded_ids: list[int]) -> list[Blog]:
        blogs = self.load(self.blogs).exclude(pk__in=excluded_ids)
        return list(self.order.apply(blogs, scan)[: scan.count])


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
    problem_code: ProblemCode | None
    times: int
    entries: list[PolledEntry]


def poll_log(blog: Blog, *, for_admin: bool = False) -> list[PollRecord]:
    """Returns the blog's logged polls, the newest first, without any that only led from a web page to its feed.

    Titles are looked up as the log is read, so that it quotes no post that has since been hidden.
    """
    polls = list(blog.polls.exclude(detail=PollHealth.FEED_IS_NEXT).order_by("-at"))
    post_ids = {entry["post"] for poll in polls for entry in poll.entries} - {None}
    posts = blog.posts.all() if for_admin else blog.posts.not_hidden()
    titles = dict(posts.filter(pk__in=post_ids).values_list("pk", "title"))
    records = []
    for poll in polls:
        entries = []
        for entry in poll.entries:
            title = titles.get(entry["post"], entry["title"])
            entries.append(PolledEntry(entry["action"], entry["why"], entry["post"], title))
        records.append(PollRecord(poll.at, poll.result, poll.detail, poll.problem_code, poll.times, entries))
    return records
