"""Taking posts in order of `listed_at`."""

from dataclasses import replace
from datetime import datetime

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from aggregator.core.prepared import Recipe, prepared
from aggregator.identity.placement import BOTTOM
from aggregator.listings import front_page
from aggregator.listings.conditions import Conditions
from aggregator.listings.cursors import Cursor
from aggregator.listings.paging import Order
from aggregator.models import Post
from aggregator.search import filtering

MERGED_LABELS = 4  # up to this many are read one by one, and merged
LATEST, OLDEST = Order("listed_at", datetime), Order("listed_at", datetime, descending=False)


Posts = Recipe[QuerySet[Post]]  # public ones, with the columns to load


def oldest_first(posts: Posts, conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool) -> list[Post]:
    """Undated posts come last here too."""
    parts = [conditions.also(Q(listed_at__gt=BOTTOM)), conditions.also(Q(listed_at__lte=BOTTOM))]
    at, step = int(bool(cursor and cursor.key == 0)), -1 if cursor and cursor.backwards else 1
    found = in_order(posts, parts[at], cursor, count, one_blog, OLDEST)
    if len(found) < count and at + step in (0, 1):
        order = OLDEST if step > 0 else LATEST
        found += in_order(posts, parts[at + step], None, count - len(found), one_blog, order)
    return found


def in_order(
    posts: Posts, conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool, order: Order
) -> list[Post]:
    """From the cursor on, by whichever index narrows them most."""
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
        found = {it for key in labels[0] for it in _first(Recipe(_labelled, posts, key), where, by=by, count=count)}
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
