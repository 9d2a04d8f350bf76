"""Taking posts in order of `listed_at`."""

from dataclasses import replace
from datetime import datetime

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from aggregator.core.db.prepared import LazyQuery, prepared
from aggregator.models import Post
from aggregator.queries.listings import front_page
from aggregator.queries.listings.conditions import Conditions
from aggregator.queries.listings.cursors import END, Cursor
from aggregator.queries.listings.filters import DATED, UNDATED
from aggregator.queries.listings.paging import Order
from aggregator.queries.search import filtering
from aggregator.rules.identity.placement import BOTTOM

MERGED_LABELS = 4  # up to this many are read one by one, and merged
LATEST = Order("listed_at", datetime, last=BOTTOM)
OLDEST = replace(LATEST, descending=False)

Posts = LazyQuery[QuerySet[Post]]  # public ones, with the columns to load


def by_date(
    posts: Posts, conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool, order: Order
) -> list[Post]:
    """Takes posts from the cursor on, with the undated ones last.

    Those are stored at the start of 1970, which a post may be older than. So the dated and the undated are read apart.
    """
    backwards = bool(cursor and cursor.backwards)
    if order == LATEST and not backwards and (cursor is None or order.key_at(cursor) > BOTTOM):
        # Nearly every page ends before it meets an undated post, and then one plain query is right.
        found = in_order(posts, conditions, cursor, count, one_blog, order)
        if all(post.listed_at != BOTTOM for post in found):
            return found

    starts_among_undated = cursor is not None and (cursor == END or order.key_at(cursor) == BOTTOM)
    found = in_order(posts, conditions.also(UNDATED if starts_among_undated else DATED), cursor, count, one_blog, order)
    missing = count - len(found)
    if missing and starts_among_undated and backwards:
        found += in_order(posts, conditions.also(DATED), END, missing, one_blog, order)
    elif missing and not starts_among_undated and not backwards:
        found += in_order(posts, conditions.also(UNDATED), None, missing, one_blog, order)
    return found


def in_order(
    posts: Posts, conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool, order: Order
) -> list[Post]:
    """Takes posts from the cursor on, in the plain order of `listed_at`, by whichever index narrows them most."""
    newest_first, labels = order.descending != bool(cursor and cursor.backwards), conditions.labels
    if conditions.search:
        rows = order.onwards(posts.make().filter(conditions.without_search()), cursor)
        return filtering.first_matches(conditions.search, rows, count, backwards=not newest_first)
    if conditions.are_few:  # by a key with no index, which the planner would walk back through years of other posts
        rows = posts.make().filter(conditions.whole()).alias(unindexed=Coalesce(order.key, order.key))
        return list(replace(order, key="unindexed").onwards(rows, cursor)[:count])
    if labels and len(labels[0]) <= MERGED_LABELS and not one_blog:
        order = replace(order, key="label_at", id="label_post")
        where, by = replace(conditions, labels=labels[1:]).whole() & order.beyond(cursor), order.columns(cursor)
        found = {it for key in labels[0] for it in _first(LazyQuery(_labelled, posts, key), where, by=by, count=count)}
        return sorted(found, key=lambda post: (post.listed_at, post.pk), reverse=newest_first)[:count]
    return _first(posts, conditions.whole() & order.beyond(cursor), by=order.columns(cursor), count=count)


@prepared
def _first(posts: QuerySet[Post], where: Q, *, by: tuple[str, str], count: int) -> QuerySet[Post]:
    return posts.filter(where).order_by(*by)[:count]


def _labelled(posts: QuerySet[Post], key: str) -> QuerySet[Post]:
    """To be read from the label's index, which holds its posts in order, however rare or common it is."""
    return posts.filter(labels__key=key).alias(label_at=F("labels__listed_at"), label_post=F("labels__post"))


def places() -> QuerySet[Post]:
    """For a caller that needs only to know which posts come first."""
    return Post.objects.public().only(*front_page.COLUMNS)
