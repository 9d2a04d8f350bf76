"""Tags and months, with their counts."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from django.db import connection
from django.db.models import Q, QuerySet, Sum

from aggregator.core.db.lookups import among
from aggregator.core.parameters import Parameters
from aggregator.core.words import label
from aggregator.models import Blog, Caller, Post, Total
from aggregator.queries.listings.filters import LOWER_CASE, Ids, Texts, any_id, any_text
from aggregator.queries.stats.totals import sums, uncounted_for
from aggregator.store.posts.indexing import tag_key

NEWEST_HOLDERS = """
    SELECT (
        SELECT post_id FROM aggregator_label label JOIN aggregator_post post ON post.id = post_id
        WHERE label."key" = wanted.column1 AND visible ORDER BY label.listed_at DESC, post_id DESC LIMIT 1
    ) FROM (VALUES {}) wanted
"""


@dataclass(frozen=True)
class CountFilter(Parameters):
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog__in=ids))
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))


@dataclass(frozen=True)
class TagCount:
    name: str
    key: str
    post_count: int


@dataclass(frozen=True)
class MonthCount:
    month: str
    post_count: int
    after: date
    before: date


def tags(asked: CountFilter, start: int, count: int, caller: Caller) -> list[TagCount]:
    """The most used first, each spelt as its newest post has it."""
    largest = _largest_tags(asked, start + count, uncounted_for(caller))[start:]
    names = _spellings([tag_key("") + key for key, _ in largest])
    return [TagCount(name, key, posts) for key, posts in largest if (name := names.get(key))]


def months(asked: CountFilter, caller: Caller) -> list[MonthCount]:
    """The newest first, by `listed_at` in UTC. Undated posts are in none."""
    if asked.blog is None:
        counts = sums(Total.Kind.MONTH, "at", uncounted_for(caller), *asked.conditions())
    else:
        counts = dict(
            _of_blogs(Total.Kind.MONTH, asked, uncounted_for(caller)).values_list("at").annotate(Sum("count"))
        )
    found = []
    for start, posts in sorted(counts.items(), reverse=True):
        first = datetime.fromtimestamp(start, UTC).date()
        found.append(MonthCount(f"{first:%Y-%m}", posts, first, (first + timedelta(days=31)).replace(day=1)))
    return found


def _of_blogs(kind: Total.Kind, asked: CountFilter, muted: frozenset[int]) -> QuerySet[Total]:
    """A muted blog still counts where it is asked for alone."""
    left_out = [Total.SITE, *(muted if len(asked.blog or ()) > 1 else ())]
    rows = Total.objects.filter(*asked.conditions(), kind=kind).exclude(blog__in=left_out)
    return rows.exclude(blog__in=Blog.objects.withdrawing())


def _largest_tags(asked: CountFilter, count: int, muted: frozenset[int]) -> list[tuple[str, int]]:
    def rank(tag: tuple[str, int]) -> tuple[int, str]:
        return -tag[1], tag[0]

    if asked.blog is not None:
        return list(_sums(_of_blogs(Total.Kind.TAG, asked, muted), count).items())
    rows = Total.objects.filter(
        blog=Total.SITE, kind=Total.Kind.TAG, language__in=asked.language or [Total.ANY_LANGUAGE]
    )
    if not muted:
        return list(_largest_of_site(rows, asked.language, count).items())
    # Muting only lowers a tag, so it is enough to look at those that stand above the last one given.
    looked_at, of_muted = count, Total.objects.filter(*asked.conditions(), blog__in=muted, kind=Total.Kind.TAG, at=0)
    while True:
        looked_at *= 2
        whole = Counter(_largest_of_site(rows, asked.language, looked_at))
        left = whole - Counter(_sums(of_muted.filter(among(whole, "key")), looked_at))
        best = sorted(left.items(), key=rank)[:count]
        if len(whole) < looked_at or (len(best) == count and best[-1][1] > min(whole.values())):
            return best


def _largest_of_site(rows: QuerySet[Total], languages: Texts, count: int) -> dict[str, int]:
    def largest(of_one: QuerySet[Total]) -> dict[str, int]:
        return dict(of_one.order_by("-count", "key").values_list("key", "count")[:count])

    if len(languages) < 2:
        return largest(rows)
    # To be among the largest in all, a key must have its share of the least of these in some language.
    least = max(
        min(it.values()) if len(it) == count else 0
        for it in (largest(rows.filter(language=each)) for each in languages)
    )
    keys = rows.filter(count__gte=least / len(languages)).values_list("key", flat=True)
    return _sums(rows.filter(among(keys, "key"), at=0), count)


def _sums(rows: QuerySet[Total], count: int) -> dict[str, int]:
    return dict(rows.values_list("key").annotate(n=Sum("count")).order_by("-n", "key")[:count])


def _spellings(keys: list[str]) -> dict[str, str]:
    if not keys:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(NEWEST_HOLDERS.format(", ".join(["(%s)"] * len(keys))), keys)
        ids = [post_id for (post_id,) in cursor.fetchall() if post_id]
    lists = Post.objects.filter(pk__in=ids).order_by("listed_at", "pk").values_list("tags", flat=True)
    return {label(tag): tag for some in lists for tag in some}
