"""HTML that would stall a parser."""

import re

from aggregator.feeds.html.tokens import TAG, attributes

_NEVER_NESTED = re.compile(r"area|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|p|li|d[dt]|t[dhr]|option")
_REOPENED = frozenset({"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_WORK_PER_CHARACTER = 25
_FEW_TAGS, _SHORT = 100, 10_000  # too little to tangle
_MOST_TAGS = 100_000
_ESCAPED = re.compile("[&\x80-\xbf]")
_MOST_RESCANNING = 10**10  # characters: a third of a second


def is_tangled(html: str) -> bool:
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
