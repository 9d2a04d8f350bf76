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
from aggregator.feeds.topic_filters import Rules, Subject, TopicFilter
from aggregator.fetching.parsing import Parsed
from aggregator.identity.placement import Place, place
from aggregator.identity.planning import Incoming, Plan
from aggregator.ingest.comparing import Comparison
from aggregator.ingest.copies import link_copies
from aggregator.ingest.poll_log import Report
from aggregator.ingest.writing import PostWriter
from aggregator.models import Blog
from aggregator.poll_queue import leases
from aggregator.posts import articles, entry_ids, sifting

PART_POSTS, PART_CHARACTERS = 100, 1_000_000
SETTLED_AT_ONCE = 10  # articles; a job does the rest


@dataclass
class Part:
    new: list[tuple[Incoming, Place]] = field(default_factory=list)
    known: dict[int, Incoming] = field(default_factory=dict)
    characters: int = 0

    def subjects(self, parsed: Parsed) -> dict[int, Subject]:
        entries = [item.entry for item in (*(item for item, _ in self.new), *self.known.values())]
        return {it.source_hash: sifting.subject_of(it, parsed.texts[it.source_hash].html) for it in entries}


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
    now, report, parsed = timezone.now(), Report(), comparison.parsed
    parts, burst = list(_parts(comparison, is_backlog, now)), frozenset() if is_backlog else comparison.burst
    # The first guess saves a query for the many sites that have no rules of their own.
    topic_filter, stored = TopicFilter(Rules.of(leased)), 0
    while stored < len(parts):
        part = parts[stored]
        verdicts = yield from sifting.verdicts(topic_filter, part.subjects(parsed))
        with recording() as log:
            if not (blog := leases.lock_if_held(leased)):
                return False
            if verdicts and (present_filter := sifting.filter_of(blog)) != topic_filter:
                topic_filter = present_filter
                continue
            if before and not stored:
                before(blog, log)
            writer = PostWriter(blog, log, report, parsed.texts, now, burst, topic_filter, verdicts)
            added = writer.add(part.new, is_backlog=is_backlog, archived=comparison.is_of_archive)
            edited = writer.update(part.known)
            if (stored := stored + 1) == len(parts):
                _note_repeats(comparison.plan, report)
                if parsed.feed.undecoded:
                    report.warn("undecoded", parsed.feed.undecoded)
                if after:
                    after(blog, log, report)
            unsettled = link_copies(blog, added, edited, log)
            entry_ids.make_unique(writer.newly_named)
        articles.settle(unsettled[:SETTLED_AT_ONCE])
        if stored < len(parts):
            yield give_way()
    return True


def _parts(comparison: Comparison, is_backlog: bool, now: datetime) -> Iterator[Part]:
    """The oldest posts go first, and the last in the feed, so that ids break ties as the blog would."""
    parsed, plan = comparison.parsed, comparison.plan
    places = place([item.entry.published_at for item in plan.new], first_import=is_backlog, now=now)
    new = sorted(zip(reversed(plan.new), reversed(places), strict=True), key=lambda pair: pair[1].listed_at)
    may_edit = not (parsed.feed.cut_off or comparison.is_of_archive)
    known = [(item, post_id) for post_id, item in plan.known.items() if may_edit]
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
