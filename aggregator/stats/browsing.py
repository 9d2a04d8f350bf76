"""Tags and months, with their counts.

A job keeps totals from the change log. Blogs that it has yet to see to are counted as a total is read, so the
answer is exact whether or not a worker runs.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Case, Count, F, Q, QuerySet, Sum, When

from aggregator.changelog.catching_up import Pass
from aggregator.core.bulk_rows import insert_rows
from aggregator.core.lookups import among
from aggregator.core.parameters import Parameters
from aggregator.identity.placement import BOTTOM
from aggregator.listings.filters import LOWER_CASE, Ids, Texts, any_id, any_text
from aggregator.models import Blog, Post, Total
from aggregator.posts.indexing import tag_key
from aggregator.site import job_state
from aggregator.stats.timeseries import Start

TOTALS = Pass("totals", 1, Blog, 500, follows_changes=True)
TAG, MONTH = "tag", "month"
MOST_BEHIND = 2000  # blogs; with more, all is counted anew
MOST_MONTHS = 2000
ADD = f"""
    INSERT INTO aggregator_total (blog, kind, language, "key", count) VALUES ({Total.SITE}, %s, %s, %s, %s)
    ON CONFLICT (blog, kind, language, "key") DO UPDATE SET count = aggregator_total.count + excluded.count
"""
DROP_IF_NONE = f"""
    DELETE FROM aggregator_total WHERE blog = {Total.SITE} AND kind = %s AND language = %s AND "key" = %s AND count = 0
"""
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


def tags(asked: CountFilter, start: int, count: int) -> list[TagCount]:
    """The most used first, each spelt as its newest post has it."""
    largest = _largest(TAG, asked, start + count)[start:]
    names = _spellings([key for key, _ in largest])
    return [TagCount(names[key], key.partition(":")[2], posts) for key, posts in largest if key in names]


def months(asked: CountFilter) -> list[MonthCount]:
    """The newest first, by `listed_at` in UTC. Undated posts are in none."""
    found = []
    for month, posts in sorted(_largest(MONTH, asked, MOST_MONTHS), reverse=True):
        first = date.fromisoformat(f"{month}-01")
        found.append(MonthCount(month, posts, first, (first + timedelta(days=31)).replace(day=1)))
    return found


def _largest(kind: str, asked: CountFilter, count: int) -> list[tuple[str, int]]:
    posts, behind = Post.objects.public().filter(*asked.conditions()), TOTALS.behind(MOST_BEHIND)
    if behind is not None:
        behind = behind if asked.blog is None else behind.intersection(asked.blog)
        posts = posts.filter(blog__in=behind)
    counts = Counter({_key(key): n for key, n in _counted(kind, posts)})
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


def _counted(kind: str, posts: QuerySet[Post], *columns: str) -> QuerySet[Any, Any]:
    if kind == MONTH:
        return (
            posts.filter(listed_at__gt=BOTTOM).values_list(*columns, Start("listed_at", "month")).annotate(n=Count("*"))
        )
    return posts.filter(labels__key__startswith=tag_key("")).values_list(*columns, "labels__key").annotate(n=Count("*"))


def _key(counted: str | datetime) -> str:
    return counted if isinstance(counted, str) else f"{counted:%Y-%m}"


def _spellings(keys: list[str]) -> dict[str, str]:
    if not keys:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(NEWEST_HOLDERS.format(", ".join(["(%s)"] * len(keys))), keys)
        ids = [post_id for (post_id,) in cursor.fetchall() if post_id]
    lists = Post.objects.filter(pk__in=ids).order_by("listed_at", "pk").values_list("tags", flat=True)
    return {tag_key(tag): tag for some in lists for tag in some}


def keep_totals() -> None:
    TOTALS.run(_count_again)


def _count_again(blog_ids: list[int]) -> None:
    posts = Post.objects.public().filter(blog__in=blog_ids)
    new = {
        (blog, kind, language, _key(key)): count
        for kind in (TAG, MONTH)
        for blog, language, key, count in _counted(kind, posts, "blog", "language")
    }
    with transaction.atomic():
        job_state.locked(TOTALS.name)
        stored = Total.objects.filter(blog__in=blog_ids)
        old = {row[:4]: row[4] for row in stored.values_list("blog", "kind", "language", "key", "count")}
        changed, site = set(), Counter[tuple[str, str, str]]()
        for (blog, kind, language, key), gain in ((it, new.get(it, 0) - old.get(it, 0)) for it in new | old):
            if gain:
                changed.add(blog)
                site.update({(kind, language, key): gain, (kind, Total.ANY_LANGUAGE, key): gain})
        stored.filter(blog__in=changed).delete()
        names = ("blog", "kind", "language", "key")
        insert_rows([Total(**dict(zip(names, it, strict=True)), count=n) for it, n in new.items() if it[0] in changed])
        with connection.cursor() as cursor:
            cursor.executemany(ADD, [(*cell, gain) for cell, gain in site.items()])
            cursor.executemany(DROP_IF_NONE, [cell for cell, gain in site.items() if gain < 0])
