"""Taking posts in order of `listed_at`."""

from dataclasses import replace
from datetime import datetime

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce

from aggregator.identity.placement import BOTTOM
from aggregator.listings.conditions import Conditions
from aggregator.listings.cursors import Cursor
from aggregator.listings.paging import Order
from aggregator.models import Post
from aggregator.search import filtering

MERGED_LABELS = 4  # up to this many are read one by one, and merged
LATEST, OLDEST = Order("listed_at", datetime), Order("listed_at", datetime, descending=False)


def oldest_first(
    posts: QuerySet[Post], conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool
) -> list[Post]:
    """Undated posts come last here too."""
    parts = [posts.filter(listed_at__gt=BOTTOM), posts.filter(listed_at__lte=BOTTOM)]
    at, step = int(bool(cursor and cursor.key == 0)), -1 if cursor and cursor.backwards else 1
    found = in_order(parts[at], conditions, cursor, count, one_blog, OLDEST)
    if len(found) < count and at + step in (0, 1):
        order = OLDEST if step > 0 else LATEST
        found += in_order(parts[at + step], conditions, None, count - len(found), one_blog, order)
    return found


def in_order(
    posts: QuerySet[Post], conditions: Conditions, cursor: Cursor | None, count: int, one_blog: bool, order: Order
) -> list[Post]:
    """From the cursor on, by whichever index narrows them most."""
    newest_first, labels = order.descending != bool(cursor and cursor.backwards), conditions.labels
    if conditions.search:
        posts = order.onwards(posts.filter(conditions.without_search()), cursor)
        return filtering.first_matches(conditions.search, posts, count, backwards=not newest_first)
    if conditions.are_few:  # by a key with no index, which the planner would walk back through years of other posts
        posts = posts.filter(conditions.whole()).alias(unindexed=Coalesce(order.key, order.key))
        return list(replace(order, key="unindexed").onwards(posts, cursor)[:count])
    if labels and len(labels[0]) <= MERGED_LABELS and not one_blog:
        posts = posts.filter(replace(conditions, labels=labels[1:]).whole())
        found = {post for key in labels[0] for post in _labelled(posts, key, cursor, order)[:count]}
        return sorted(found, key=lambda post: (post.listed_at, post.pk), reverse=newest_first)[:count]
    return list(order.onwards(posts.filter(conditions.whole()), cursor)[:count])


def _labelled(posts: QuerySet[Post], key: str, cursor: Cursor | None, order: Order) -> QuerySet[Post]:
    """Read from the label's index, which holds its posts in order, however rare or common it is."""
    posts = posts.filter(labels__key=key).alias(label_at=F("labels__listed_at"), label_post=F("labels__post"))
    return replace(order, key="label_at", id="label_post").onwards(posts, cursor)
