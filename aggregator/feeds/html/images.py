"""Finds the real address of each image, and tells pictures from tracking pixels, emoji, avatars and buttons."""

import re
from collections.abc import Iterable, Mapping

from aggregator.core.urls import web_url
from aggregator.feeds.html.tree import Node, all_attributes, ancestors, attribute, remove

Image = Mapping[str, str]  # An image is described by the attributes of its `img` element.

_MAX_TRACKER_PIXELS = 2
_MIN_LONG_SIDE_PIXELS = 100
_MIN_SHORT_SIDE_PIXELS = 50
_LARGE_PICTURE_PIXELS = 400
_MAX_SRCSET_CANDIDATES = 20
_MAX_SIZE_LENGTH = 20
_SHARE_URL_SAMPLE_LENGTH = 300

_LAZY_SOURCE_ATTRIBUTES = ("data-lazy-src", "data-src", "data-original", "data-lazy", "data-orig-src", "data-actualsrc")
_SOURCE_ATTRIBUTES = (*_LAZY_SOURCE_ATTRIBUTES, "src")
_SRCSET_ATTRIBUTES = ("data-lazy-srcset", "data-srcset", "srcset")
# Captures an address and its descriptor, if any, from "a.jpg 2x, b.jpg". The address itself may hold commas.
_SRCSET_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|\s*+([^,]*+))")
_SRCSET_DESCRIPTOR = re.compile(r"[0-9]{1,5}(?:\.[0-9]{1,3})?[wx]")  # Examples are "640w" and "1.5x".
_SIZE_ATTRIBUTE = re.compile(r"\s*([0-9]{1,5})(?:\.[0-9]+)?(?:px)?\s*")  # Examples are "640" and "640.5px".
_SIZE_IN_STYLE = re.compile(r"(?<![\w-])(?:width|height)\s*+:\s*+([0-9]{1,5})px")  # "max-width" does not count.

_TRACKER_URL = re.compile(
    r"""
    //(?:pixel|stats?|counters?|track(?:ing|er)?|analytics|feedads|ads)\.[^/.]+\.  # a telling subdomain
    | /~[rf]f?/.*/~4/  # FeedBurner
    | /_/stat\b  # Medium
    | /tracker/  # Blogger
    | (?:statcounter|doubleclick|google-analytics|feedblitz|histats|sitemeter|amazon-adsystem|vgwort)\.\w+/
    | /(?:pixel|spacer|blank|clear|transparent|1x1|beacon|counter|track|open|b)\.(?:gif|php|cgi|pl)\b
    | /(?:pixel|spacer|1x1)\.png
    | /(?:matomo|piwik)\.php
    """,
    re.VERBOSE,
)
_DECORATION_URL = re.compile(
    r"""
    /(?:emojis?|twemoji|smilies|smileys?|emoticons?|avatars?|badges?|buttons?|icons?)[/@]  # a telling folder
    | gravatar\.com/ | //avatars?\d*\.
    | /favicon(?:[-_]?\d[\w-]*)?\.\w+(?:\?|$)
    | /emoji\.php
    | /~ff?/ | feeds\.wordpress\.com/1\.0/  # the buttons that FeedBurner and WordPress add to items
    | shields\.io/
    | /latex\.php
    | /wp-(?:content/plugins|includes)/
    | creativecommons\.org/l/ | licensebuttons\.net/
    | addtoany\.com/
    | paypal(?:objects)?\.com/ | buymeacoffee\.com/ | ko-fi\.com/
    | /badge\.svg
    """,
    re.VERBOSE,
)
_DECORATION_CLASS = re.compile(r"emoji|smiley|emoticon|avatar|latex")
# The next two signs are weaker, and a large size outweighs them: the picture may be of a film called Avatar.
# The first matches a telling word, a forum's smiley ("icon_wink.gif") or an emoji's code point ("/1f600.png").
_DECORATION_WORD_IN_URL = re.compile(r"(?<![a-z])(?:avatar|emoji|smiley|icon_[a-z]++\.gif)|/1f[0-9a-f]{3}\.(?:png|svg)")
# The second matches an alt text such as "Avatar of Ann", ":-)" or ":smile:", or one that is an emoji.
_DECORATION_ALT = re.compile(
    r"avatar\b.*|[:;]-?[()dpo]|:\w++:|[\u2600-\u27bf\U0001f000-\U0001faff][\W]{0,8}", re.IGNORECASE
)
_NETWORKS = "facebook|fb|twitter|linkedin|pinterest|reddit|instagram|whatsapp|telegram|mastodon|rss|e?mail|share|digg"
_BUTTON_WORDS = r"icon|button|btn|badge|logo|share|large|small|white|black|round|square|\d{1,3}(?:x\d{1,3}|px)?"
# Matches a file name that is a social network's name among such words, as in "/icon-twitter-32.png".
_BUTTON_FILE = re.compile(rf"/(?:(?:{_BUTTON_WORDS})[-_])*(?:{_NETWORKS})(?:[-_](?:{_BUTTON_WORDS}))*\.\w+(?:\?|$)")
# Matches a link that shares a page, such as "/sharer.php?u=…", "/intent/tweet?…" or "mailto:?body=…".
_SHARE_URL = re.compile(
    r"(?:/(?:sharer?|share_?article|intent|submit|bookmark|plugins/like|pin/create)\b[^?]*\?|^mailto:\?)", re.IGNORECASE
)


def source_url(image: Image, base: str) -> str:
    """Returns the address that a lazy loader would load, or else `src`, or else the largest in `srcset`, or ""."""
    for name in _SOURCE_ATTRIBUTES:
        if name in image:
            url = web_url(image[name], base)
            if url:
                return url
    candidates = _srcset_candidates(image, base)
    if not candidates:
        return ""
    url, _ = max(candidates, key=_candidate_size)
    return url


def clean_srcset(image: Image, base: str) -> str:
    """Returns an image's `srcset` with every address made absolute, and every invalid candidate dropped."""
    return ", ".join(f"{url} {descriptor}".strip() for url, descriptor in _srcset_candidates(image, base))


def _srcset_candidates(image: Image, base: str) -> list[tuple[str, str]]:
    srcset = next((image[name] for name in _SRCSET_ATTRIBUTES if image.get(name)), "")
    candidates = []
    for written_url, written_descriptor in _SRCSET_CANDIDATE.findall(srcset)[:_MAX_SRCSET_CANDIDATES]:
        url = web_url(written_url.rstrip(","), base)
        descriptor = written_descriptor.strip()
        if url and (not descriptor or _SRCSET_DESCRIPTOR.fullmatch(descriptor)):
            candidates.append((url, descriptor))
    return candidates


def _candidate_size(candidate: tuple[str, str]) -> float:
    _, descriptor = candidate
    return float(descriptor[:-1]) if descriptor else 1


def stated_sizes(image: Image) -> list[int]:
    """Returns whichever of an image's width and height its attributes, or else its style, state in pixels."""
    sizes = []
    for side in ("width", "height"):
        if size := _SIZE_ATTRIBUTE.fullmatch(image.get(side, "")[:_MAX_SIZE_LENGTH]):
            sizes.append(int(size[1]))
    if sizes:
        return sizes
    return [int(pixels) for pixels in _SIZE_IN_STYLE.findall(image.get("style", ""))]


def is_lazy(image: Image) -> bool:
    return any(name in image for name in _LAZY_SOURCE_ATTRIBUTES)


def is_tracker(image: Image, url: str) -> bool:
    if _TRACKER_URL.search(url.lower()):
        return True
    is_tiny = any(size <= _MAX_TRACKER_PIXELS for size in stated_sizes(image))
    # A lazy loader's placeholder is often 1 by 1, though the picture behind it is not.
    return is_tiny and not is_lazy(image)


def is_share_url(url: str) -> bool:
    return bool(_SHARE_URL.search(url[:_SHARE_URL_SAMPLE_LENGTH]))


def is_picture(image: Image, url: str) -> bool:
    """Returns whether an image is a real picture, and not a tracking pixel, an emoji, an avatar or a button."""
    return bool(url) and not is_tracker(image, url) and not _is_decoration(image, url)


def first_picture_url(images: Iterable[Image], base: str) -> str:
    for image in images:
        url = source_url(image, base)
        if is_picture(image, url):
            return url
    return ""


def tidy_images(body: Node, base: str) -> list[Image]:
    """Gives lazily loaded images their real addresses, and removes tracking pixels.

    Returns the images and video posters that could illustrate the post. That leaves out the small images in a row of
    adjacent links, if any link of the row is a sharing button.
    """
    found: list[tuple[Image, Node | None]] = []  # Each image is paired with its row, if it is in a link.
    row_of_link: dict[Node, Node] = {}  # A row is identified by its first link.
    button_rows: set[Node] = set()
    for node in body.css("img,source,video[poster]"):
        image = all_attributes(node)
        if node.tag == "video":
            found.append(({"src": image["poster"]}, None))
            continue
        url = source_url(image, base)
        if not url or is_tracker(image, url):
            remove(node)
            continue
        if node.tag == "img" or "src" in image:
            node.attrs["src"] = url
        if any(name in image for name in _SRCSET_ATTRIBUTES):
            node.attrs["srcset"] = clean_srcset(image, base)

        row = None
        if link := _enclosing_link(node):
            previous = _previous_sibling(link)
            row = row_of_link.get(previous, link) if previous else link
            row_of_link[link] = row
            if is_share_url(attribute(link, "href")) or _is_button(image, url):
                button_rows.add(row)
        if node.tag == "img":
            found.append((image, row))
    return [image for image, row in found if row not in button_rows or _is_large(image)]


def _enclosing_link(node: Node) -> Node | None:
    return next((parent for parent in ancestors(node, 2) if parent.tag == "a"), None)


def _previous_sibling(node: Node) -> Node | None:
    """Returns the node before this one, passing over white space."""
    previous = node.prev
    if previous and previous.is_empty_text_node:
        return previous.prev
    return previous


def _is_button(image: Image, url: str) -> bool:
    return bool(_BUTTON_FILE.search(url.lower())) and not _is_large(image)


def _is_large(image: Image) -> bool:
    return max(stated_sizes(image), default=0) > _LARGE_PICTURE_PIXELS


def _is_decoration(image: Image, url: str) -> bool:
    sides = [size for size in stated_sizes(image) if size > _MAX_TRACKER_PIXELS]
    if sides and (max(sides) < _MIN_LONG_SIDE_PIXELS or min(sides) < _MIN_SHORT_SIDE_PIXELS):
        return True
    if _DECORATION_URL.search(url.lower()) or _DECORATION_CLASS.search(image.get("class", "").lower()):
        return True
    if _is_button(image, url):
        return True
    has_weak_sign = _DECORATION_WORD_IN_URL.search(url.lower()) or _DECORATION_ALT.fullmatch(image.get("alt", ""))
    return bool(has_weak_sign) and not _is_large(image)
