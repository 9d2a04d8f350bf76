"""What one transaction stores for one blog."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from aggregator.feeds.topic_filters import Subject, TopicFilter
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.quota import Quota
from aggregator.intake.ingest.writing import PostWriter
from aggregator.models import Blog
from aggregator.rules.identity.placement import Placement, place
from aggregator.rules.identity.planning import Incoming
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import topic_filtering
from aggregator.store.posts.categories import CategoryRules

MOST_POSTS, MOST_CHARACTERS = 100, 1_000_000  # so that nobody waits long for a transaction

Before = Callable[[Blog, Recorder], None]
After = Callable[[Blog, Recorder, Report], None]


@dataclass(eq=False)
class Part:
    comparison: Comparison
    is_backlog: bool
    now: datetime
    new: list[tuple[Incoming, Placement]] = field(default_factory=list)
    known: dict[int, Incoming] = field(default_factory=dict)
    characters: int = 0
    before: Before | None = None
    after: After | None = None
    is_last: bool = False
    topic_filter: TopicFilter = field(default_factory=TopicFilter)
    verdicts: dict[int, str] = field(default_factory=dict)  # that filter's, by source hash

    def subjects(self) -> dict[int, Subject]:
        entries = [it.entry for it, _ in self.new] + [it.entry for it in self.known.values()]
        texts = self.comparison.parsed.texts
        return {it.source_hash: topic_filtering.subject_of(it, texts[it.source_hash].html) for it in entries}

    def write(
        self, blog: Blog, log: Recorder, report: Report, rules: CategoryRules, *, is_in_group: bool
    ) -> PostWriter:
        """For the locked blog. Its copies and its entry ids are left to the caller."""
        if self.before:
            self.before(blog, log)
        comparison, feed_number = self.comparison, self.comparison.verdict.feed_number
        # A person chose an archive, and a blog's first import has a limit of its own.
        is_first_import = self.is_backlog and blog.status != Blog.Status.PENDING and not feed_number
        quota = None if comparison.is_of_archive or is_first_import else Quota(blog, self.now)
        writer = PostWriter(
            blog,
            log,
            report,
            texts=comparison.parsed.texts,
            now=self.now,
            burst=frozenset() if self.is_backlog else comparison.burst,
            topic_filter=self.topic_filter,
            verdicts=self.verdicts,
            rules=rules,
            feed_number=feed_number,
            quota=quota,
            is_in_group=is_in_group,
        )
        writer.add(self.new, is_backlog=self.is_backlog, archived=comparison.is_of_archive)
        writer.update(self.known)
        if quota:
            quota.save()
        if self.is_last:
            self._note_what_is_of_the_whole(report)
        if self.after:
            self.after(blog, log, report)
        return writer

    def _note_what_is_of_the_whole(self, report: Report) -> None:
        plan = self.comparison.plan
        twins = {item.entry.title: post_id for post_id, item in (report.added | plan.known).items()}
        for entry in plan.repeats:
            report.note("skipped", "It stands twice in the feed.", twins.get(entry.title))
        if undecoded := self.comparison.parsed.feed.undecoded:
            report.warn("undecoded", undecoded)


def parts_of(comparison: Comparison, is_backlog: bool, now: datetime) -> Iterator[Part]:
    """The oldest posts go first, and the last in the feed, so that ids break ties as the blog would."""
    parsed, plan = comparison.parsed, comparison.plan
    places = place([item.entry.published_at for item in plan.new], first_import=is_backlog, now=now)
    new = sorted(zip(reversed(plan.new), reversed(places), strict=True), key=lambda pair: pair[1].listed_at)
    untouched = plan.known.keys() if parsed.feed.cut_off else comparison.verdict.untouched
    known = [(item, post_id) for post_id, item in plan.known.items() if post_id not in untouched]
    everything: list[tuple[Incoming, Placement | int]] = [*new, *known]
    part = Part(comparison, is_backlog, now)
    for item, where in everything:
        if len(part.new) + len(part.known) >= MOST_POSTS or part.characters > MOST_CHARACTERS:
            yield part
            part = Part(comparison, is_backlog, now)
        text = parsed.texts[item.entry.source_hash]
        part.characters += len(text.html) + len(text.words)
        if isinstance(where, Placement):
            part.new.insert(0, (item, where))
        else:
            part.known[where] = item
    part.is_last = True
    yield part
