"""Finds the feed at an address, or the feed of the web page that is there. Every way of adding a blog uses this."""

import time
from typing import NamedTuple

from aggregator.core import outbound
from aggregator.core.secrecy import address_in_words
from aggregator.core.steps import Steps
from aggregator.feeds.discovery import FeedCandidates, mentions_tag
from aggregator.feeds.results import Feed
from aggregator.intake.fetching import downloading
from aggregator.intake.fetching.headers import status_in_words
from aggregator.intake.fetching.parsing import Limits, ParsedFeed, Unreadable
from aggregator.sandbox.lanes import SandboxUsage

# This is enough to confirm that something is a feed, and to read its title.
PROBE_LIMITS = Limits(entries=1, bytes=100_000)
MAX_SECONDS_PER_CANDIDATE = 10
MAX_SECONDS_IN_ALL = 60
MAX_PAGES = 3  # Some pages only redirect to another page. At most this many are read in a row.
# A guessed address is expected to fail, but these failures are worth reporting: the server is refusing us.
REFUSALS = tuple(status_in_words(status) for status in (401, 403, 429))


class FoundFeed(NamedTuple):
    url: str
    final_url: str  # This is where the address's redirects ended.
    feed: Feed


class NoFeed(Exception):
    """No feed could be found. The message is fit to show to anyone."""


def find_feed(
    url: str,
    usage: SandboxUsage,
    seconds_for_url: float = outbound.MAX_SECONDS,
    seconds_for_candidates: float = MAX_SECONDS_IN_ALL,
) -> Steps[FoundFeed]:
    """Returns the feed at an address, or else the feed of the page that is there. Raises NoFeed."""
    found = yield from _try_url(url, usage, seconds_for_url)
    if isinstance(found, FoundFeed):
        return found
    if not found.feed_candidates:
        raise NoFeed(found.why)
    deadline = time.monotonic() + seconds_for_candidates
    return (yield from try_candidates(found.feed_candidates, usage, deadline=deadline))


def try_candidates(
    candidates: FeedCandidates, usage: SandboxUsage, pages_left: int = MAX_PAGES, deadline: float = 0
) -> Steps[FoundFeed]:
    """Tries the addresses at which a page's feed may be, and returns the first feed that fits. Raises NoFeed."""
    deadline = deadline or time.monotonic() + MAX_SECONDS_IN_ALL
    urls = [url for url in (*candidates.named, candidates.next_page, *candidates.guessed) if url]
    failures = []
    for url in dict.fromkeys(urls):
        if time.monotonic() > deadline:
            break
        found = yield from _try_url(url, usage, MAX_SECONDS_PER_CANDIDATE)
        is_named = url in candidates.named
        is_only_guessed = url in candidates.guessed and not is_named
        if isinstance(found, FoundFeed):
            # A guess at one tag's feed may be redirected to the whole site's.
            if is_named or not candidates.tag or mentions_tag(found.final_url, candidates.tag):
                return found
        elif url == candidates.next_page and found.feed_candidates and pages_left > 1:
            return (yield from try_candidates(found.feed_candidates, usage, pages_left - 1, deadline))
        elif not is_only_guessed or found.why in REFUSALS:
            failures.append(f"The page's feed seems to be {address_in_words(url)}, which fails. {found.why}")

    if failures:
        raise NoFeed(failures[0])
    if candidates.site_feed:
        site_feed = address_in_words(candidates.site_feed)
        raise NoFeed(
            f"This page is for one tag, category or author, with no feed of its own. The site's is {site_feed}."
        )
    raise NoFeed("No feed was found at this address or on its page. Give the feed's own.")


def _try_url(url: str, usage: SandboxUsage, max_seconds: float) -> Steps[FoundFeed | Unreadable]:
    try:
        response = yield from downloading.fetch(url, max_seconds)
    except outbound.FetchError as error:
        return Unreadable(str(error))
    parsed = yield from downloading.parse(response, usage, PROBE_LIMITS)
    if isinstance(parsed, ParsedFeed):
        return FoundFeed(url, response.url, parsed.feed)
    return parsed
