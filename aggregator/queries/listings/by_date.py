"""Reads posts in order of `listed_at`, by whichever index narrows them most."""

from dataclasses import replace
from datetime import datetime
from itertools import chain

from django.db.models import Q, QuerySet

from aggregator.core.db.lookups import unindexed
from aggregator.models import Post
from aggregator.queries.listings import front_page
from aggregator.queries.listings.conditions import Conditions, are_common
from aggregator.queries.listings.filters import DATED, UNDATED
from aggregator.queries.listings.keyset import KeysetOrder, Scan
from aggregator.queries.listings.post_rows import LABEL_LISTED_AT, LABEL_POST, PostRows
from aggregator.queries.search.first_matches import first_matches
from aggregator.rules.identity.placement import LISTED_LAST

# A filter for any of this many labels or languages reads each one's posts from an index, and merges them.
MAX_MERGED = 4
LATEST = KeysetOrder("listed_at", datetime, last_key=LISTED_LAST)
OLDEST = replace(LATEST, descending=False)


def _load_dates(posts: QuerySet[Post]) -> QuerySet[Post]:
    return posts.only(*front_page.COLUMNS)


BARE_POSTS = PostRows(_load_dates)  # These serve a caller that needs only to know which posts come first.


def with_undated_last(rows: PostRows, conditions: Conditions, order: KeysetOrder, scan: Scan) -> list[Post]:
    """Returns the posts that the scan asks for, in a listing that ends with the undated posts.

    An undated post is listed at the start of 1970, and a dated post may be older than that. So no one ordering in SQL
    puts the undated posts last, and the two kinds are read apart.
    """
    start_time = order.column_value(scan.start) if scan.start else None

    if order == LATEST and not scan.backwards and (start_time is None or start_time > LISTED_LAST):
        # Nearly every page ends before it meets an undated post, and then one plain query is right.
        posts = by_listed_at(rows, conditions, order, scan)
        if all(post.listed_at != LISTED_LAST for post in posts):
            return posts

    first_kind = UNDATED if scan.backwards else DATED
    second_kind = DATED if scan.backwards else UNDATED
    if start_time is not None:
        kind_at_start = UNDATED if start_time == LISTED_LAST else DATED
        if kind_at_start is second_kind:
            return by_listed_at(rows, conditions.also(second_kind), order, scan)

    posts = by_listed_at(rows, conditions.also(first_kind), order, scan)
    if len(posts) < scan.count:
        remainder = Scan(scan.count - len(posts), backwards=scan.backwards)
        posts += by_listed_at(rows, conditions.also(second_kind), order, remainder)
    return posts


def by_listed_at(rows: PostRows, conditions: Conditions, order: KeysetOrder, scan: Scan) -> list[Post]:
    """Returns the posts that the scan asks for, in the plain order of `listed_at`."""
    if conditions.search:
        posts = _in_order(rows.queryset().filter(conditions.from_rare_labels()), conditions, order, scan)
        return first_matches(conditions.search, posts, scan.count, backwards=not order.descends(scan))
    if conditions.match_few_posts:
        return list(_in_order(rows.queryset().filter(conditions.whole()), conditions, order, scan)[: scan.count])
    if not conditions.is_of_one_blog:
        if conditions.labels and len(conditions.labels[0]) <= MAX_MERGED:
            return _merged_from_labels(rows, conditions, order, scan)
        if 1 < len(conditions.languages) <= MAX_MERGED:
            return _merged_from_languages(rows, conditions, order, scan)
    return rows.first(conditions.whole() & order.beyond_start(scan), order.ordering(scan), scan.count)


def _in_order(posts: QuerySet[Post], conditions: Conditions, order: KeysetOrder, scan: Scan) -> QuerySet[Post]:
    """If few posts can match, this has the database fetch them all and then sort them."""
    if conditions.match_few_posts:
        return replace(order, key_column="unindexed").apply(posts.alias(unindexed=unindexed(order.key_column)), scan)
    return order.apply(posts, scan)


def _merged_from_labels(rows: PostRows, conditions: Conditions, order: KeysetOrder, scan: Scan) -> list[Post]:
    """Reads the first posts of each label in one of the filters by labels, which is a narrow one if any is."""
    keys, *other_labels = conditions.labels
    if other_labels:
        keys, *other_labels = sorted(conditions.labels, key=lambda keys: len(keys) > MAX_MERGED or are_common(keys))
    order = replace(order, key_column=LABEL_LISTED_AT, id_column=LABEL_POST)
    where = replace(conditions, labels=other_labels).whole() & order.beyond_start(scan)
    return _first_of([rows.first_with_label(key, where, order.ordering(scan), scan.count) for key in keys], order, scan)


def _merged_from_languages(rows: PostRows, conditions: Conditions, order: KeysetOrder, scan: Scan) -> list[Post]:
    where = conditions.whole() & order.beyond_start(scan)
    ordering = order.ordering(scan)
    firsts = [rows.first(where & Q(language=code), ordering, scan.count) for code in conditions.languages]
    return _first_of(firsts, order, scan)


def _first_of(lists: list[list[Post]], order: KeysetOrder, scan: Scan) -> list[Post]:
    posts = set(chain.from_iterable(lists))
    in_order = sorted(posts, key=lambda post: (post.listed_at, post.pk), reverse=order.descends(scan))
    return in_order[: scan.count]
