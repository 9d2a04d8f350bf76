"""Cuts the static site's archive into pages.

They are cut by month, counting from each month's first post, so a new post changes few of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from django.db.models import Q, QuerySet

from aggregator.core.db.long_reads import read_only_transaction
from aggregator.core.local_time import day_of, day_start, month_after
from aggregator.models import Post
from aggregator.models.posts import is_later_copy
from aggregator.queries.listings.filters import DATED, UNDATED
from aggregator.queries.listings.public_fields import Json

POSTS_PER_PAGE = 20


@dataclass(frozen=True)
class OlderPage:
    file: str
    month: date | None  # Undated posts have no month.
    number: int  # The oldest page of each month is number 1.
    post_ids: Sequence[int]  # The newest post comes first.
    blog_ids: Sequence[int]  # These are the blogs of those posts, in the same order.


def cut_archive() -> list[OlderPage]:
    """Returns the pages of the archive, newest first. Between them they hold every article once."""
    posts = Post.objects.public().filter(~is_later_copy(Q())).order_by("listed_at", "pk")
    with read_only_transaction():
        pages = list(_pages_of(None, posts.filter(UNDATED)))
        for month, posts_of_month in _by_month(posts.filter(DATED)):
            pages += _pages_of(month, posts_of_month)
    return pages[::-1]


def _by_month(posts: QuerySet[Post]) -> Iterator[tuple[date, QuerySet[Post]]]:
    """Yields each month that has any of the posts, with those posts. They must have the oldest first."""
    later_posts = posts
    while first_listed_at := later_posts.values_list("listed_at", flat=True).first():
        month = day_of(first_listed_at).replace(day=1)
        end = day_start(month_after(month))
        yield month, later_posts.filter(listed_at__lt=end)
        later_posts = posts.filter(listed_at__gte=end)


def _pages_of(month: date | None, posts: QuerySet[Post]) -> Iterator[OlderPage]:
    name = f"{month:%Y-%m}" if month else "undated"
    rows = list(posts.values_list("pk", "blog"))
    for number, start in enumerate(range(0, len(rows), POSTS_PER_PAGE), 1):
        file = f"{name}-{number}.html" if number > 1 else f"{name}.html"
        post_ids, blog_ids = zip(*reversed(rows[start : start + POSTS_PER_PAGE]), strict=True)
        yield OlderPage(file, month, number, post_ids, blog_ids)


def months_of(pages: list[OlderPage]) -> list[Json]:
    months = []
    for month, group in groupby(pages, lambda page: page.month):
        pages_of_month = list(group)
        count = sum(len(page.post_ids) for page in pages_of_month)
        months.append({"month": month, "file": pages_of_month[0].file, "count": count})
    return months


def link_after(front_page: Sequence[Post], older_pages: list[OlderPage]) -> str:
    """Returns a link to the newest post that is not on the front page, or "" if there is none."""
    shown_ids = {post.pk for post in front_page}
    for page in older_pages:
        for post_id in page.post_ids:
            if post_id not in shown_ids:
                return f"{page.file}#post-{post_id}"
    return ""
