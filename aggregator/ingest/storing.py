"""The one way in which entries become posts.

It takes one transaction, unless there is so much to store that others would wait for it. It then goes in parts. A
poll notes that it has seen its feed only with the last, so one that is cut short is simply done again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from aggregator.changelog.recording import Recorder, recording
from aggregator.core.steps import Steps, give_way
from aggregator.identity.placement import Place, place
from aggregator.identity.planning import Incoming, Plan
from aggregator.ingest.comparing import Comparison
from aggregator.ingest.copies import link_copies
from aggregator.ingest.poll_log import Report
from aggregator.ingest.writing import PostWriter
from aggregator.models import Blog
from aggregator.poll_queue import leases
from aggregator.posts import articles

PART_POSTS, PART_CHARACTERS = 100, 1_000_000
SETTLED_AT_ONCE = 10  # articles; a job does the rest


@dataclass
class Part:
    new: list[tuple[Incoming, Place]] = field(default_factory=list)
    known: dict[int, Incoming] = field(default_factory=dict)
    characters: int = 0


def store_entries(
    leased: Blog,
    comparison: Comparison,
    *,
    is_backlog: bool,
    before: Callable[[Blog, Recorder], None] | None = None,
    after: Callable[[Blog, Recorder, Report], None] | None = None,
) -> Steps[bool]:
    """Adds and updates posts as the comparison says. False where the blog's lease was lost first.

    A backlog is no news, so its posts are listed at their own dates. `before` and `after` are given the locked blog,
    in the first transaction and in the last.
    """
    now, report = timezone.now(), Report()
    parts = list(_parts(comparison, is_backlog, now))
    for number, part in enumerate(parts, 1):
        if number > 1:
            yield give_way()
        with recording() as log:
            if not (blog := leases.lock_if_held(leased)):
                return False
            if before and number == 1:
                before(blog, log)
            writer = PostWriter(
                blog, log, report, comparison.parsed.texts, now, frozenset() if is_backlog else comparison.burst
            )
            added = writer.add(part.new, is_backlog=is_backlog)
            edited = writer.update(part.known)
            if number == len(parts):
                _note_repeats(comparison.plan, report)
                if comparison.parsed.feed.undecoded:
                    report.warn("undecoded", comparison.parsed.feed.undecoded)
                if after:
                    after(blog, log, report)
            unsettled = link_copies(blog, added, edited, log)
        articles.settle(unsettled[:SETTLED_AT_ONCE])
    return True


def _parts(comparison: Comparison, is_backlog: bool, now: datetime) -> Iterator[Part]:
    """The oldest posts go first, and the last in the feed, so that ids break ties as the blog would."""
    parsed, plan = comparison.parsed, comparison.plan
    places = place([item.entry.published_at for item in plan.new], first_import=is_backlog, now=now)
    new = sorted(zip(reversed(plan.new), reversed(places), strict=True), key=lambda pair: pair[1].listed_at)
    known = [] if parsed.feed.cut_off else [(item, post_id) for post_id, item in plan.known.items()]
    everything: list[tuple[Incoming, Place | int]] = [*new, *known]
    part = Part()
    for item, where in everything:
        if len(part.new) + len(part.known) >= PART_POSTS or part.characters > PART_CHARACTERS:
            yield part
            part = Part()
        text = parsed.texts[item.entry.source_hash]
        part.characters += len(text.html) + len(text.words)
        if isinstance(where, Place):
            part.new.insert(0, (item, where))
        else:
            part.known[where] = item
    yield part


def _note_repeats(plan: Plan, report: Report) -> None:
    twins = {item.entry.title: post_id for post_id, item in (report.added | plan.known).items()}
    for entry in plan.repeats:
        report.note("skipped", "It stands twice in the feed.", twins.get(entry.title))
