"""Which images are pictures, and where they really are."""

import re
from collections.abc import Iterable, Mapping

from aggregator.core.urls import web_url
from aggregator.feeds.html.tree import Node, ancestors, attribute, remove

Image = Mapping[str, str]  # the attributes of an `img`

_SOURCES = ("data-lazy-src", "data-src", "data-original", "data-lazy", "data-orig-src", "data-actualsrc", "src")
_SOURCE_SETS = ("data-lazy-srcset", "data-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|\s*+([^,]*+))")
_DESCRIPTOR = re.compile(r"[0-9]{1,5}(?:\.[0-9]{1,3})?[wx]")
_PIXELS = re.compile(r"\s*([0-9]{1,5})(?:\.[0-9]+)?(?:px)?\s*")
_STYLED_SIZE = re.compile(r"(?<![\w-])(?:width|height)\s*+:\s*+([0-9]{1,5})px")
_SMALLEST_PICTURE = 100

_COUNTER = re.compile(
    r"//(?:pixel|stats?|counters?|track(?:ing|er)?|analytics|feedads|ads)\.[^/.]+\.|/~[rf]f?/.*/~4/|/_/stat\b|/tracker/"
    r"|(?:statcounter|doubleclick|google-analytics|feedblitz|histats|sitemeter|amazon-adsystem|vgwort)\.\w+/"
    r"|/(?:pixel|spacer|blank|clear|transparent|1x1|beacon|counter|track|open|b)\.(?:gif|php|cgi|pl)\b"
    r"|/(?:pixel|spacer|1x1)\.png|/(?:matomo|piwik)\.php"
)
_ORNAMENT = re.compile(
    r"/(?:emojis?|twemoji|smilies|smileys?|emoticons?|avatars?|badges?|buttons?|icons?)[/@]|gravatar\.com/|//avatars?\d*\."
    r"|/favicon(?:[-_]?\d[\w-]*)?\.\w+(?:\?|$)|/emoji\.php|/~ff?/|feeds\.wordpress\.com/1\.0/|shields\.io/"
    r"|/latex\.php|/wp-(?:content/plugins|includes)/|creativecommons\.org/l/|licensebuttons\.net/|addtoany\.com/"
    r"|paypal(?:objects)?\.com/|buymeacoffee\.com/|ko-fi\.com/|/badge\.svg"
)
_ORNAMENT_CLASS = re.compile(r"emoji|smiley|emoticon|avatar|latex")
# Weaker signs, which a large picture outweighs: it may be of a film called Avatar.
_ORNAMENT_WORD = re.compile(r"(?<![a-z])(?:avatar|emoji|smiley|icon_[a-z]++\.gif)|/1f[0-9a-f]{3}\.(?:png|svg)")
_ORNAMENT_ALT = re.compile(
    r"avatar\b.*|[:;]-?[()dpo]|:\w++:|[\u2600-\u27bf\U0001f000-\U0001faff][\W]{0,8}", re.IGNORECASE
)
_LARGE_PICTURE = 400
_NETWORKS = "facebook|fb|twitter|linkedin|pinterest|reddit|instagram|whatsapp|telegram|mastodon|rss|e?mail|share|digg"
_BUTTON_WORDS = r"icon|button|btn|badge|logo|share|large|small|white|black|round|square|\d{1,3}(?:x\d{1,3}|px)?"
_BUTTON_FILE = re.compile(rf"/(?:(?:{_BUTTON_WORDS})[-_])*(?:{_NETWORKS})(?:[-_](?:{_BUTTON_WORDS}))*\.\w+(?:\?|$)")
# A link that passes on another page's address, or is named for doing so.
_SHARING = re.compile(
    r"(?:/(?:sharer?|share_?article|intent|submit|bookmark|plugins/like|pin/create)\b[^?]*\?|^mailto:\?)", re.IGNORECASE
)


def source_set(image: Image, base: str) -> list[tuple[str, str]]:
    """Each (address, descriptor) of a `srcset`."""
    written = next((image[name] for name in _SOURCE_SETS if image.get(name)), "")
    pairs = ((web_url(url.rstrip(","), base), size.strip()) for url, size in _CANDIDATE.findall(written)[:20])
    return [(url, size) for url, size in pairs if url and (not size or _DESCRIPTOR.fullmatch(size))]


def source(image: Image, base: str) -> str:
    """The address behind a lazy loader's placeholder, or else `src`, or else the largest of the `srcset`."""
    for name in _SOURCES:
        if name in image and (url := web_url(image[name], base)):
            return url
    return max(source_set(image, base), key=lambda pair: float(pair[1][:-1] or 1), default=("", ""))[0]


def written_source_set(image: Image, base: str) -> str:
    return ", ".join(f"{url} {size}".strip() for url, size in source_set(image, base))


def described(node: Node) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def is_lazy(image: Image) -> bool:
    return any(name in image for name in _SOURCES[:-1])


def is_counter(image: Image, url: str) -> bool:
    # A lazy loader's placeholder is often 1 by 1, though the picture behind it is not.
    return bool(_COUNTER.search(url.lower())) or (not is_lazy(image) and min(sizes(image), default=3) <= 2)


def is_share_address(url: str) -> bool:
    return bool(_SHARING.search(url[:300]))


def is_picture(image: Image, url: str) -> bool:
    """And no counter, emoji, avatar or button."""
    return bool(url) and not is_counter(image, url) and not _is_ornament(image, url)


def first_picture(images: Iterable[Image], base: str) -> str:
    return next((url for image in images if is_picture(image, url := source(image, base))), "")


def mend_pictures(body: Node, base: str) -> list[Image]:
    """Shows lazily loaded images and drops counters. Gives those that are not in a row of buttons, and posters."""
    found: list[tuple[Image, Node | None]] = []
    rows: dict[Node, Node] = {}  # for each linked image, the first link of its row
    button_rows: set[Node] = set()
    for node in body.css("img,source,video[poster]"):
        image = described(node)
        if node.tag == "video":
            found.append(({"src": image["poster"]}, None))
            continue
        url = source(image, base)
        if not url or is_counter(image, url):
            remove(node)
            continue
        if node.tag == "img" or "src" in image:
            node.attrs["src"] = url
        if any(name in image for name in _SOURCE_SETS):
            node.attrs["srcset"] = written_source_set(image, base)
        if link := next((parent for parent in ancestors(node, 2) if parent.tag == "a"), None):
            before = link.prev.prev if link.prev and link.prev.is_empty_text_node else link.prev
            rows[link] = rows.get(before, link) if before else link
            if is_share_address(attribute(link, "href")) or _is_button(image, url):
                button_rows.add(rows[link])
        if node.tag == "img":
            found.append((image, rows[link] if link else None))
    return [image for image, row in found if row not in button_rows or _is_large(image)]


def _is_button(image: Image, url: str) -> bool:
    return bool(_BUTTON_FILE.search(url.lower())) and not _is_large(image)


def _is_large(image: Image) -> bool:
    return max(sizes(image), default=0) > _LARGE_PICTURE


def _is_ornament(image: Image, url: str) -> bool:
    sides = [size for size in sizes(image) if size > 2]
    is_small = bool(sides) and (max(sides) < _SMALLEST_PICTURE or min(sides) < _SMALLEST_PICTURE / 2)
    if is_small or _ORNAMENT.search(url.lower()) or _ORNAMENT_CLASS.search(image.get("class", "").lower()):
        return True
    is_named_so = _ORNAMENT_WORD.search(url.lower()) or _ORNAMENT_ALT.fullmatch(image.get("alt", ""))
    return _is_button(image, url) or (bool(is_named_so) and not _is_large(image))


def sizes(image: Image) -> list[int]:
    stated = (_PIXELS.fullmatch(image.get(side, "")[:20]) for side in ("width", "height"))
    return [int(size[1]) for size in stated if size] or list(map(int, _STYLED_SIZE.findall(image.get("style", ""))))
