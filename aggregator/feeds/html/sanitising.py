"""Makes HTML safe to put in a page. Whatever was done to it before, this module alone decides what is let through."""

import re
from collections.abc import Container
from contextvars import ContextVar
from html import escape
from importlib.metadata import version

import nh3

from aggregator.core.text import without_controls
from aggregator.core.urls import web_url
from aggregator.feeds.html import code, embeds, footnotes, images
from aggregator.feeds.html.formulas.marked import PICTURE_MARK
from aggregator.feeds.html.lazy_images import clean_srcset
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG

# Raise this number whenever less is let through. Every stored post is then sanitised again in the background.
ALLOWLIST_VERSION = 2
# A new release of nh3 has the same effect.
SANITISER_VERSION = f"{ALLOWLIST_VERSION}, nh3 {version('nh3')}"

# MathML keeps none of the sizes and offsets by which a formula could be laid over the rest of a page.
_MATHML_ATTRIBUTES = {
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
_BARE_MATHML_TAGS = (
    "merror mmultiscripts mpadded mphantom mprescripts mroot mrow msqrt msub msubsup msup mtr none semantics"
)
_ALLOWED_ATTRIBUTES = {
    **_MATHML_ATTRIBUTES,
    "*": {"dir", "id", "lang", "title"},
    "a": {"href", "data-embed"},
    "audio": {"src"},
    "blockquote": {"cite"},
    "code": {"class"},
    "details": {"open"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height", "referrerpolicy", PICTURE_MARK},
    "ol": {"start", "reversed"},
    "pre": {"class"},
    "source": {"src", "srcset", "sizes", "type", "media"},
    "span": {"data-embed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "time": {"datetime"},
    "video": {"src", "poster", "width", "height"},
}
_EXTRA_TAGS = {
    "audio",
    "picture",
    "section",
    "source",
    "tfoot",
    "video",
    *_MATHML_ATTRIBUTES,
    *_BARE_MATHML_TAGS.split(),
}
LINK_REL = "nofollow noopener noreferrer"

_ALLOWED_TAGS = (nh3.ALLOWED_TAGS | _EXTRA_TAGS) - {"area", "map"}
_TAGS_DROPPED_WITH_CONTENT = {
    *("script", "style", "template", "textarea", "select", "svg", "noscript", "title", "iframe", "annotation-xml"),
}
_URL_ATTRIBUTES = {"href", "src", "poster", "cite"}
# This matches a length of under ten of its unit, such as "0.5em".
_SMALL_CSS_LENGTH = re.compile(r"[0-9]?(?:\.[0-9]{1,6})?(?:em|ex|px|pt)?")
_ALLOWED_VALUES = {
    ("code", "class"): code.LANGUAGE_CLASS,
    ("pre", "class"): code.LANGUAGE_CLASS,
    ("a", "data-embed"): embeds.EMBED_KIND,
    ("span", "data-embed"): embeds.EMBED_KIND,
    ("img", PICTURE_MARK): re.compile(""),
    ("img", "referrerpolicy"): re.compile(images.REFERRER_POLICY),
    ("mspace", "width"): _SMALL_CSS_LENGTH,
    ("mfrac", "linethickness"): _SMALL_CSS_LENGTH,
}


# Setting up a cleaner takes as long as cleaning a post, so all posts share one. Its attribute filter finds the base
# address and the allowed ids of the post that is being cleaned in this variable.
_current_post: ContextVar[tuple[str, Container[str]]] = ContextVar("current_post")


def _filter_attribute(tag: str, name: str, value: str) -> str | None:
    """Returns the value that an allowed attribute is to have, or None to drop the attribute."""
    base, allowed_ids = _current_post.get()
    if name == "href" and value.startswith("#") and value[1:] in allowed_ids:
        return value
    if name in _URL_ATTRIBUTES:
        return web_url(value, base) or None
    if name == "srcset":
        return clean_srcset(value, base) or None
    if name == "id":
        return value if value in allowed_ids else None
    pattern = _ALLOWED_VALUES.get((tag, name))
    if pattern and not pattern.fullmatch(value):
        return None
    return value


_CLEANER = nh3.Cleaner(
    tags=_ALLOWED_TAGS,
    clean_content_tags=_TAGS_DROPPED_WITH_CONTENT,
    attributes=_ALLOWED_ATTRIBUTES,
    attribute_filter=_filter_attribute,
    set_tag_attribute_values={"audio": {"controls": ""}, "video": {"controls": ""}},
    url_schemes={"http", "https"},
    link_rel=LINK_REL,
)


def sanitise(html: str, base: str, allowed_ids: Container[str] = ()) -> str:
    """Returns HTML without scripts, styles, forms or frames.

    Every address in the result is an absolute http(s) one, or leads to one of the `allowed_ids`.
    """
    _current_post.set((base, allowed_ids))
    without_surrogates = html.encode(errors="ignore").decode()
    return without_controls(_CLEANER.clean(without_surrogates)).strip()


def sanitise_again(stored: list[str]) -> list[str]:
    """Applies the current rules to HTML that `sanitise` returned earlier.

    A text in which the rules find nothing to remove is returned exactly as it was.
    """
    results = []
    for old in stored:
        new = sanitise(old, "", set(footnotes.TARGET_ID.findall(old)))
        is_unchanged = _tags_and_text(old) == _tags_and_text(new)
        results.append(old if is_unchanged else new)
    return results


def _tags_and_text(html: str) -> tuple[set[str], str]:
    """Returns the set of start tags, and the text without white space.

    A second parse may nest the same tags differently or drop a line end. Neither changes this result.
    """
    start_tags = {tag[0] for tag in TAG.finditer(html) if not tag["slash"]}
    text = "".join(TAG.sub("", html).split())
    return start_tags, text


def text_only(html: str) -> str:
    """Returns HTML that holds only the text of the given HTML."""
    return escape(plain_text(html), quote=False)
