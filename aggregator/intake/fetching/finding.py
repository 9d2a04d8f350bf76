"""Finding the feed at an address, or behind the page that is there. Every way of adding a blog comes through here."""

import time
from typing import NamedTuple

from aggregator.core import outbound
from aggregator.core.secrecy import address_in_words
from aggregator.core.steps import Steps
from aggregator.feeds.discovery import Leads, is_about
from aggregator.feeds.results import Feed
from aggregator.intake.fetching import downloading
from aggregator.intake.fetching.headers import status_in_words
from aggregator.intake.fetching.parsing import Limits, Parsed, Unreadable
from aggregator.sandbox.lanes import SandboxUsage

GLANCE = Limits(1, 100_000)
EACH_SECONDS, ALL_SECONDS = 10, 60
MOST_PAGES = 3  # that only send their reader on
REFUSALS = tuple(map(status_in_words, (401, 403, 429)))  # worth telling even of a guess


class FoundFeed(NamedTuple):
    url: str
    final_url: str  # after its redirects
    feed: Feed


class NoFeed(Exception):
    """The message is fit to show to anyone."""


def find_feed(url: str, cost: SandboxUsage) -> Steps[FoundFeed]:
    found = yield from _look_at(url, cost, outbound.MAX_SECONDS)
    if isinstance(found, FoundFeed):
        return found
    if not found.leads:
        raise NoFeed(found.why)
    return (yield from follow_leads(found.leads, cost))


def follow_leads(leads: Leads, cost: SandboxUsage, pages: int = MOST_PAGES, deadline: float = 0) -> Steps[FoundFeed]:
    deadline, reasons = deadline or time.monotonic() + ALL_SECONDS, []
    for url in dict.fromkeys(filter(None, [*leads.named, leads.next_page, *leads.guessed])):
        if time.monotonic() > deadline:
            break
        found = yield from _look_at(url, cost, EACH_SECONDS)
        if isinstance(found, FoundFeed):
            if url in leads.named or not leads.tag or is_about(found.final_url, leads.tag):
                return found
        elif url == leads.next_page and found.leads and pages > 1:
            return (yield from follow_leads(found.leads, cost, pages - 1, deadline))
        elif url not in leads.guessed or url in leads.named or found.why in REFUSALS:
            reasons.append(f"The page's feed seems to be {address_in_words(url)}, which fails. {found.why}")
    if not reasons and leads.site_feed:
        whole = address_in_words(leads.site_feed)
        raise NoFeed(f"This page is for one tag, category or author, with no feed of its own. The site's is {whole}.")
    raise NoFeed(reasons[0] if reasons else "No feed was found at this address or on its page. Give the feed's own.")


def _look_at(url: str, cost: SandboxUsage, max_seconds: float) -> Steps[FoundFeed | Unreadable]:
    try:
        response = yield from downloading.fetch(url, max_seconds)
    except outbound.FetchError as error:
        return Unreadable(str(error))
    parsed = yield from downloading.parse(response, cost, GLANCE)
    return FoundFeed(url, response.url, parsed.feed) if isinstance(parsed, Parsed) else parsed
