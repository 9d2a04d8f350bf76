"""Comparing entries with a blog's stored posts, with no lock held. The blog's lease keeps the result true."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from aggregator.core.hashing import hash64
from aggregator.core.prepared import exists, prepared
from aggregator.core.steps import Steps
from aggregator.fetching.parsing import Parsed
from aggregator.identity import ownership
from aggregator.identity.planning import Incoming, Plan, Row, plan_from_rows
from aggregator.ingest.bursts import out_of_character
from aggregator.models import Blog, Post
from aggregator.sandbox import lanes

# Up to these, comparing takes milliseconds whatever the texts, which is less than the trip to the sandbox.
FEW_POSTS, FEW_PAIRS = 60, 600
MOST_CANDIDATES = 5000
COLUMNS = (
    *("pk", "guid", "url", "title", "excerpt", "image_url", "published_at"),
    *("language", "copy_of", "guid_key", "link_key", "title_key", "state", "archived"),
)


@dataclass(frozen=True)
class Comparison:
    parsed: Parsed
    candidates: list[Any]  # the stored posts that were considered, with `COLUMNS`
    plan: Plan
    burst: frozenset[int]  # the source hashes of new entries that are out of character for the blog
    is_of_archive: bool  # whose entries only fill gaps, and change no post

    def looks_taken_over(self, blog: Blog) -> bool:
        return bool(self.candidates) and ownership.looks_taken_over(blog.memory.feed_title, self.parsed.feed, self.plan)


def compare(blog: Blog, parsed: Parsed, cost: lanes.Cost, *, is_archive: bool = False) -> Steps[Comparison]:
    """Raises TooCostly."""
    candidates = candidates_for(blog, parsed.incoming) if _has_posts_to_keep(blog) else []
    stored = {row.pk: trait_sources(row) for row in candidates}
    in_feed = {post_id for _, post_id in blog.memory.last_entries}
    second_hand = {row.pk for row in candidates if is_archive or (row.archived and row.pk not in in_feed)}
    args = parsed.feed, parsed.incoming, stored, blog.memory.last_entries, second_hand
    if len(stored) <= FEW_POSTS and len(stored) * len(parsed.incoming) <= FEW_PAIRS:
        plan = plan_from_rows(*args)
    else:
        plan = yield from lanes.call(cost, plan_from_rows, *args)
    return Comparison(parsed, candidates, plan, out_of_character(blog, plan.new), is_archive)


def candidates_for(blog: Blog, incoming: Sequence[Incoming]) -> list[Any]:
    """The posts that were in the feed at the last poll, and any that share a guid, a link or a title with an entry."""
    wanted = Q(pk__in=[post_id for _, post_id in blog.memory.last_entries])
    for trait in ("guid", "link", "title"):
        keys = {hash64(getattr(item.traits, trait)) for item in incoming} - {0}
        wanted |= Q(blog=blog.pk, **{f"{trait}_key__in": keys})
    return as_candidates(wanted)


@prepared
def as_candidates(which: Q) -> QuerySet[Any, Any]:
    # By date, not id: with a limit, a planner may walk the whole primary key in the hope of stopping early.
    return Post.objects.filter(which).order_by("-updated_at").values_list(*COLUMNS, named=True)[:MOST_CANDIDATES]


def trait_sources(candidate: Any) -> Row:
    text = candidate.excerpt or candidate.image_url
    return candidate.guid, candidate.url, candidate.title, text, candidate.published_at


def _has_posts_to_keep(blog: Blog) -> bool:
    """A pending blog's preview is replaced at each poll."""
    return blog.status != Blog.Status.PENDING and (blog.post_count > 0 or exists(Post, blog=blog.pk))
