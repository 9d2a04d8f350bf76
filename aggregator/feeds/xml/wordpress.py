"""Recognises a feed that WordPress wrote. Security plugins remove its `generator`, so other signs count too."""

import re

from aggregator.feeds.xml.splitting import SplitXml

_GENERATOR = re.compile(r"<generator[^<>]{0,200}+>[^<]{0,20}wordpress", re.IGNORECASE)
_ATOM_BASE = "/wp-atom.php"
_RSS_NAMESPACES = ("wellformedweb.org/CommentAPI", "rss/1.0/modules/syndication", "rss/1.0/modules/slash")
_GUID = re.compile(r"[?&;]p=[0-9]++(?:\]\]>)?\s*+</(?:guid|id)>")  # WordPress's ids end in "?p=123".
_MAX_ITEMS_SEARCHED = 10


def is_wordpress(feed: SplitXml) -> bool:
    """Guesses generously: a wrong yes costs only one request, for a second page that proves to be the first again."""
    return (
        bool(_GENERATOR.search(feed.head))
        or _ATOM_BASE in feed.head
        or all(namespace in feed.head for namespace in _RSS_NAMESPACES)
        or any("p=" in item and _GUID.search(item) for item in feed.items[:_MAX_ITEMS_SEARCHED])
    )
