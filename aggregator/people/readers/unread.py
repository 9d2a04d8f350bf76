"""Counts the posts that a reader has not read."""

from collections import Counter
from dataclasses import replace

from django.db.models import Count, F, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from aggregator.core.db.lookups import among, unindexed
from aggregator.models import Post, Reader
from aggregator.queries.listings.conditions import Conditions, conditions_of, later_copy_condition, with_saved_list
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.stored_counts import blogs_totals, totals_can_count
from aggregator.queries.read_state import is_read_by, is_read_by_default, posts_unread_by_default


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """Returns, by blog id, how many posts a listing would hold with this filter and `unread`."""
    filters = [replace(post_filter, unread=False) for post_filter in with_saved_list(asked, reader)]
    now = timezone.now()
    conditions = conditions_of(filters, reader, now)
    posts = Post.objects.public().filter(conditions.whole())
    is_read = Q(is_read_by(reader.pk))

    filter_names = {name for post_filter in filters for name in post_filter.chosen()} - {"list"}
    if totals_can_count(filter_names, conditions):
        # Start from the blogs' totals, and correct those by the few marks on single posts.
        counts = _count_unread_by_default(conditions, reader)
        read_by_default = is_read_by_default(reader.pk)
        counts -= _count_by_blog(posts.filter(_has_own_mark(reader, read=True), ~read_by_default))
        counts += _count_by_blog(posts.filter(_has_own_mark(reader, read=False), read_by_default))
    else:
        counts = _count_by_blog(Post.objects.public().filter(conditions.for_every_match(), ~is_read))
    if is_later_copy := later_copy_condition(filters, reader, now):
        copies = Post.objects.filter(copy_of__isnull=False).values("pk")  # These are few, so the query starts here.
        counts -= _count_by_blog(posts.filter(is_later_copy, ~is_read, pk__in=copies))
    return dict(sorted(counts.items()))


def _count_by_blog(posts: QuerySet[Post]) -> Counter[int]:
    return Counter(dict(posts.values_list(unindexed("blog")).annotate(Count("pk"))))


def _has_own_mark(reader: Reader, read: bool) -> Q:
    return Q(pk__in=reader.marks.filter(read=read).values("post"))


def _count_unread_by_default(conditions: Conditions, reader: Reader) -> Counter[int]:
    """Counts by blog the posts that meet the conditions, and would be unread if none had a mark of its own."""
    counts = dict(blogs_totals(conditions).values_list("blog").annotate(unarchived=Sum(F("count") - F("archived"))))

    later_posts = posts_unread_by_default().filter(conditions.whole())
    later_post_count = later_posts.values("blog").annotate(count=Count("*")).values("count")
    blog_marks = reader.marks.filter(among(counts, "blog"), post=None, up_to_post__gt=0)
    for blog_id, count in blog_marks.values_list("blog", Subquery(later_post_count)):
        counts[blog_id] = count or 0
    return Counter({blog_id: count for blog_id, count in counts.items() if count > 0})
