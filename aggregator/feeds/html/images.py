"""Tidies a post's images, and tells pictures from tracking pixels, emoji, formulas, avatars and buttons."""

import re
from collections.abc import Iterable

from aggregator.core.urls import web_url
from aggregator.feeds.html import link_cards
from aggregator.feeds.html.formulas.marked import PICTURE_MARK, is_formula_picture
from aggregator.feeds.html.lazy_images import Image, has_placeholder, is_lazy, source_url, srcset_name
from aggregator.feeds.html.tree import Node, all_attributes, ancestors, attribute, previous_sibling, remove

# Some hosts refuse to send a picture to a page of another site, but do send it to a request that names no page.
REFERRER_POLICY = "no-referrer"

_MAX_TRACKER_PIXELS = 2
_MIN_LONG_SIDE_PIXELS = 100
_MIN_SHORT_SIDE_PIXELS = 50
_LARGE_PICTURE_PIXELS = 400
_MAX_SIZE_LENGTH = 20
_SHARE_URL_SAMPLE_LENGTH = 300

_SIZE_ATTRIBUTE = re.compile(r"\s*([0-9]{1,5})(?:\.[0-9]+)?(?:px)?\s*")  # Examples are "640" and "640.5px".
_SIZE_IN_STYLE = re.compile(r"(?<![\w-])(?:width|height)\s*+:\s*+([0-9]{1,5})px")  # "max-width" does not count.
_BACKGROUND_URL = re.compile(r"""url\(["']?([^"'()]++)""")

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
    | gravatar\.com/ | //avatars?\d*\. | googleusercontent\.com/(?:a-?/|[^/]+/a{10}i/)
    | /favicon(?:[-_]?\d[\w-]*)?\.\w+(?:\?|$)
    | /emoji\.php
    | /~ff?/ | feeds\.wordpress\.com/1\.0/  # the buttons that FeedBurner and WordPress add to items
    | shields\.io/
    | /(?:apple-touch-icon|android-chrome-|mstile-)[^/]*$ | /s2/favicons | favicon\.(?:hatena|yandex)\.
    | /wp-(?:content/plugins|includes)/
    | creativecommons\.org/l/ | licensebuttons\.net/
    | addtoany\.com/
    | paypal(?:objects)?\.com/ | buymeacoffee\.com/ | ko-fi\.com/
    | /badge\.svg
    """,
    re.VERBOSE,
)
_DECORATION_CLASS = re.compile(r"emoji|smiley|emoticon|avatar|latex|favicon|(?:site|bookmark)-icon")
# The next two signs are weaker, and a large size outweighs them: the picture may be of a film called Avatar.
# The first matches a telling word, a forum's smiley ("icon_wink.gif") or an emoji's code point ("/1f600.png").
_DECORATION_WORD_IN_URL = re.compile(r"(?<![a-z])(?:avatar|emoji|smiley|icon_[a-z]++\.gif)|/1f[0-9a-f]{3}\.(?:png|svg)")
# The second matches an alt text such as "Avatar of Ann", ":-)" or ":smile:", or one that is an emoji or TeX.
_DECORATION_ALT = re.compile(
    r"avatar\b.*|[:;]-?[()dpo]|:\w++:|[\u2600-\u27bf\U0001f000-\U0001faff][\W]{0,8}"
    r"|\$[^$]++\$|\$\$[^$]++\$\$|\\[(\[].*|[^\\]*+\\[a-z]++[{_^].*",
    re.IGNORECASE,
)
_NETWORKS = "facebook|fb|twitter|linkedin|pinterest|reddit|instagram|whatsapp|telegram|mastodon|rss|e?mail|share|digg"
_BUTTON_WORDS = r"icon|button|btn|badge|logo|share|large|small|white|black|round|square|\d{1,3}(?:x\d{1,3}|px)?"
# Matches a file name that is a social network's name among such words, as in "/icon-twitter-32.png".
_BUTTON_FILE = re.compile(rf"/(?:(?:{_BUTTON_WORDS})[-_])*(?:{_NETWORKS})(?:[-_](?:{_BUTTON_WORDS}))*\.\w+(?:\?|$)")
# Matches a link that shares a page, such as "/sharer.php?u=…", "/intent/tweet?…" or "mailto:?body=…".
_SHARE_URL = re.compile(
    r"(?:/(?:sharer?|share_?article|intent|submit|bookmark|plugins/like|pin/create)\b[^?]*\?|^mailto:\?)", re.IGNORECASE
)


def stated_sizes(image: Image) -> list[int]:
    """Returns whichever of an image's width and height its attributes, or else its style, state in pixels."""
    sizes = []
    for side in ("width", "height"):
        if size := _SIZE_ATTRIBUTE.fullmatch(image.get(side, "")[:_MAX_SIZE_LENGTH]):
            sizes.append(int(size[1]))
    if sizes:
        return sizes
    return [int(pixels) for pixels in _SIZE_IN_STYLE.findall(image.get("style", ""))]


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

    Returns the images and video posters that could illustrate the post. That leaves out the images of link cards,
    and the small images in a row of adjacent links, if any link of the row is a sharing button.
    """
    found: list[tuple[Image, Node | None]] = []  # Each image is paired with its row, if it is in a link.
    row_of_link: dict[Node, Node] = {}  # A row is identified by its first link.
    button_rows: set[Node] = set()
    in_cards = link_cards.images_in_cards(body)
    for node in body.css("img,source,video[poster]"):
        image = all_attributes(node)
        if node.tag == "video":
            found.append(({"src": _real_poster(node, image, base)}, None))
            continue
        image = _with_sources_of_picture(node, image)
        url = source_url(image, base)
        if not url or is_tracker(image, url):
            remove(node)
            continue
        if node.tag == "img" or "src" in image:
            node.attrs["src"] = url
        if (name := srcset_name(image)) not in ("", "srcset"):
            node.attrs["srcset"] = image[name]  # The sanitiser checks each of its addresses.
        if node.tag == "img":
            node.attrs["referrerpolicy"] = REFERRER_POLICY
            if is_formula_picture(image.get("class", ""), url):
                node.attrs[PICTURE_MARK] = image[PICTURE_MARK] = ""

        row = None
        if link := _enclosing_link(node):
            previous = previous_sibling(link)
            row = row_of_link.get(previous, link) if previous else link
            row_of_link[link] = row
            if is_share_url(attribute(link, "href")) or _is_button(image, url):
                button_rows.add(row)
        if node.tag == "img" and node.mem_id not in in_cards:
            found.append((image, row))
    return [image for image, row in found if row not in button_rows or _is_large(image)]


def _real_poster(video: Node, attributes: Image, base: str) -> str:
    """Returns a video's poster. Ghost names a blank one, and shows the real one behind it, as a background."""
    poster = attributes["poster"]
    background = _BACKGROUND_URL.search(attributes.get("style", ""))
    if background and has_placeholder({"src": poster}):
        poster = web_url(background[1], base)
        video.attrs["poster"] = poster
    return poster


def _with_sources_of_picture(node: Node, image: dict[str, str]) -> dict[str, str]:
    """Returns an image's attributes. A placeholder in a `picture` is given the sources that stand before it."""
    source = previous_sibling(node)
    if node.tag == "img" and source and source.tag == "source" and has_placeholder(image) and not is_lazy(image):
        return image | {"data-srcset": attribute(source, "srcset")}
    return image


def _enclosing_link(node: Node) -> Node | None:
    return next((parent for parent in ancestors(node, 2) if parent.tag == "a"), None)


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
    if _is_button(image, url) or is_formula_picture(image.get("class", ""), url):
        return True
    has_weak_sign = _DECORATION_WORD_IN_URL.search(url.lower()) or _DECORATION_ALT.fullmatch(image.get("alt", ""))
    return bool(has_weak_sign) and not _is_large(image)
