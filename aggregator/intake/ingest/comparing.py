"""Comparing entries with a blog's stored posts, with no lock held. The blog's lease keeps the result true."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from aggregator.core.db.prepared import exists, prepared
from aggregator.core.hashing import hash64
from aggregator.core.steps import Steps
from aggregator.intake.fetching.parsing import Parsed
from aggregator.intake.ingest.bursts import out_of_character
from aggregator.models import Blog, Post
from aggregator.rules.identity.planning import Incoming, Plan
from aggregator.rules.identity.sameness import KnownFeed, StoredPost, Verdict, judge, judge_archive
from aggregator.sandbox import lanes
from aggregator.store.blogs import moving

# Up to these, comparing takes milliseconds whatever the texts, which is less than the trip to the sandbox.
FEW_POSTS, FEW_PAIRS = 60, 600
MOST_CANDIDATES = 5000
CROWD = 5  # posts under one guid, link or title; a feed's 1,000 entries then have room for all that are not in a crowd
COLUMNS = (
    *("pk", "guid", "url", "title", "excerpt", "image_url", "published_at"),
    *("language", "copy_of", "guid_key", "link_key", "state", "archived", "feed_number", "set_aside"),
)


@dataclass(frozen=True)
class Comparison:
    parsed: Parsed
    candidates: list[Any]  # the stored posts that were considered, with `COLUMNS`
    verdict: Verdict
    burst: frozenset[int]  # the source hashes of new entries that are out of character for the blog
    is_of_archive: bool  # whose entries only fill gaps, and change no post

    @property
    def plan(self) -> Plan:
        return self.verdict.plan

    def looks_taken_over(self, blog: Blog) -> bool:
        """Whether it may be another blog's feed, with no person's word that it is this one's."""
        is_another_feed = self.verdict.feed_number > blog.memory.last_feed_number
        return is_another_feed and bool(self.candidates) and not moving.is_vouched_for(blog)


def compare(blog: Blog, parsed: Parsed, cost: lanes.SandboxUsage, *, is_redirected: bool = False) -> Steps[Comparison]:
    """Compares what the blog's feed address gave. Raises TooCostly."""
    candidates = candidates_for(blog, parsed.incoming)
    in_feed = {post_id for _, post_id in blog.memory.last_entries}
    stored = {row.pk: _as_stored(row, is_second_hand=row.archived and row.pk not in in_feed) for row in candidates}
    known = KnownFeed(
        title=blog.memory.feed_title,
        site_url=blog.memory.details.get("url") or blog.url,
        last_entries=blog.memory.last_entries,
        number=blog.memory.feed_number,
        unused_number=blog.memory.last_feed_number + 1,
        has_moved=moving.is_unread(blog) or (is_redirected and bool(blog.health.last_read_at)),
        is_on_trial=blog.status == Blog.Status.HELD or moving.is_on_trial(blog),
    )
    verdict = yield from _decide(judge, parsed, known, stored, cost)
    return Comparison(parsed, candidates, verdict, out_of_character(blog, verdict.plan.new), is_of_archive=False)


def compare_archive(blog: Blog, parsed: Parsed, feed_number: int) -> Steps[Comparison]:
    """Compares older posts, which will count as that feed's. Raises TooCostly."""
    candidates = [row for row in candidates_for(blog, parsed.incoming) if row.set_aside != Post.SetAside.STRAY]
    stored = {row.pk: _as_stored(row, is_second_hand=True) for row in candidates}
    known = KnownFeed("", "", blog.memory.last_entries, feed_number, 0, has_moved=False, is_on_trial=False)
    verdict = yield from _decide(judge_archive, parsed, known, stored, lanes.SandboxUsage())
    return Comparison(parsed, candidates, verdict, frozenset(), is_of_archive=True)


def _decide(
    rule: Any, parsed: Parsed, known: KnownFeed, stored: dict[int, StoredPost], cost: lanes.SandboxUsage
) -> Steps[Verdict]:
    if len(stored) <= FEW_POSTS and len(stored) * len(parsed.incoming) <= FEW_PAIRS:
        return rule(parsed.feed, parsed.incoming, known, stored)
    return (yield from lanes.call(cost, rule, parsed.feed, parsed.incoming, known, stored))


def candidates_for(blog: Blog, incoming: Sequence[Incoming]) -> list[Any]:
    """The posts that were in the feed at the last poll, and any that share a guid, a link or a title with an entry."""
    if not blog.post_count and not exists(Post, blog=blog.pk):
        return []
    in_feed = Q(pk__in=[post_id for _, post_id in blog.memory.last_entries])
    keys = {
        f"{trait}_key": {hash64(getattr(item.traits, trait)) for item in incoming} - {0}
        for trait in ("guid", "link", "title")
    }
    wanted = in_feed
    for column, values in keys.items():
        wanted |= Q(blog=blog.pk, **{f"{column}__in": values})
    found = as_candidates(wanted)
    if len(found) < MOST_CANDIDATES:
        return found
    # Thousands of posts share one name, and may have crowded out those that matter.
    found += as_candidates(in_feed)
    dates = {item.traits.date for item in incoming} - {None}
    for column, values in keys.items():
        sharing = blog.posts.filter(**{f"{column}__in": values}).values(column).annotate(posts=Count("*"))
        crowded = set(sharing.filter(posts__gt=CROWD).values_list(column, flat=True))
        found += as_candidates(Q(blog=blog.pk, **{f"{column}__in": values - crowded}))
        found += _as_candidates(Q(blog=blog.pk, published_at__in=dates, **{f"{column}__in": crowded}))
    return list({row.pk: row for row in found}.values())


def _as_candidates(which: Q) -> QuerySet[Any, Any]:
    # By date, not id: with a limit, a planner may walk the whole primary key in the hope of stopping early.
    return Post.objects.filter(which).order_by("-updated_at").values_list(*COLUMNS, named=True)[:MOST_CANDIDATES]


as_candidates = prepared(_as_candidates)


def trait_sources(candidate: Any) -> tuple[str, str, str, str, Any]:
    text = candidate.excerpt or candidate.image_url
    return candidate.guid, candidate.url, candidate.title, text, candidate.published_at


def _as_stored(row: Any, *, is_second_hand: bool) -> StoredPost:
    return StoredPost(trait_sources(row), row.feed_number, row.set_aside == Post.SetAside.STRAY, is_second_hand)
