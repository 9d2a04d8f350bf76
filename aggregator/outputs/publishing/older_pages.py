"""Cuts the static site's archive into pages.

They are cut by month, counting from each month's first post, so a new post changes few of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby

from django.db.models import Q

from aggregator.core.db.long_reads import read_only_transaction
from aggregator.core.local_time import day_of
from aggregator.models import Post
from aggregator.models.posts import is_later_copy
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.identity.placement import LISTED_LAST

POSTS_PER_PAGE = 20


@dataclass(frozen=True)
class OlderPage:
    file: str
    month: date | None  # Undated posts have no month.
    number: int  # The oldest page of each month is number 1.
    post_ids: list[int]  # The newest post comes first.


def cut_archive() -> list[OlderPage]:
    """Returns the pages of the archive, newest first. Between them they hold every article once."""
    posts = Post.objects.public().filter(~is_later_copy(Q())).order_by("listed_at", "pk")
    pages = []
    with read_only_transaction():
        for month, rows in groupby(posts.values_list("listed_at", "pk").iterator(), lambda row: _month_of(row[0])):
            post_ids = [post_id for _, post_id in rows]
            name = f"{month:%Y-%m}" if month else "undated"
            for number, start in enumerate(range(0, len(post_ids), POSTS_PER_PAGE), 1):
                file = f"{name}-{number}.html" if number > 1 else f"{name}.html"
                oldest_first = post_ids[start : start + POSTS_PER_PAGE]
                pages.append(OlderPage(file, month, number, oldest_first[::-1]))
    return pages[::-1]


def _month_of(listed_at: datetime) -> date | None:
    return None if listed_at == LISTED_LAST else day_of(listed_at).replace(day=1)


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
