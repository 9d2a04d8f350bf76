"""Works out the size of a listing of posts from the stored totals, where they give it exactly."""

from django.db.models import Q, Sum
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Caller, Post, Total
from aggregator.queries.listings.conditions import conditions_of, later_copy_condition, require_reader, spans_blogs
from aggregator.queries.listings.filters import PostFilter, SavableFilter
from aggregator.queries.site_counts import site_counts, uncounted_blogs

# The totals are kept by these filters, apart from `sort`, which leaves nothing out.
COUNTED_FILTERS = {"sort", "blog", "following", "language", "category", "tag"}
# The totals count copies, which a listing must then check one by one. It does so only on a site with at most so many.
MAX_CHECKED_COPIES = 5000


def count_from_totals(asked: PostFilter, caller: Caller) -> int | None:
    """Returns how many posts the listing has, or None if the totals cannot tell."""
    filters: list[SavableFilter] = [asked]
    if asked.chosen(PostFilter).keys() - COUNTED_FILTERS:
        return None
    now = timezone.now()
    conditions = conditions_of(filters, caller, now)
    labels = [label for any_of in conditions.labels for label in any_of]
    if len(labels) > 1:  # A post may have both.
        return None

    later_copies = 0
    if is_later_copy := later_copy_condition(filters, caller, now):
        copies = Post.objects.filter(copy_of__isnull=False)
        copy_ids = list(copies.values_list("pk", flat=True)[: MAX_CHECKED_COPIES + 1])
        if len(copy_ids) > MAX_CHECKED_COPIES:
            return None
        later_copies = Post.objects.public().filter(among(copy_ids), conditions.whole(), is_later_copy).count()
    # A mute does not hide a blog that was asked for by itself.
    uncounted = uncounted_blogs(caller if spans_blogs(filters) else None)
    return _total(asked, labels, uncounted, caller) - later_copies


def _total(asked: SavableFilter, labels: list[str], uncounted: frozenset[int], caller: Caller) -> int:
    """Returns the number of posts, copies included, that match the filter and have the label if there is one."""
    kind = Total.Kind.POSTS
    key = ""
    if labels:
        kind_name, _, key = labels[0].partition(":")
        kind = Total.Kind(kind_name)
    in_language = Q(language__in=asked.language) if asked.language else Q()
    cells = Q(in_language, at=0, key=key) & ~Q(language=Total.ANY_LANGUAGE)
    if asked.blog is None and not asked.following:
        return sum(site_counts(kind, "language", uncounted, cells).values())

    rows = Total.objects.filter(cells, kind=kind).exclude(blog__in=[Total.SITE, *uncounted])
    if asked.blog is not None:
        rows = rows.filter(blog__in=asked.blog)
    if asked.following:
        rows = rows.filter(blog__in=require_reader("following", caller).following)
    return rows.aggregate(total=Sum("count", default=0))["total"]
