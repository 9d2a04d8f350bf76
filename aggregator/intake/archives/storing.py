"""Stores a blog's older posts. They only fill gaps, so a post that we have stays as it is."""

from dataclasses import dataclass

from aggregator.core.steps import Steps
from aggregator.intake.fetching.parsing import ParsedFeed
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.ingest.comparing import compare_archive
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.storing import store_entries
from aggregator.models import Blog
from aggregator.store.blogs import moving
from aggregator.store.changelog.recording import Recorder
from aggregator.store.poll_queue import leases


@dataclass
class Counts:
    added: int = 0
    known: int = 0
    left_out: int = 0  # These entries were empty, behind a password, or older than the site keeps.

    def __str__(self) -> str:
        return f"{self.added} added, {self.known} already here, {self.left_out} left out"


def store_archived(
    blog_id: int, parsed: ParsedFeed, counts: Counts, *, is_from_feed: bool = False, batcher: Batcher | None = None
) -> Steps[None]:
    """Stores the entries that the blog lacks, and adds what became of them to `counts`.

    Older pages of a feed are set aside with that feed if it proves to be a stranger's. What a person loaded stays.
    """
    added_counts: list[int] = []  # A shared transaction may fail and be tried again, so only the last of these counts.

    def count(blog: Blog, log: Recorder, report: Report) -> None:
        added_counts.append(len(report.added))

    # A poll may take the blog's lease meanwhile. The entries are then compared again, with what that poll stored.
    while True:
        leased = leases.take_over(blog_id)
        feed_number = leased.memory.feed_number if is_from_feed else moving.trusted_feed_number(leased)
        comparison = yield from compare_archive(leased, parsed, feed_number)
        if not comparison.plan.new:
            break
        is_stored = yield from store_entries(leased, comparison, is_backlog=True, after=count, batcher=batcher)
        if is_stored:
            counts.added += added_counts[-1]
            counts.left_out += len(comparison.plan.new) - added_counts[-1]
            break
    counts.known += len(parsed.incoming) - len(comparison.plan.new)
