"""Works out the size of a listing of posts from the stored totals, where they give it exactly."""

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Blog, Caller, Post, Total
from aggregator.queries.listings.conditions import Conditions, conditions_of, later_copy_condition
from aggregator.queries.listings.filters import PostFilter, SavableFilter
from aggregator.queries.site_counts import site_counts, uncounted_blogs

# These filters ask only about a post's `blog`. A total has a column of that name, so their conditions suit it too.
FILTERS_OF_BLOGS = {"blog", "exclude_blog", "group", "following"}
# The totals are kept by the rest of these, apart from `sort`, which leaves nothing out.
COUNTED_FILTERS = {*FILTERS_OF_BLOGS, "language", "category", "tag", "sort"}
# The totals count copies, which a listing must then check one by one. It does so only on a site with at most so many.
MAX_CHECKED_COPIES = 5000


def totals_can_count(filter_names: set[str], conditions: Conditions) -> bool:
    labels = [label for any_of in conditions.labels for label in any_of]
    return filter_names <= COUNTED_FILTERS and len(labels) <= 1  # A post may have both of two labels.


def blogs_totals(conditions: Conditions) -> QuerySet[Total]:
    """Returns the blogs' totals of the posts that meet the conditions, copies included, if `totals_can_count`."""
    kind, key = _kind_and_key(conditions)
    totals = Total.objects.filter(conditions.plain, kind=kind, key=key, at=0, blog__gt=Total.SITE)
    return totals.exclude(blog__in=Blog.objects.withdrawing().values("pk"))


def count_from_totals(asked: PostFilter, caller: Caller) -> int | None:
    """Returns how many posts the listing has, or None if the totals cannot tell."""
    filters: list[SavableFilter] = [asked]
    filter_names = set(asked.chosen(PostFilter))
    now = timezone.now()
    conditions = conditions_of(filters, caller, now)
    if not totals_can_count(filter_names, conditions):
        return None

    later_copies = 0
    if is_later_copy := later_copy_condition(filters, caller, now):
        copies = Post.objects.filter(copy_of__isnull=False)
        copy_ids = list(copies.values_list("pk", flat=True)[: MAX_CHECKED_COPIES + 1])
        if len(copy_ids) > MAX_CHECKED_COPIES:
            return None
        later_copies = Post.objects.public().filter(among(copy_ids), conditions.whole(), is_later_copy).count()

    if filter_names & FILTERS_OF_BLOGS:
        return blogs_totals(conditions).aggregate(total=Sum("count", default=0))["total"] - later_copies
    kind, key = _kind_and_key(conditions)
    in_language = Q(language__in=asked.language) if asked.language else Q()
    cells = Q(in_language, at=0, key=key) & ~Q(language=Total.ANY_LANGUAGE)
    return sum(site_counts(kind, "language", uncounted_blogs(caller), cells).values()) - later_copies


def _kind_and_key(conditions: Conditions) -> tuple[Total.Kind, str]:
    if not conditions.labels:
        return Total.Kind.POSTS, ""
    kind, _, key = conditions.labels[0][0].partition(":")
    return Total.Kind(kind), key
