"""Works out from an address whose feed or page it is.

On a host that many people share, a blog is its host and its path: `/feed/@ann` and `/@ann/rain` both name Ann.
"""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from aggregator.core.addresses import domain_of, host_of, on_same_host
from aggregator.core.words import words

# Captures the term by which an address narrows a site's feed.
_NARROWING_TERM = re.compile(
    r"""
    (?: /(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|sections?|authors?|-)/  # as in /category/TERM or /-/TERM
      | [?&](?:cat|category\w*|tag|label|author)=  # as in ?tag=TERM
    )
    ([^/&?#]+?)
    (?:[._-](?:atom|rss2?|xml|json))*  # an ending, as in TERM.atom.xml
    (?=[/&?#]|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FEED_EXTENSION = re.compile(r"\.(?:atom|rss2?|rdf|xml|json|php)\Z")
# These segments (the empty one too) and parameters only say that this is a feed, or what format it has.
_GENERIC_SEGMENT = re.compile(r"(?:feeds?|rss|atom|index)(?:[_-]?\d+)?|posts|default|")
_GENERIC_PARAMETERS = {"feed", "format", "alt", "type", "max-results", "redirect"}


def owner_names(url: str) -> list[str]:
    """Returns the parts of an address that may name a person: its subdomains, widest first, then its path segments."""
    subdomains = host_of(url).removesuffix(domain_of(url)).split(".")
    segments: list[str] = []
    for segment in unquote(urlsplit(url).path).lower().split("/"):
        if segment == "..":
            segments = segments[:-1]
        elif segment != ".":
            segments.append(_FEED_EXTENSION.sub("", segment))
    parts = [*reversed(subdomains), *segments]
    return [part.lstrip("@~") for part in parts if not _GENERIC_SEGMENT.fullmatch(part)]


def stays_with_blog(old_url: str, new_url: str) -> bool:
    """Returns whether a feed's new address is on the same host, and still names whatever the old one named."""
    if not on_same_host(old_url, new_url):
        return False
    old_names = owner_names(old_url)
    if owner_names(new_url)[: len(old_names)] != old_names:
        return False
    old_query = parse_qs(urlsplit(old_url).query)
    new_query = parse_qs(urlsplit(new_url).query)
    return all(new_query.get(name) == old_query[name] for name in old_query.keys() - _GENERIC_PARAMETERS)


def is_widened(old_url: str, new_url: str) -> bool:
    """Returns whether a move leads from the feed of one category, tag or author to that of a whole site."""
    if _NARROWING_TERM.search(new_url):
        return False
    return any(_spaced_words(term) not in _spaced_words(new_url) for term in _NARROWING_TERM.findall(old_url))


def _spaced_words(text: str) -> str:
    """Returns a text's words with a space on each side of each, so that `in` matches only whole words."""
    return f" {' '.join(words(unquote(text)))} "
