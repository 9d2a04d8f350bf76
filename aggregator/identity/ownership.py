"""Whether a feed that has moved or changed is still the blog that we knew. Pure."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from aggregator.core.addresses import domain_of
from aggregator.core.words import words
from aggregator.feeds.results import Feed
from aggregator.identity.planning import Plan

# The term by which an address narrows a site's feed: /category/TERM/feed, /-/TERM, ?tag=TERM.
NARROWING = re.compile(
    r"(?:/(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|sections?|authors?|-)/|[?&](?:cat|category\w*|tag|label)=)"
    r"([^/&?#]+?)(?:[._-](?:atom|rss2?|xml|json))*(?=[/&?#]|$)",
    re.IGNORECASE,
)


def looks_taken_over(old_title: str, old_links: Iterable[str], feed: Feed, plan: Plan) -> bool:
    """A new name, a new link domain and no known post."""
    if not plan.new or plan.known or plan.present or not _renamed(old_title, feed):
        return False
    before = {domain_of(link) for link in old_links if link}
    return bool(before) and before.isdisjoint(domain_of(item.entry.url) for item in plan.new)


def doubt_about_move(old_url: str, new_url: str, old_title: str, feed: Feed, plan: Plan) -> str:
    """Why a permanent redirect's target may be another feed; empty where it is the same one."""
    recognised, renamed = bool(plan.known or plan.present), _renamed(old_title, feed)
    terms = [" ".join(words(unquote(term))) for term in NARROWING.findall(old_url)]
    widened = any(f" {term} " not in f" {' '.join(words(unquote(new_url)))} " for term in terms)
    if widened and not NARROWING.search(new_url) and (renamed or plan.new or not recognised):
        return "seems to be the whole site's feed, not this category's"
    if renamed and not recognised:
        return "has another name and none of this blog's posts"
    known = sorted(filter(None, (item.traits.date for item in plan.known.values())))
    if renamed and known and any(item.traits.date and known[0] < item.traits.date < known[-1] for item in plan.new):
        return "has another name, and other posts between this blog's"
    return ""


def _renamed(old_title: str, feed: Feed) -> bool:
    return bool(old_title) and words(old_title) != words(feed.title)
