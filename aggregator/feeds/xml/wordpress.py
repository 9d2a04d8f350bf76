"""Telling that WordPress wrote a feed. Security plugins remove its `generator`, so other signs count too."""

import re

from aggregator.feeds.xml.splitting import Split

_GENERATOR = re.compile(r"<generator[^<>]{0,200}+>[^<]{0,20}wordpress", re.IGNORECASE)
_ATOM_BASE = "/wp-atom.php"
_RSS_NAMESPACES = ("wellformedweb.org/CommentAPI", "rss/1.0/modules/syndication", "rss/1.0/modules/slash")
_GUID = re.compile(r"[?&;]p=[0-9]++(?:\]\]>)?\s*+</(?:guid|id)>")
_ITEMS_TO_LOOK_AT = 10


def is_wordpress(feed: Split) -> bool:
    """A wrong yes costs one request, for a second page that turns out to be the first again."""
    return (
        bool(_GENERATOR.search(feed.head))
        or _ATOM_BASE in feed.head
        or all(namespace in feed.head for namespace in _RSS_NAMESPACES)
        or any(_GUID.search(item) for item in feed.items[:_ITEMS_TO_LOOK_AT])
    )
