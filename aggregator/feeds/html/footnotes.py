"""Links within a post. Their targets get new ids, which clash neither with another post's nor with the page's own."""

import re
from urllib.parse import unquote

from aggregator.core.hashing import hash64
from aggregator.core.urls import web_url
from aggregator.feeds.html.tree import Node, attribute

ID = re.compile(r"post-[0-9a-f]{16}-[0-9]{1,6}")


def link_within(body: Node, base: str, post_url: str, seed: str) -> set[str]:
    """Returns the ids that it gave. `seed` is what tells this post from others."""
    if not (links := body.css('a[href*="#"]')):
        return set()
    targets: dict[str, Node] = {}
    for node in body.css("[id],a[name]"):
        for name in filter(None, (attribute(node, "id"), attribute(node, "name"))):
            targets.setdefault(name, node)
    ids: dict[Node, str] = {}
    prefix, own_page = f"post-{hash64(ascii(seed)) % 2**64:016x}", post_url.partition("#")[0].rstrip("/")
    for link in links if targets else ():
        page, _, name = attribute(link, "href").strip().partition("#")
        target = targets.get(name) or targets.get(unquote(name))
        if target and (not page or web_url(page, base).rstrip("/") == own_page):
            target.attrs["id"] = ids.setdefault(target, f"{prefix}-{len(ids) + 1}")
            link.attrs["href"] = "#" + ids[target]
    return set(ids.values())
