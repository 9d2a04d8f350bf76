"""Trying the feeds that a list would bring in, for whoever reviews a change to it. Nothing is stored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aggregator.core import outbound
from aggregator.core.steps import Steps
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.fetching import downloading, finding, parsing
from aggregator.intake.fetching.platforms import run_by_platform
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.sandbox.lanes import SandboxUsage, TooCostly
from aggregator.store.posts import topic_filtering

PLATFORMS_AT_ONCE = 20
SHOWN = 10


@dataclass(frozen=True)
class Trial:
    listed: ListedBlog
    problem: str = ""
    entries: int = 0
    kept: int = 0
    first: tuple[tuple[str, str], ...] = ()  # titles, each with why it would be left out

    def lines(self) -> Iterator[str]:
        if self.problem:
            yield f"{self.listed.feed_url} is broken: {self.problem}"
            return
        yield f"{self.listed.feed_url}: {self.kept} of its {self.entries} entries would be kept"
        yield from (f"  left out: {title} ({why})" if why else f"  kept: {title}" for title, why in self.first)


def try_feeds(listed: Iterable[ListedBlog]) -> list[Trial]:
    site, wanted, trials = topic_filtering.site_rules(), list(listed), dict[ListedBlog, Trial]()

    def note(each: ListedBlog) -> Steps[None]:
        try:
            trials[each] = yield from _try(each, TopicFilter(TopicRules.of(each), site))
        except (outbound.FetchError, finding.NoFeed, TooCostly) as error:
            trials[each] = Trial(each, str(error))

    run_by_platform([(each.feed_url, note(each)) for each in wanted], PLATFORMS_AT_ONCE)
    return [trials[each] for each in wanted]


def _try(listed: ListedBlog, topic_filter: TopicFilter) -> Steps[Trial]:
    cost, parsed = SandboxUsage(), (yield from _read(listed.feed_url))
    if isinstance(parsed, parsing.Unreadable) and parsed.leads:
        parsed = yield from _read((yield from finding.follow_leads(parsed.leads, cost)).url)
    if isinstance(parsed, parsing.Unreadable):
        return Trial(listed, parsed.why)
    if parsed.feed.cut_off and not parsed.feed.entries:
        return Trial(listed, "The feed ends in the middle.")
    entries = parsed.feed.entries
    subjects = {it.source_hash: topic_filtering.subject_of(it, parsed.texts[it.source_hash].html) for it in entries}
    verdicts = yield from topic_filtering.verdicts(topic_filter, subjects)
    first = tuple((it.title, topic_filter.in_words(verdicts[it.source_hash])) for it in entries[:SHOWN])
    return Trial(listed, "", len(entries), list(verdicts.values()).count(""), first)


def _read(url: str) -> Steps[parsing.Parsed | parsing.Unreadable]:
    response = yield from downloading.fetch(url, outbound.MAX_SECONDS)
    return (yield from downloading.parse(response, SandboxUsage(), parsing.WHOLE))
