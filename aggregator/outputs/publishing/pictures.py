"""Decides whether a post's picture must be shown above its text."""

from collections.abc import Iterator

from aggregator.feeds.html.tokens import TAG, parse_attributes
from aggregator.feeds.picture_sizes import picture_name
from aggregator.models import Post

_PICTURE_TAGS = ("img", "source", "video")


def picture_above_text(post: Post) -> str:
    """Returns the address of the post's picture, or "" if it has none that loads or its text shows it already."""
    if not post.image_url or post.image_is_dead:
        return ""
    name = picture_name(post.image_url)
    if any(picture_name(url) == name for url in _picture_urls(post.content_html)):
        return ""
    return post.image_url


def _picture_urls(html: str) -> Iterator[str]:
    for tag in TAG.finditer(html):
        if tag["name"] in _PICTURE_TAGS:
            attributes = parse_attributes(tag["rest"])
            words = " ".join(attributes.get(name, "") for name in ("src", "srcset", "poster")).split()
            yield from (word.rstrip(",") for word in words if "//" in word)
