"""Cuts one blog's entries into chunks, each small enough for one short transaction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from aggregator.feeds.topic_filters import FilterInput, TopicFilter
from aggregator.intake.fetching.parsing import EntryText
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.poll_log import Report
from aggregator.models import Blog, Poll
from aggregator.rules.identity.placement import Placement, place_new_posts
from aggregator.rules.identity.planning import IncomingEntry
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import topic_filtering

MAX_POSTS = 100
MAX_CHARACTERS = 1_000_000

# A hook is given the locked blog. What it sets on `blog.queue`, `blog.health` and `blog.memory` is saved for it.
BeforeHook = Callable[[Blog, Recorder], None]
AfterHook = Callable[[Blog, Recorder, Report], Poll | None]  # it may return a record for the blog's poll log


class NewEntry(NamedTuple):
    item: IncomingEntry
    placement: Placement


@dataclass(eq=False)
class Chunk:
    leased: Blog  # the blog as it was when its lease was granted
    comparison: Comparison
    is_backlog: bool
    now: datetime
    new: list[NewEntry] = field(default_factory=list)  # oldest first
    known: dict[int, IncomingEntry] = field(default_factory=dict)  # by the id of the post that each entry updates
    characters: int = 0
    is_last: bool = False
    before: BeforeHook | None = None
    after: AfterHook | None = None
    report: Report = field(default_factory=Report)  # of the chunks before this one
    topic_filter: TopicFilter = field(default_factory=TopicFilter)
    verdicts: dict[int, str] = field(default_factory=dict)  # the rule that each entry breaks, by its source hash

    def is_full(self) -> bool:
        return len(self.new) + len(self.known) >= MAX_POSTS or self.characters > MAX_CHARACTERS

    def text_of(self, item: IncomingEntry) -> EntryText:
        return self.comparison.parsed.texts[item.entry.source_hash]

    def subjects(self) -> dict[int, FilterInput]:
        """Returns what the topic filter has to judge, by source hash."""
        items = [new.item for new in self.new] + list(self.known.values())
        return {
            item.entry.source_hash: topic_filtering.subject_of(item.entry, self.text_of(item).html) for item in items
        }


def chunks_of(leased: Blog, comparison: Comparison, is_backlog: bool, now: datetime) -> list[Chunk]:
    """Returns at least one chunk. New entries come before edits."""
    chunks = [Chunk(leased, comparison, is_backlog, now)]

    def chunk_for(item: IncomingEntry) -> Chunk:
        if chunks[-1].is_full():
            chunks.append(Chunk(leased, comparison, is_backlog, now))
        text = chunks[-1].text_of(item)
        chunks[-1].characters += len(text.html) + len(text.words)
        return chunks[-1]

    for new in _oldest_first(comparison, is_backlog, now):
        chunk_for(new.item).new.append(new)
    # A feed that ends in the middle may hold half an entry, so it changes no stored post.
    if not comparison.parsed.feed.cut_off:
        for post_id, item in comparison.plan.known.items():
            if post_id not in comparison.verdict.untouched:
                chunk_for(item).known[post_id] = item
    chunks[-1].is_last = True
    return chunks


def _oldest_first(comparison: Comparison, is_backlog: bool, now: datetime) -> list[NewEntry]:
    """Orders the new entries as they will get their ids. Of two with one date, the later in the feed is the older."""
    items = comparison.plan.new
    placements = place_new_posts([item.entry.published_at for item in items], first_import=is_backlog, now=now)
    entries = list(map(NewEntry, items, placements))
    entries.reverse()
    return sorted(entries, key=lambda new: new.placement.listed_at)
