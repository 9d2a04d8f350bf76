"""HTML that is safe to put in a page."""

import re
from html import escape
from importlib.metadata import version

import nh3

from aggregator.core.text import without_controls
from aggregator.core.urls import web_url
from aggregator.feeds.html import images
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG, TAG_REST, attributes

# Raise it whenever less is let through. Every stored post is then sanitised again in the background.
RULES = 1
VERSION = f"{RULES}, nh3 {version('nh3')}"

_ATTRIBUTES = {
    "*": {"dir", "lang", "title"},
    "a": {"href"},
    "audio": {"src"},
    "blockquote": {"cite"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height"},
    "ol": {"start", "reversed"},
    "source": {"src", "srcset", "sizes", "type", "media"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "time": {"datetime"},
    "video": {"src", "poster", "width", "height"},
}
_TAGS = (nh3.ALLOWED_TAGS | {"audio", "picture", "section", "source", "tfoot", "video"}) - {"area", "map"}
_DROPPED_WHOLE = {"script", "style", "template", "textarea", "select", "svg", "noscript", "title", "iframe"}
_ADDRESSES = {"href", "src", "poster", "cite"}
_EMBED = re.compile(rf"<(?P<name>(?ai:img|source|iframe))(?=[\s/>]){TAG_REST}")

_NEVER_NESTED = re.compile(r"area|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|p|li|d[dt]|t[dhr]|option")
_REOPENED = frozenset({"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_WORK_PER_CHARACTER = 25
_FEW_TAGS, _SHORT = 100, 10_000  # too little to tangle
_MOST_TAGS = 100_000
_ESCAPED = re.compile("[&\x80-\xbf]")
_MOST_RESCANNING = 10**10  # characters: a third of a second


def sanitise(html: str, base: str) -> str:
    """No scripts, styles, forms, frames or counters, and only absolute http(s) addresses."""
    if html.count("<") <= _MOST_TAGS:
        html = _EMBED.sub(lambda tag: _embed(tag, base), html)
    if _is_tangled(html):
        return text_only(html)
    return _make_safe(html, base)


def sanitise_again(stored: list[str]) -> list[str]:
    """For what `sanitise` gave earlier. Its pictures are not judged again: the signs of a lazy loader are gone."""
    cleaned = [_make_safe(html, "") for html in stored]
    return [old if _substance(old) == _substance(new) else new for old, new in zip(stored, cleaned, strict=True)]


def _substance(html: str) -> tuple[set[str], str]:
    """Its opening tags and its text. A second parse may nest the same tags anew or drop a line end, which is no fix."""
    return {tag[0] for tag in TAG.finditer(html) if not tag["slash"]}, "".join(TAG.sub("", html).split())


def text_only(html: str) -> str:
    return escape(plain_text(html), quote=False)


def _make_safe(html: str, base: str) -> str:
    def absolute(tag: str, name: str, value: str) -> str | None:
        if name == "srcset":
            return _source_set({name: value}, base) or None
        return (web_url(value, base) or None) if name in _ADDRESSES else value

    cleaned = nh3.clean(
        html.encode(errors="ignore").decode(),
        tags=_TAGS,
        clean_content_tags=_DROPPED_WHOLE,
        attributes=_ATTRIBUTES,
        attribute_filter=absolute,
        set_tag_attribute_values={"audio": {"controls": ""}, "video": {"controls": ""}},
        url_schemes={"http", "https"},
        link_rel="nofollow noopener noreferrer",
    )
    return without_controls(cleaned).strip()


def _embed(tag: re.Match[str], base: str) -> str:
    """Shows lazily loaded images, drops counters, and leaves a link in place of a frame."""
    name = tag["name"].lower()
    found = attributes(tag["rest"])
    url = images.source(found, base)
    if not url or images.is_counter(found, url):
        return "<iframe>" if name == "iframe" else ""
    if name == "iframe":
        return f'<a href="{escape(url)}">{escape(found.get("title") or url)}</a><iframe>'
    found["srcset"] = _source_set(found, base)
    if name == "img" or "src" in found:
        found["src"] = url
    kept = (f' {key}="{escape(value)}"' for key, value in found.items() if key in _ATTRIBUTES[name] or key == "title")
    return f"<{name}{''.join(kept)}>"


def _source_set(image: images.Image, base: str) -> str:
    return ", ".join(f"{url} {size}".strip() for url, size in images.source_set(image, base))


def _is_tangled(html: str) -> bool:
    """Whether an HTML parser's work could grow faster than the text, or its tree outgrow a worker.

    For each tag, it walks the open elements, copies the unclosed formatting ones and compares every two attributes.
    """
    if html.count("<") > _MOST_TAGS or (len(html) ** 2 > _MOST_RESCANNING and _rescanning(html) > _MOST_RESCANNING):
        return True
    if html.count("<") <= _FEW_TAGS and len(html) <= _SHORT:
        return False
    budget = _WORK_PER_CHARACTER * len(html)
    opened = [("", 0)]  # each with the cost of a tag inside it
    for tag in TAG.finditer(html):
        slash, name, rest = tag.groups()
        name = name.lower()
        innermost, cost = opened[-1]
        budget -= cost + (len(attributes(rest)) ** 2 if len(rest) > 500 else 0)
        if budget < 0:
            return True
        if slash:
            if name == innermost:
                opened.pop()
        elif not _NEVER_NESTED.fullmatch(name):
            opened.append((name, cost + (len(tag[0]) if name in _REOPENED else 1)))
    return False


def _rescanning(html: str) -> int:
    """nh3 may search the rest of the text again for each ampersand or Latin-1 sign that it writes."""
    return len(_ESCAPED.findall(html)) * len(html)
