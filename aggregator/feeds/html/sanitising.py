"""HTML that is safe to put in a page. Whatever was done to it before, this alone decides what is let through."""

import re
from collections.abc import Container
from contextvars import ContextVar
from html import escape
from importlib.metadata import version

import nh3

from aggregator.core.text import without_controls
from aggregator.core.urls import web_url
from aggregator.feeds.html import code, embeds, footnotes, images
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG

# Raise it whenever less is let through. Every stored post is then sanitised again in the background.
RULES = 2
VERSION = f"{RULES}, nh3 {version('nh3')}"

# Without the sizes and offsets by which a formula could be laid over the rest of a page.
_MATHML = {
    "math": {"display", "alttext"},
    "annotation": {"encoding"},
    "menclose": {"notation"},
    "mfenced": {"open", "close", "separators"},
    "mfrac": {"linethickness"},
    "mo": {"fence", "form", "largeop", "mathvariant", "movablelimits", "separator", "stretchy", "symmetric"},
    "mspace": {"width"},
    "mstyle": {"displaystyle", "mathvariant"},
    "mtable": {"columnalign", "displaystyle"},
    "mtd": {"columnalign", "columnspan", "rowspan"},
    **{name: {"mathvariant"} for name in ("mi", "mn", "ms", "mtext")},
    **{name: {"accent", "accentunder"} for name in ("mover", "munder", "munderover")},
}
_BARE_MATHML = "merror mmultiscripts mpadded mphantom mprescripts mroot mrow msqrt msub msubsup msup mtr none semantics"
_ATTRIBUTES = {
    **_MATHML,
    "*": {"dir", "id", "lang", "title"},
    "a": {"href", "data-embed"},
    "audio": {"src"},
    "blockquote": {"cite"},
    "code": {"class"},
    "details": {"open"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height"},
    "ol": {"start", "reversed"},
    "pre": {"class"},
    "source": {"src", "srcset", "sizes", "type", "media"},
    "span": {"data-embed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "time": {"datetime"},
    "video": {"src", "poster", "width", "height"},
}
_MORE_TAGS = {"audio", "picture", "section", "source", "tfoot", "video", *_MATHML, *_BARE_MATHML.split()}
_TAGS = (nh3.ALLOWED_TAGS | _MORE_TAGS) - {"area", "map"}
_DROPPED_WHOLE = {
    *("script", "style", "template", "textarea", "select", "svg", "noscript", "title", "iframe", "annotation-xml"),
}
_ADDRESSES = {"href", "src", "poster", "cite"}
_SMALL_LENGTH = re.compile(r"[0-9]?(?:\.[0-9]{1,6})?(?:em|ex|px|pt)?")
_PATTERNS = {
    **dict.fromkeys((("code", "class"), ("pre", "class")), code.LANGUAGE_CLASS),
    **dict.fromkeys((("a", "data-embed"), ("span", "data-embed")), embeds.KIND),
    **dict.fromkeys((("mspace", "width"), ("mfrac", "linethickness")), _SMALL_LENGTH),
}


# Setting up a cleaner takes as long as cleaning a post, so one serves all, and its filter is told of each post here.
_post: ContextVar[tuple[str, Container[str]]] = ContextVar("post")


def _checked(tag: str, name: str, value: str) -> str | None:
    base, ids = _post.get()
    if name == "href" and value.startswith("#") and value[1:] in ids:
        return value
    if name in _ADDRESSES:
        return web_url(value, base) or None
    if name == "srcset":
        return images.written_source_set({name: value}, base) or None
    if name == "id":
        return value if value in ids else None
    pattern = _PATTERNS.get((tag, name))
    return value if not pattern or pattern.fullmatch(value) else None


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=_DROPPED_WHOLE,
    attributes=_ATTRIBUTES,
    attribute_filter=_checked,
    set_tag_attribute_values={"audio": {"controls": ""}, "video": {"controls": ""}},
    url_schemes={"http", "https"},
    link_rel="nofollow noopener noreferrer",
)


def sanitise(html: str, base: str, ids: Container[str] = ()) -> str:
    """No scripts, styles, forms or frames. Every address is absolute http(s), or leads to one of the `ids`."""
    _post.set((base, ids))
    return without_controls(_CLEANER.clean(html.encode(errors="ignore").decode())).strip()


def sanitise_again(stored: list[str]) -> list[str]:
    """For what `sanitise` gave earlier."""
    cleaned = [sanitise(html, "", set(footnotes.ID.findall(html))) for html in stored]
    return [old if _substance(old) == _substance(new) else new for old, new in zip(stored, cleaned, strict=True)]


def _substance(html: str) -> tuple[set[str], str]:
    """Its opening tags and its text. A second parse may nest the same tags anew or drop a line end, which is no fix."""
    return {tag[0] for tag in TAG.finditer(html) if not tag["slash"]}, "".join(TAG.sub("", html).split())


def text_only(html: str) -> str:
    return escape(plain_text(html), quote=False)
