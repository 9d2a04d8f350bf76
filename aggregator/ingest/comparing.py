"""Working out what a feed means for a blog's posts, with no lock held. The blog's lease keeps the answer true."""

from dataclasses import dataclass
from typing import Any

from aggregator.core.steps import Steps
from aggregator.fetching.parsing import Parsed
from aggregator.identity.planning import Plan, plan_from_rows
from aggregator.ingest import candidates
from aggregator.models import Blog
from aggregator.sandbox import lanes

# Up to these, deciding takes milliseconds whatever the texts, which is less than the trip to the sandbox.
FEW_POSTS, FEW_PAIRS = 60, 600


@dataclass(frozen=True)
class Comparison:
    parsed: Parsed
    rows: list[Any]  # the stored posts that were considered
    plan: Plan


def compare(blog: Blog, parsed: Parsed, cost: lanes.Cost) -> Steps[Comparison]:
    """Raises OverBudget."""
    starts_over = blog.status == Blog.Status.PENDING or not (blog.last_read_at or blog.posts.exists())
    rows = [] if starts_over else candidates.candidates(blog, parsed.incoming)
    stored = {row.pk: candidates.known_by(row) for row in rows}
    args = parsed.feed, parsed.incoming, stored, blog.last_entries
    if len(rows) <= FEW_POSTS and len(rows) * len(parsed.incoming) <= FEW_PAIRS:
        return Comparison(parsed, rows, plan_from_rows(*args))
    return Comparison(parsed, rows, (yield from lanes.call(cost, plan_from_rows, *args)))
