"""Reads the posts of a period, with what `rules/digests/choosing.py` needs to know of each."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Window
from django.db.models.functions import RowNumber

from aggregator.core.db.lookups import among
from aggregator.models import Blog, DigestSpan, Post, StoryPost
from aggregator.rules.digests.choosing import QUIETEST_DAYS, Candidate

MAX_CANDIDATES = 2000
SECONDS_PER_DAY = 86_400
MOST_NOTICED_FIRST = ("-mentions", "-clicks", "-pk")


def candidates_for(span: DigestSpan, posts: QuerySet[Post]) -> list[Candidate]:
    """Returns those of the posts that are listed in the span. If they are too many, each blog keeps its best."""
    in_span = posts.filter(listed_at__gte=span.starts_at, listed_at__lt=span.ends_at).annotate(
        turn=Window(RowNumber(), partition_by=F("blog"), order_by=MOST_NOTICED_FIRST),
        posts_of_blog=Window(Count("pk"), partition_by=F("blog")),
    )
    columns = ("pk", "blog_id", "clicks", "mentions", "reading_minutes", "posts_of_blog")
    rows = list(in_span.order_by("turn", *MOST_NOTICED_FIRST).values_list(*columns, named=True)[:MAX_CANDIDATES])

    post_ids = [row.pk for row in rows]
    repeated_ids = _already_in_a_digest(post_ids, span)
    in_stories = StoryPost.objects.filter(among(post_ids, "post_id"), place__isnull=False)
    stories = {post_id: (story, place) for post_id, story, place in in_stories.values_list("post", "story", "place")}
    days_by_blog = _days_since_earlier_post({row.blog_id for row in rows}, span)

    candidates = []
    for row in rows:
        if row.pk in repeated_ids:
            continue
        story, place = stories.get(row.pk, (None, 0))
        candidate = Candidate(
            id=row.pk,
            blog=row.blog_id,
            days_between_posts=days_by_blog.get(row.blog_id, 0) / row.posts_of_blog,
            clicks=row.clicks,
            mentions=row.mentions,
            reading_minutes=row.reading_minutes or 0,
            story=story,
            place_in_story=place or 0,
        )
        candidates.append(candidate)
    return candidates


def _days_since_earlier_post(blog_ids: Collection[int], span: DigestSpan) -> dict[int, float]:
    """Returns the days from each blog's last post before the span to the span's end. A new blog counts as quiet."""
    earlier = Post.objects.filter(blog=OuterRef("pk"), visible=True, listed_at__lt=span.starts_at)
    last_listed_at = Subquery(earlier.order_by("-listed_at").values("listed_at")[:1])
    times: dict[int, datetime | None] = dict(Blog.objects.filter(among(blog_ids)).values_list("pk", last_listed_at))
    days = {}
    for blog_id, listed_at in times.items():
        silence = (span.ends_at - listed_at).total_seconds() / SECONDS_PER_DAY if listed_at else QUIETEST_DAYS
        days[blog_id] = min(silence, QUIETEST_DAYS)
    return days


def _already_in_a_digest(post_ids: list[int], span: DigestSpan) -> set[int]:
    """Returns the originals of which the series already has a copy, because the copy arrived first."""
    copies = list(Post.objects.filter(among(post_ids, "copy_of")).values_list("pk", "copy_of", "listed_at"))
    if not copies:
        return set()
    times = [listed_at for _, _, listed_at in copies]
    holds_a_copy = Q(starts_at__lte=max(times), ends_at__gt=min(times))
    chosen_ids = set()
    for other in DigestSpan.objects.filter(holds_a_copy, series=span.series_id).only("places"):
        chosen_ids.update(other.post_ids)
    return {original_id for copy_id, original_id, _ in copies if original_id and copy_id in chosen_ids}
