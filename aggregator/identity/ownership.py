"""Whether a feed that has moved or changed is still the blog that we knew, and whose an article is. Pure."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from aggregator.core.addresses import comparable_url, domain_of
from aggregator.core.urls import web_url
from aggregator.core.words import words
from aggregator.feeds.results import Feed
from aggregator.identity.planning import Plan

# The term by which an address narrows a site's feed: /category/TERM/feed, /-/TERM, ?tag=TERM.
NARROWING = re.compile(
    r"(?:/(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|sections?|authors?|-)/|[?&](?:cat|category\w*|tag|label)=)"
    r"([^/&?#]+?)(?:[._-](?:atom|rss2?|xml|json))*(?=[/&?#]|$)",
    re.IGNORECASE,
)


TAG_URI = re.compile(r"tag:(?:[^@,]*@)?([\w.-]+),")


class Claim(NamedTuple):
    """How surely an address is on a blog's site. Any feed can name any site, so proof counts first."""

    is_proved: bool  # the feed is served from that domain, or a person said that the site is the blog's
    is_under_site: bool  # as /@ann/rain is under /@ann, on a host that many share
    is_on_host: bool


def looks_taken_over(old_title: str, feed: Feed, plan: Plan) -> bool:
    """A new name, and none of the posts that we knew. An old guid with other words under it is no such post."""
    has_entries = bool(plan.new or plan.known)
    return has_entries and _renamed(old_title, feed) and not plan.present and plan.known.keys() <= plan.rewritten


def addresses_of(guid: str, link: str) -> set[str]:
    """Where a post says that its article is."""
    named = TAG_URI.match(guid)
    return {comparable_url(url) for url in (link, web_url(f"https://{named[1]}/" if named else guid)) if url}


def claim_on(address: str, site_url: str, feed_url: str, *, is_vouched_for: bool) -> Claim:
    """`address` is one of `addresses_of`."""
    site = comparable_url(site_url).rstrip("/") if site_url else ""
    host, feed_host = address.partition("/")[0], comparable_url(feed_url).partition("/")[0]
    is_on_host = host == site.partition("/")[0]
    serves_feed = (
        domain_of(f"//{host}") == domain_of(feed_url) and host.partition(":")[2] == feed_host.partition(":")[2]
    )
    return Claim(
        serves_feed or (is_on_host and is_vouched_for), is_on_host and f"{address}/".startswith(f"{site}/"), is_on_host
    )


def doubt_about_move(old_url: str, new_url: str, old_title: str, feed: Feed, plan: Plan) -> str:
    """Why a permanent redirect's target may be another feed; empty where it is the same one."""
    recognised, renamed = bool(plan.known or plan.present), _renamed(old_title, feed)
    if is_widened(old_url, new_url) and (renamed or plan.new or not recognised):
        return "seems to be the whole site's feed, not this category's"
    if renamed and not recognised:
        return "has another name and none of this blog's posts"
    known = sorted(filter(None, (item.traits.date for item in plan.known.values())))
    if renamed and known and any(item.traits.date and known[0] < item.traits.date < known[-1] for item in plan.new):
        return "has another name, and other posts between this blog's"
    return ""


def is_widened(old_url: str, new_url: str) -> bool:
    """From the feed of one category, tag or author to that of a whole site."""
    terms = [" ".join(words(unquote(term))) for term in NARROWING.findall(old_url)]
    lacks_a_term = any(f" {term} " not in f" {' '.join(words(unquote(new_url)))} " for term in terms)
    return lacks_a_term and not NARROWING.search(new_url)


def _renamed(old_title: str, feed: Feed) -> bool:
    return bool(old_title) and words(old_title) != words(feed.title)
