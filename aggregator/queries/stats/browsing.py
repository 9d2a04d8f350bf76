"""Lists tags and months with their counts of posts, from the stored totals."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, Sum

from aggregator.core.db.lookups import among, starts_with
from aggregator.core.db.prepared import prepared
from aggregator.core.local_time import month_after
from aggregator.core.parameters import Parameters
from aggregator.core.words import fold_label
from aggregator.models import Blog, Caller, Post, Total
from aggregator.queries.listings.filters import LOWER_CASE, Ids, Texts, any_id, any_text
from aggregator.queries.site_counts import site_counts, uncounted_blogs
from aggregator.store.posts.indexing import tag_key
from aggregator.store.totals.counting import day_with_key

MUCH_USED_TAGS = 300
MAX_TAGS_BY_BEGINNING = 200  # Of the others, this many are looked at in alphabetical order.

# Selects the id of the newest visible post with each of the given label keys.
NEWEST_POST_OF_EACH_LABEL = """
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
    """Returns `count` tags from the offset `start`, the most used first. Each is spelt as its newest post has it."""
    return _named(_largest_tags(asked, start + count, uncounted_blogs(caller))[start:])


def tags_beginning(typed: str, count: int, caller: Caller) -> list[TagCount]:
    """Returns the most used tags that begin with a text. A much used tag is also found by any later word."""
    start = fold_label(typed)
    if not start:
        return []
    much_used = _largest_of_site((), MUCH_USED_TAGS)
    counts = Counter({key: posts for key, posts in much_used.items() if f" {start}" in f" {key}"})
    counts |= Counter(dict(_first_tags(starts_with("key", start))))
    if uncounted := uncounted_blogs(caller):
        uncounted_rows = Total.objects.filter(among(counts, "key"), blog__in=uncounted, kind=Total.Kind.TAG, at=0)
        counts -= Counter(_largest_sums(uncounted_rows, len(counts)))
    return _named(sorted(counts.items(), key=lambda tag: (-tag[1], tag[0]))[:count])


@prepared
def _first_tags(where: Q) -> QuerySet[Any, tuple[str, int]]:
    rows = _tags_of_site(()).filter(where, at=0)
    return rows.order_by("key").values_list("key", "count")[:MAX_TAGS_BY_BEGINNING]


def _tags_of_site(languages: Texts) -> QuerySet[Total]:
    """Returns the whole site's totals of tags in these languages, or in all together if none is given."""
    return Total.objects.filter(blog=Total.SITE, kind=Total.Kind.TAG, language__in=languages or [Total.ANY_LANGUAGE])


def _named(counts: list[tuple[str, int]]) -> list[TagCount]:
    names = _spellings([key for key, _ in counts])
    return [TagCount(names[key], key, post_count) for key, post_count in counts if names.get(key)]


def months(asked: CountFilter, caller: Caller) -> list[MonthCount]:
    """Returns the months that have posts, by `listed_at` in the site's time zone, the newest first."""
    uncounted = uncounted_blogs(caller)
    if asked.blog is None:
        counts = site_counts(Total.Kind.MONTH, "at", uncounted, *asked.conditions())
    else:
        rows = _totals_of_blogs(Total.Kind.MONTH, asked, uncounted)
        counts = dict(rows.values_list("at").annotate(Sum("count")))
    found = []
    for key, post_count in sorted(counts.items(), reverse=True):
        first_day = day_with_key(key)
        next_month = month_after(first_day)
        found.append(MonthCount(f"{first_day:%Y-%m}", post_count, after=first_day, before=next_month))
    return found


def _totals_of_blogs(kind: Total.Kind, asked: CountFilter, uncounted: frozenset[int]) -> QuerySet[Total]:
    """Returns the totals of the blogs that were asked for. A muted blog still counts if it is the only one."""
    left_out = [Total.SITE]
    if asked.blog and len(asked.blog) > 1:
        left_out += uncounted
    rows = Total.objects.filter(*asked.conditions(), kind=kind).exclude(blog__in=left_out)
    return rows.exclude(blog__in=Blog.objects.withdrawing())


def _largest_tags(asked: CountFilter, count: int, uncounted: frozenset[int]) -> list[tuple[str, int]]:
    """Returns the keys of the `count` most used tags, in order, each with its number of posts."""
    if asked.blog is not None:
        return list(_largest_sums(_totals_of_blogs(Total.Kind.TAG, asked, uncounted), count).items())
    if not uncounted:
        return list(_largest_of_site(asked.language, count).items())

    # Leaving blogs out only lowers a tag. So the site's largest tags are looked at, twice as many in each round, until
    # the last tag of the answer stands above every tag that has not been looked at.
    uncounted_rows = Total.objects.filter(*asked.conditions(), blog__in=uncounted, kind=Total.Kind.TAG, at=0)
    looked_at = count
    while True:
        looked_at *= 2
        gross = Counter(_largest_of_site(asked.language, looked_at))
        net = gross - Counter(_largest_sums(uncounted_rows.filter(among(gross, "key")), looked_at))
        best_keys = sorted(net, key=lambda key: (-net[key], key))[:count]
        has_seen_every_tag = len(gross) < looked_at
        if has_seen_every_tag or (len(best_keys) == count and net[best_keys[-1]] > min(gross.values())):
            return [(key, net[key]) for key in best_keys]


def _largest_of_site(languages: Texts, count: int) -> dict[str, int]:
    """Returns the whole site's `count` most used tags in these languages together, or in all if none is given."""
    rows = _tags_of_site(languages)
    if len(languages) < 2:
        return _largest_rows(rows, count)

    # Adding up every tag would be slow. If one language alone has `count` tags of at least `threshold` posts, a tag
    # needs that many in all to be among the largest, and so an equal share of that many in at least one language.
    threshold = 0
    for language in languages:
        largest = _largest_rows(rows.filter(language=language), count)
        if len(largest) == count:
            threshold = max(threshold, min(largest.values()))
    keys: set[str] = set()
    for language in languages:  # Asked for all at once, or in no order, SQLite would read every tag of the site.
        large_enough = _tags_of_site((language,)).filter(count__gte=threshold / len(languages))
        keys.update(large_enough.order_by("-count").values_list("key", flat=True))
    return _largest_sums(rows.filter(among(keys, "key"), at=0), count)


def _largest_rows(rows: QuerySet[Total], count: int) -> dict[str, int]:
    """Returns the keys with the largest counts, where each key has one row."""
    return dict(rows.order_by("-count", "key").values_list("key", "count")[:count])


def _largest_sums(rows: QuerySet[Total], count: int) -> dict[str, int]:
    """Returns the keys with the largest counts, where a key may have several rows."""
    return dict(rows.values_list("key").annotate(total=Sum("count")).order_by("-total", "key")[:count])


def _spellings(keys: list[str]) -> dict[str, str]:
    """Returns how each of these tags is spelt in its newest public post. Those posts' other tags are included."""
    if not keys:
        return {}
    label_keys = [tag_key("") + key for key in keys]
    placeholders = ", ".join(["(%s)"] * len(label_keys))
    with connection.cursor() as cursor:
        cursor.execute(NEWEST_POST_OF_EACH_LABEL.format(placeholders), label_keys)
        post_ids = [post_id for (post_id,) in cursor.fetchall() if post_id]
    oldest_first = Post.objects.filter(pk__in=post_ids).order_by("listed_at", "pk")
    spellings = {}
    for post_tags in oldest_first.values_list("tags", flat=True):
        for tag in post_tags:
            spellings[fold_label(tag)] = tag
    return spellings
