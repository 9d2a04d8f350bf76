"""Tags and months, with their counts.

Blogs whose totals are behind the change log are counted as they are read, so the answer is exact with no worker.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, Sum, When

from aggregator.core.lookups import among
from aggregator.core.parameters import Parameters
from aggregator.listings.filters import LOWER_CASE, Ids, Texts, any_id, any_text
from aggregator.models import Caller, Post, Total
from aggregator.models.readers import muted_by
from aggregator.posts.indexing import tag_key
from aggregator.stats.counting import MONTH, TAG, TOTALS, as_key, counted

MOST_BEHIND = 2000  # blogs; with more, all is counted anew
MOST_MONTHS = 2000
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
    largest = _largest(TAG, asked, start + count, caller)[start:]
    names = _spellings([key for key, _ in largest])
    return [TagCount(names[key], key.partition(":")[2], posts) for key, posts in largest if key in names]


def months(asked: CountFilter, caller: Caller) -> list[MonthCount]:
    """The newest first, by `listed_at` in UTC. Undated posts are in none."""
    found = []
    for month, posts in sorted(_largest(MONTH, asked, MOST_MONTHS, caller), reverse=True):
        first = date.fromisoformat(f"{month}-01")
        found.append(MonthCount(month, posts, first, (first + timedelta(days=31)).replace(day=1)))
    return found


def _largest(kind: str, asked: CountFilter, count: int, caller: Caller) -> list[tuple[str, int]]:
    """A muted blog's totals are left out as if it were behind, and it is not counted anew."""
    muted = muted_by(caller) if len(asked.blog or ()) != 1 else frozenset()
    posts = Post.objects.public().filter(*asked.conditions()).exclude(blog__in=muted)
    if (behind := TOTALS.behind(MOST_BEHIND)) is not None:
        behind |= muted
        behind = behind if asked.blog is None else behind.intersection(asked.blog)
        posts = posts.filter(blog__in=behind)
    counts = Counter({as_key(key): n for key, n in counted(kind, posts)})
    if behind is not None:
        counts.update(_kept(kind, asked, behind, count, set(counts)))
    return sorted(((key, n) for key, n in counts.items() if n > 0), key=lambda it: (-it[1], it[0]))[:count]


def _kept(kind: str, asked: CountFilter, behind: set[int], count: int, also: set[str]) -> dict[str, int]:
    """The kept totals less those of the blogs that are behind: enough of the largest, and some others."""
    rows, in_languages = Total.objects.filter(kind=kind), Q(language__in=asked.language) if asked.language else Q()
    if asked.blog is not None:
        rows = rows.filter(in_languages, blog__in=set(asked.blog) - behind - {Total.SITE})
        return _sums(rows, count) | _sums(rows.filter(among(also, "key")), len(also))
    of_site = Q(blog=Total.SITE, language__in=asked.language or [Total.ANY_LANGUAGE])
    of_blogs = Q(blog__in=behind) & in_languages
    keys = also | set(rows.filter(of_blogs).values_list("key", flat=True))
    found = _largest_of_site(rows.filter(of_site), asked.language, count + len(keys))
    if keys:  # in one query, so that the job cannot come between the two
        net = Sum(Case(When(blog=Total.SITE, then=F("count")), default=-F("count")))
        found |= rows.filter(of_site & among(keys, "key") | of_blogs).values_list("key").annotate(n=net)
    return found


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
    return _sums(rows.filter(key__in=rows.filter(count__gte=least / len(languages)).values("key")), count)


def _sums(rows: QuerySet[Total], count: int) -> dict[str, int]:
    return dict(rows.values_list("key").annotate(n=Sum("count")).order_by("-n", "key")[:count])


def _spellings(keys: list[str]) -> dict[str, str]:
    if not keys:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(NEWEST_HOLDERS.format(", ".join(["(%s)"] * len(keys))), keys)
        ids = [post_id for (post_id,) in cursor.fetchall() if post_id]
    lists = Post.objects.filter(pk__in=ids).order_by("listed_at", "pk").values_list("tags", flat=True)
    return {tag_key(tag): tag for some in lists for tag in some}
