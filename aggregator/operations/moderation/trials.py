"""Tries the feeds that a list of blogs would bring in, for whoever reviews a change to the list. Nothing is stored."""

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

MAX_PLATFORMS_AT_ONCE = 20
MAX_TITLES_SHOWN = 10


@dataclass(frozen=True)
class Trial:
    """Reports what came of reading one listed blog's feed and applying the topic rules to it."""

    listed: ListedBlog
    problem: str = ""
    entry_count: int = 0
    kept_count: int = 0
    first_titles: tuple[tuple[str, str], ...] = ()  # Each title is paired with why it would be left out, or with "".

    def lines(self) -> Iterator[str]:
        if self.problem:
            yield f"{self.listed.feed_url} is broken: {self.problem}"
            return
        yield f"{self.listed.feed_url}: {self.kept_count} of its {self.entry_count} entries would be kept"
        for title, why in self.first_titles:
            yield f"  left out: {title} ({why})" if why else f"  kept: {title}"


def try_feeds(listed: Iterable[ListedBlog]) -> list[Trial]:
    """Returns a trial of each blog's feed, in the order given."""
    site_rules = topic_filtering.site_rules()
    blogs = list(listed)
    trials: dict[ListedBlog, Trial] = {}

    def record_trial(blog: ListedBlog) -> Steps[None]:
        try:
            trials[blog] = yield from _try_feed(blog, TopicFilter(TopicRules.of(blog), site_rules))
        except (outbound.FetchError, finding.NoFeed, TooCostly) as error:
            trials[blog] = Trial(blog, problem=str(error))

    run_by_platform([(blog.feed_url, record_trial(blog)) for blog in blogs], MAX_PLATFORMS_AT_ONCE)
    return [trials[blog] for blog in blogs]


def _try_feed(blog: ListedBlog, topic_filter: TopicFilter) -> Steps[Trial]:
    parsed = yield from _read(blog.feed_url)
    if isinstance(parsed, parsing.Unreadable) and parsed.feed_candidates:  # The address is a page that links to a feed.
        found = yield from finding.try_candidates(parsed.feed_candidates, SandboxUsage())
        parsed = yield from _read(found.url)
    if isinstance(parsed, parsing.Unreadable):
        return Trial(blog, problem=parsed.why)
    entries = parsed.feed.entries
    if parsed.feed.cut_off and not entries:
        return Trial(blog, problem="The feed ends in the middle.")

    subjects = {}
    for entry in entries:
        subjects[entry.source_hash] = topic_filtering.subject_of(entry, parsed.texts[entry.source_hash].html)
    verdicts = yield from topic_filtering.verdicts(topic_filter, subjects)
    first_titles = tuple(
        (entry.title, topic_filter.in_words(verdicts[entry.source_hash])) for entry in entries[:MAX_TITLES_SHOWN]
    )
    kept_count = list(verdicts.values()).count("")
    return Trial(blog, entry_count=len(entries), kept_count=kept_count, first_titles=first_titles)


def _read(url: str) -> Steps[parsing.ParsedFeed | parsing.Unreadable]:
    response = yield from downloading.fetch(url, outbound.MAX_SECONDS)
    return (yield from downloading.parse(response, SandboxUsage(), parsing.FULL_LIMITS))
