"""The pages that a post links to, as keys that are equal however their addresses are spelt."""

import re
from contextlib import suppress
from itertools import islice

from aggregator.core.addresses import comparable_url
from aggregator.core.hashing import hash64
from aggregator.feeds.html.tokens import unescape

MOST_LINKS = 200  # of a post
LINK = re.compile(r'<a (?:[^<>]*? )?href="(https?://[^"]*)"')  # as the sanitiser writes it
PICTURE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)(?:$|\?)", re.IGNORECASE)
FOR_PHONES = re.compile(r"\?m=[01]$")  # Blogger's


def own_key(url: str, blog_url: str) -> int:
    """0 for a post that has no page of its own."""
    keys = _keys(url)[-1:]
    return keys[0] if keys and keys != _keys(blog_url) else 0


def linked_keys(html: str) -> set[int]:
    addresses = dict.fromkeys(link[1] for link in LINK.finditer(html) if not PICTURE.search(link[1]))
    return {key for address in islice(addresses, MOST_LINKS) for key in _keys(unescape(address))}


def keys_of_each(posts: dict[int, tuple[str, str, str]]) -> dict[int, tuple[int, set[int]]]:
    """From a post's address, its blog's and its HTML: its own key, and the others."""
    found = {}
    for post_id, (url, blog_url, html) in posts.items():
        own = own_key(url, blog_url)
        found[post_id] = own, linked_keys(html) - {own}
    return found


def _keys(url: str) -> list[int]:
    """The page's; and that of a numbered place in it, since some blogs keep a day's posts on one page."""
    with suppress(ValueError):
        address, _, place = url.partition("#")
        page = FOR_PHONES.sub("", comparable_url(address))
        return [hash64(page), *([hash64(f"{page}#{place}")] if re.search(r"\d", place) else [])] if address else []
    return []
