"""Keeps a post's links to its own parts working, without their ids clashing with another post's or the page's."""

import re
from urllib.parse import unquote

from aggregator.core.hashing import hash64
from aggregator.core.urls import web_url
from aggregator.feeds.html.tree import Node, attribute

TARGET_ID = re.compile(r"post-[0-9a-f]{16}-[0-9]{1,6}")


def rename_link_targets(body: Node, base: str, post_url: str, seed: str) -> set[str]:
    """Gives a new id to each element that the post itself links to, updates the links, and returns the new ids.

    The ids are derived from `seed`, which must differ from post to post.
    """
    links = body.css('a[href*="#"]')
    if not links:
        return set()
    targets = _targets_by_name(body)
    if not targets:
        return set()

    unsigned_hash = hash64(ascii(seed)) % 2**64
    post_page = post_url.partition("#")[0].rstrip("/")
    new_ids: dict[Node, str] = {}
    for link in links:
        page, _, name = attribute(link, "href").strip().partition("#")
        target = targets.get(name) or targets.get(unquote(name))
        if not target or (page and web_url(page, base).rstrip("/") != post_page):
            continue
        if target not in new_ids:
            new_ids[target] = f"post-{unsigned_hash:016x}-{len(new_ids) + 1}"
        target.attrs["id"] = new_ids[target]
        link.attrs["href"] = "#" + new_ids[target]
    return set(new_ids.values())


def _targets_by_name(body: Node) -> dict[str, Node]:
    targets: dict[str, Node] = {}
    for node in body.css("[id],a[name]"):
        for name in (attribute(node, "id"), attribute(node, "name")):
            if name:
                targets.setdefault(name, node)
    return targets
