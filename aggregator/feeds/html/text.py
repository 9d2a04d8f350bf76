"""The plain text of some HTML."""

import re

from aggregator.core.text import clean_line
from aggregator.feeds.html.tokens import TAG, UNSEEN, unescape

_INLINE = (
    "a|abbr|acronym|b|bdi|bdo|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup"
    "|time|tt|u|var|wbr"
)
_BLOCK = (
    "address|article|aside|audio|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer"
    "|h1|h2|h3|h4|h5|h6|header|hr|iframe|img|li|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul|video"
)
BLOCKS = frozenset(_BLOCK.split("|"))
_ELEMENT = re.compile(rf"<(/?)({_INLINE}|{_BLOCK}|script|style)(\s[^<>]*+|/)?>", re.IGNORECASE)
_MARKUP = re.compile(rf"<(?:/[a-z][\w:]*+>|!--|(?:{_BLOCK})\s*+/?>|[a-z]++\s++[\w-]++=)", re.IGNORECASE)


def plain_text(html: str) -> str:
    """What a reader sees of some HTML, on one line."""
    spaced = TAG.sub(lambda tag: " " if tag["name"].lower() in BLOCKS else "", UNSEEN.sub("", html))
    return clean_line(unescape(spaced))


def has_markup(text: str) -> bool:
    """Tells HTML from prose that merely holds angle brackets."""
    return _MARKUP.search(text) is not None


def headline(source: str) -> str:
    """A title or name that may hold HTML. Tags that are its subject, as in `Option<T>` or `the <p> tag`, stay."""
    if source.startswith("<![CDATA[") and source.endswith("]]>"):  # wrapped, and then escaped as well
        source = source[9:-3]
    closed = {name.lower() for slash, name, _ in _ELEMENT.findall(source) if slash}

    def strip(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in closed or name == "br" or (name in ("img", "span", "font") and "=" in tag[0]):
            return " " if name in BLOCKS else ""
        return tag[0]

    if closed & {"script", "style"}:
        source = UNSEEN.sub("", source)
    return clean_line(unescape(_ELEMENT.sub(strip, source)))
