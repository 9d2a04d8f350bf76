"""Which images are pictures, and where they really are."""

import re
from collections.abc import Iterable, Iterator, Mapping

from aggregator.core.urls import web_url
from aggregator.feeds.html.tokens import TAG, UNSEEN, attributes

Image = Mapping[str, str]  # the attributes of an `img`

_SOURCES = ("data-lazy-src", "data-src", "data-original", "data-lazy", "data-orig-src", "data-actualsrc", "src")
_SOURCE_SETS = ("data-lazy-srcset", "data-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|\s*+([^,]*+))")
_DESCRIPTOR = re.compile(r"[0-9]{1,5}(?:\.[0-9]{1,3})?[wx]")
_PIXELS = re.compile(r"\s*([0-9]{1,5})(?:\.[0-9]+)?(?:px)?\s*")
_STYLED_SIZE = re.compile(r"(?<![\w-])(?:width|height)\s*+:\s*+([0-9]{1,5})px")
_SMALLEST_PICTURE = 100

_COUNTER = re.compile(
    r"//(?:pixel|stats?|counters?|track(?:ing|er)?|analytics|feedads)\.[^/.]+\.|/~[rf]f?/.*/~4/|/_/stat\b|/tracker/"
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


def is_counter(image: Image, url: str) -> bool:
    # A lazy loader's placeholder is often 1 by 1, though the picture behind it is not.
    is_lazy = any(name in image for name in _SOURCES[:-1])
    is_hidden = "display:none" in image.get("style", "").replace(" ", "")
    return bool(_COUNTER.search(url.lower())) or (not is_lazy and (is_hidden or min(_sizes(image), default=3) <= 2))


def images_in(html: str) -> Iterator[Image]:
    """With those that a lazy loader keeps in `noscript`."""
    if "<img" in html or "<IMG" in html or "poster=" in html:
        for tag in TAG.finditer(UNSEEN.sub("", html.replace("noscript>", "div>"))):
            if tag["name"].lower() == "img":
                yield attributes(tag["rest"])
            elif tag["name"].lower() == "video":
                yield {"src": attributes(tag["rest"]).get("poster", "")}


def first_picture(images: Iterable[Image], base: str) -> str:
    """The first that is no counter, emoji, avatar or button."""
    for image in images:
        url = source(image, base)
        if url and not is_counter(image, url) and not _is_ornament(image, url):
            return url
    return ""


def _is_ornament(image: Image, url: str) -> bool:
    sizes = [size for size in _sizes(image) if size > 2]
    is_small = bool(sizes) and (max(sizes) < _SMALLEST_PICTURE or min(sizes) < _SMALLEST_PICTURE / 2)
    if is_small or _ORNAMENT.search(url.lower()) or _ORNAMENT_CLASS.search(image.get("class", "").lower()):
        return True
    is_large = max(sizes, default=0) > _LARGE_PICTURE
    return not is_large and bool(_ORNAMENT_WORD.search(url.lower()) or _ORNAMENT_ALT.fullmatch(image.get("alt", "")))


def _sizes(image: Image) -> list[int]:
    stated = (_PIXELS.fullmatch(image.get(side, "")[:20]) for side in ("width", "height"))
    return [int(size[1]) for size in stated if size] or list(map(int, _STYLED_SIZE.findall(image.get("style", ""))))
