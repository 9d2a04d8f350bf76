"""Counts the posts that a reader has not read."""

from collections import Counter

from django.db.models import Count, F, Q, QuerySet, Subquery
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Blog, Post, Reader
from aggregator.queries.listings.conditions import conditions_of, later_copy_condition, with_saved_list
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.read_state import is_read_by, is_read_by_default, posts_unread_by_default

FILTERS_THAT_CHANGE_NO_COUNT = {"sort", "list", "unread"}


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """Returns, by blog id, how many posts a listing would hold with this filter and `unread`."""
    filters = with_saved_list(asked, reader)
    now = timezone.now()
    posts = Post.objects.public().filter(conditions_of(filters, reader, now).whole())
    is_read = Q(is_read_by(reader.pk))

    filter_names = {name for post_filter in filters for name in post_filter.chosen()} - FILTERS_THAT_CHANGE_NO_COUNT
    if filter_names <= {"following"}:
        # The filter takes whole blogs, so start from their totals and correct those by the few marks on single posts.
        counts = _count_unread_by_default(reader, only_followed="following" in filter_names)
        read_by_default = is_read_by_default(reader.pk)
        counts -= _count_by_blog(posts.filter(_has_own_mark(reader, read=True), ~read_by_default))
        counts += _count_by_blog(posts.filter(_has_own_mark(reader, read=False), read_by_default))
    else:
        # This cheaper condition spares most posts the test of whether they are read.
        may_be_read = Q(archived=True) | Q(blog__in=reader.marks.values("blog"))
        counts = _count_by_blog(posts) - _count_by_blog(posts.filter(is_read, may_be_read))
    if is_later_copy := later_copy_condition(filters, reader, now):
        # Asked to group these few by blog, SQLite would walk through every post in that order.
        counts -= Counter(posts.filter(is_later_copy, ~is_read).values_list("blog", flat=True))
    return dict(sorted(counts.items()))


def _count_by_blog(posts: QuerySet[Post]) -> Counter[int]:
    return Counter(dict(posts.values_list("blog").annotate(Count("pk"))))


def _has_own_mark(reader: Reader, read: bool) -> Q:
    return Q(pk__in=reader.marks.filter(read=read).values("post"))


def _count_unread_by_default(reader: Reader, only_followed: bool) -> Counter[int]:
    """Counts by blog the posts that would be unread if none had a mark of its own. Muted blogs are left out."""
    blogs = Blog.objects.public().filter(~among(reader.muted), post_count__gt=F("archived_count"))
    if only_followed:
        blogs = blogs.filter(among(reader.following))
    counts = dict(blogs.values_list("pk", F("post_count") - F("archived_count")))

    later_post_count = posts_unread_by_default().values("blog").annotate(count=Count("*")).values("count")
    blog_marks = reader.marks.filter(post=None, up_to_post__gt=0)
    for blog_id, count in blog_marks.values_list("blog", Subquery(later_post_count)):
        if blog_id in counts:
            counts[blog_id] = count or 0
    return Counter({blog_id: count for blog_id, count in counts.items() if count > 0})
