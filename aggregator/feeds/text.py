"""Plain text: out of HTML, on one line, and cut to length."""

import re
from itertools import islice

import regex

from aggregator.feeds.tokens import TAG, UNSEEN, unescape

_INLINE = (
    "a|abbr|acronym|b|bdi|bdo|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup"
    "|time|tt|u|var|wbr"
)
_BLOCK = (
    "address|article|aside|audio|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer"
    "|h1|h2|h3|h4|h5|h6|header|hr|iframe|img|li|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul|video"
)
_BLOCKS = frozenset(_BLOCK.split("|"))
_ELEMENT = re.compile(rf"<(/?)({_INLINE}|{_BLOCK}|script|style)(\s[^<>]*+|/)?>", re.IGNORECASE)
_MARKUP = re.compile(rf"<(?:/[a-z][\w:]*+>|!--|(?:{_BLOCK})\s*+/?>|[a-z]++\s++[\w-]++=)", re.IGNORECASE)

# The joiners U+200C and U+200D stay: they are spelling in Sinhala and Persian.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202d\u202e\ud800-\udfff\ufeff\ufffe\uffff]")
_ODD_SPACES = "\x0b\x0c\x85"

# Unicode ends a cluster at Sinhala's joiner, in the middle of a conjunct such as ශ්‍රී.
_CLUSTER = regex.compile(r"\X(?:(?<=\u200d|\u200d\u0dca)(?=\p{L})\X)*")
_ONE_PER_CLUSTER = re.compile("[ -\u02ff\u2010-\u2027]*")
_LONGEST_CLUSTER = 16


def without_controls(text: str) -> str:
    """Drops control characters and lone surrogates. Tabs and line ends stay."""
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    return _CONTROLS.sub("", text)


def clean_line(text: str) -> str:
    line = text.replace("\n", " ")
    if not line.isprintable():
        line = without_controls(line)
    return " ".join(line.split())


def plain_text(html: str) -> str:
    """What a reader sees of some HTML, on one line."""
    spaced = TAG.sub(lambda tag: " " if tag["name"].lower() in _BLOCKS else "", UNSEEN.sub("", html))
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
            return " " if name in _BLOCKS else ""
        return tag[0]

    if closed & {"script", "style"}:
        source = UNSEEN.sub("", source)
    return clean_line(unescape(_ELEMENT.sub(strip, source)))


def shorten(text: str, limit: int) -> str:
    """At most `limit` character clusters, the ellipsis included, cut between words where the text has any."""
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    if _ONE_PER_CLUSTER.fullmatch(text, 0, limit + 1):
        clusters = list(text[: limit + 1])
    else:
        window = text[: limit * _LONGEST_CLUSTER]
        clusters = [match[0] for match in islice(_CLUSTER.finditer(window), limit + 1)]
        if len(clusters) <= limit and window == text:
            return text
    *kept, following = clusters[:limit]
    head = "".join(kept)
    words = head.rpartition(" ")[0]
    # Chinese or Thai may have one early space and no other; cutting there would leave next to nothing.
    if not following.isspace() and words and len(head) - len(words) <= max(40, len(words)):
        head = words
    return head.rstrip(" ,;:") + "…"
