"""What an address says about whose feed or page it is.

On a host that many share, a blog is its host and its path: `/feed/@ann` and `/@ann/rain` both name Ann.
"""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from aggregator.core.addresses import domain_of, host_of, on_same_host
from aggregator.core.words import words

# The term by which an address narrows a site's feed: /category/TERM/feed, /-/TERM, ?tag=TERM.
NARROWING = re.compile(
    r"(?:/(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|sections?|authors?|-)/|[?&](?:cat|category\w*|tag|label)=)"
    r"([^/&?#]+?)(?:[._-](?:atom|rss2?|xml|json))*(?=[/&?#]|$)",
    re.IGNORECASE,
)
FILE_ENDING = re.compile(r"\.(?:atom|rss2?|rdf|xml|json|php)\Z")
# Segments and parameters that only say that this is a feed, or what form it has.
ANY_FEEDS_SEGMENT = re.compile(r"(?:feeds?|rss|atom|index)(?:[_-]?\d+)?|posts|default|")
ANY_FEEDS_PARAMETERS = {"feed", "format", "alt", "type", "max-results", "redirect"}


def names_in(url: str) -> list[str]:
    """The parts of an address that may name a person, from the widest: its subdomains, then its path's segments."""
    subdomains = host_of(url).removesuffix(domain_of(url)).split(".")
    segments: list[str] = []
    for segment in unquote(urlsplit(url).path).lower().split("/"):
        if segment == "..":
            segments = segments[:-1]
        elif segment != ".":
            segments.append(FILE_ENDING.sub("", segment))
    return [part.lstrip("@~") for part in (*reversed(subdomains), *segments) if not ANY_FEEDS_SEGMENT.fullmatch(part)]


def stays_with_blog(old_url: str, new_url: str) -> bool:
    """Whether a feed's new address is on the same host, and still names whatever the old one named."""
    if not on_same_host(old_url, new_url):
        return False
    old_names = names_in(old_url)
    if names_in(new_url)[: len(old_names)] != old_names:
        return False
    old_query, new_query = parse_qs(urlsplit(old_url).query), parse_qs(urlsplit(new_url).query)
    return all(new_query.get(name) == old_query[name] for name in old_query.keys() - ANY_FEEDS_PARAMETERS)


def is_widened(old_url: str, new_url: str) -> bool:
    """Whether a move leads from the feed of one category, tag or author to that of a whole site."""
    terms = [" ".join(words(unquote(term))) for term in NARROWING.findall(old_url)]
    lacks_a_term = any(f" {term} " not in f" {' '.join(words(unquote(new_url)))} " for term in terms)
    return lacks_a_term and not NARROWING.search(new_url)
