"""Working out what a feed means for a blog's posts, with no lock held. The blog's lease keeps the answer true."""

from dataclasses import dataclass
from typing import Any

from aggregator.models import Blog
from aggregator.polling import recalling
from aggregator.polling.parsing import Parsed
from aggregator.polling.reconciling import Plan, reconcile_rows
from aggregator.sandbox import lanes
from aggregator.steps import Steps

# Up to these, deciding takes milliseconds whatever the texts, which is less than the trip to the sandbox.
FEW_POSTS, FEW_PAIRS = 60, 600


@dataclass(frozen=True)
class Decision:
    parsed: Parsed
    rows: list[Any]  # the stored posts that were considered
    plan: Plan


def decide(blog: Blog, parsed: Parsed, account: lanes.Account) -> Steps[Decision]:
    """Raises OverBudget."""
    starts_over = blog.status == Blog.Status.PENDING or not (blog.last_read_at or blog.posts.exists())
    rows = [] if starts_over else recalling.candidates(blog, parsed.read)
    stored = {row.pk: recalling.known_by(row) for row in rows}
    args = parsed.feed, parsed.read, stored, blog.last_entries
    if len(rows) <= FEW_POSTS and len(rows) * len(parsed.read) <= FEW_PAIRS:
        return Decision(parsed, rows, reconcile_rows(*args))
    return Decision(parsed, rows, (yield from lanes.call(account, reconcile_rows, *args)))
