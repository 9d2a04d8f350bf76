"""Storing a blog's older posts. They fill gaps: a post that we have stays as it is."""

from dataclasses import dataclass

from aggregator.changelog.recording import Recorder
from aggregator.core.steps import Steps
from aggregator.fetching.parsing import Parsed
from aggregator.ingest.comparing import compare
from aggregator.ingest.poll_log import Report
from aggregator.ingest.storing import store_entries
from aggregator.models import Blog
from aggregator.poll_queue import leases
from aggregator.sandbox.lanes import Cost


@dataclass
class Counts:
    added: int = 0
    known: int = 0
    left_out: int = 0  # empty, behind a password, or older than the site keeps

    def __str__(self) -> str:
        return f"{self.added} added, {self.known} already here, {self.left_out} left out"


def store_archived(blog_id: int, parsed: Parsed, counts: Counts) -> Steps[None]:
    """A poll may take the blog's lease meanwhile, and what it stores is then compared too."""

    def count(blog: Blog, log: Recorder, report: Report) -> None:
        counts.added += len(report.added)
        counts.left_out += len(comparison.plan.new) - len(report.added)

    is_stored = False
    while not is_stored:
        leased = leases.take_over(blog_id)
        comparison = yield from compare(leased, parsed, Cost(), is_archive=True)
        is_stored = not comparison.plan.new or (
            yield from store_entries(leased, comparison, is_backlog=True, after=count)
        )
    counts.known += len(parsed.incoming) - len(comparison.plan.new)
