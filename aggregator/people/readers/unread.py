"""How many posts a reader has not read."""

from collections import Counter

from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Blog, Post, Reader
from aggregator.models.readers import is_read_by
from aggregator.queries.listings.conditions import conditions_of, later_copies, with_saved_list
from aggregator.queries.listings.filters import PostFilter

OF_NO_EFFECT = {"sort", "list", "unread"}


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """By blog: the posts that a listing with this filter and `unread` would hold."""
    filters, now = with_saved_list(asked, reader), timezone.now()
    wanted, is_read = conditions_of(filters, reader, now).whole(), Q(is_read_by(reader.pk))

    def by_blog(*more: Q) -> Counter[int]:
        return Counter(dict(Post.objects.public().filter(wanted, *more).values_list("blog").annotate(Count("pk"))))

    chosen = {name for each in filters for name in each.chosen()} - OF_NO_EFFECT
    if chosen <= {"following"}:
        counts = _beyond_blogs_marks(reader, among(reader.following) if chosen else Q())
        # Marks of single posts are few, and so is what they change.
        covered = reader.marks.filter(post=None, blog=OuterRef("blog"), up_to_post__gte=OuterRef("pk"))
        marked_read, marked_unread = (Q(pk__in=reader.marks.filter(read=it).values("post")) for it in (True, False))
        is_covered = Q(archived=True) | Q(Exists(covered))
        counts -= by_blog(marked_read, ~is_covered)
        counts += by_blog(marked_unread, is_covered)
    else:
        counts = by_blog() - by_blog(is_read, Q(archived=True) | Q(blog__in=reader.marks.values("blog")))
    if copies := later_copies(filters, reader, now):
        counts -= by_blog(copies, ~is_read)
    return dict(sorted(counts.items()))


def _beyond_blogs_marks(reader: Reader, which: Q) -> Counter[int]:
    """Each blog's own total, or where it is marked read, the posts that have come since."""
    blogs = Blog.objects.public().filter(which, ~among(reader.muted), post_count__gt=F("archived_count"))
    counts = dict(blogs.values_list("pk", F("post_count") - F("archived_count")))
    later = Post.objects.public().filter(archived=False, blog=OuterRef("blog"), pk__gt=OuterRef("up_to_post"))
    marks = reader.marks.filter(post=None, up_to_post__gt=0)
    since = marks.values_list("blog", Subquery(later.values("blog").annotate(n=Count("*")).values("n")))
    return +Counter(counts | {blog_id: count or 0 for blog_id, count in since if blog_id in counts})
