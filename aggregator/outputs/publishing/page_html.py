"""Fits a post's sanitised HTML to our own pages, as `clients/web/content.js` does for the site's scripts."""

import re
from html import escape

from aggregator.feeds.html.sanitising import LINK_REL
from aggregator.feeds.html.tokens import TAG, parse_attributes


def html_for_a_page(html: str) -> str:
    """Returns HTML whose links send a Referer, and whose pictures send none, since some hosts refuse ours."""
    return TAG.sub(_tag_for_a_page, html)


def _tag_for_a_page(tag: re.Match[str]) -> str:
    if tag["slash"]:
        return tag[0]
    if tag["name"] == "a":
        return tag[0].replace(f'rel="{LINK_REL}"', 'rel="nofollow noopener"')
    if tag["name"] == "img":
        policy = "" if "referrerpolicy" in parse_attributes(tag["rest"]) else ' referrerpolicy="no-referrer"'
        return f'<img loading="lazy"{policy}{tag["rest"]}>'
    if tag["name"] == "video" and (poster := parse_attributes(tag["rest"]).get("poster")):
        # A video takes no `referrerpolicy`, but uses a poster that was preloaded with one.
        return f'<link rel="preload" as="image" href="{escape(poster)}" referrerpolicy="no-referrer">{tag[0]}'
    return tag[0]
