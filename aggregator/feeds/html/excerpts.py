"""The opening of a post's own prose. It is told from all else by structure, never by the words of one language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from aggregator.core.addresses import comparable_url, host_of
from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.feeds.html.content import Content
from aggregator.feeds.html.lines import Line, Within, lines_of
from aggregator.feeds.html.tree import Node, attribute

_MOST_LINES = 200
_SHORT = 50  # characters: a label, not a sentence
_LONGEST_CAPTION = 150
_LONGEST_CREDIT = 200
_SURELY_PROSE = 200
_FEWEST_COMPARED, _COMPARED = 8, 30  # letters

_STOP = r"[.!?…。！？।॥۔؟։።]"
_SENTENCE_END = re.compile(rf"{_STOP}[\"'”’»」)\]]*(?=\s|\Z)|[。！？]")
_ENDS_AS_PROSE = re.compile(rf"(?:{_STOP}|[,:;，：、،])\W*\Z")
_CUT_MARK = re.compile(r"\s?(?:[\[(](?:…|\.\.\.)[\])]|(?:…|\.\.\.)\s[^.…]{1,30}[→»›])\Z")
_ADDRESS = re.compile(r"https?://\S+")
_NO_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class About:
    """What a credit line or a link to the rest would name."""

    title: str
    blog_name: str
    site_url: str
    addresses: tuple[str, ...]  # of the post
    base: str


def opening(summary: Content | None, content: Content, about: About, length: int) -> str:
    """At least `length` characters, where there are so many. The summary's, unless the content gives a better one."""
    if not summary or not (summed_up := _prose(summary.body, about, length)):
        return _prose(content.body, about, length)
    # A platform makes a summary by dropping the tags from the start of the content, and so keeps what those hid, and
    # its captions.
    letters = _letters(summed_up[: 4 * length])
    if any(
        len(hidden) >= _FEWEST_COMPARED and hidden[:_FEWEST_COMPARED] in letters
        for hidden in map(_letters, content.hidden)
    ):
        return _prose(content.body, about, length)
    start = letters[:_COMPARED]
    if _letters(content.body.text().lstrip()[:1000]).startswith(start):
        prose = _prose(content.body, about, length)
        return summed_up if _letters(prose).startswith(start) else prose or summed_up
    return summed_up


def _prose(body: Node, about: About, length: int) -> str:
    """Headings, code and what may be a caption count only where there is nothing else."""
    best: list[str] = []
    rest: list[str] = []
    for text, is_prose in _judged_lines(body, about):
        (best if is_prose else rest).append(text)
        if is_prose and shorten(so_far := " ".join(best), length) != so_far:
            break
    text = " ".join(best or rest)
    return text[:-_SHORT] + _CUT_MARK.sub("…", text[-_SHORT:])


def _judged_lines(body: Node, about: About) -> Iterator[tuple[str, bool]]:
    title, is_first = _letters(about.title), True
    for line in islice(lines_of(body, lambda link: _is_own_link(link, about)), _MOST_LINES):
        text = clean_line(_without_own_link(line, is_first))
        if len(text) > _SURELY_PROSE + len(about.title) and _is_mostly_plain(line):
            is_first = False
            yield text, True
            continue
        letters = _letters(text[: 2 * _LONGEST_CREDIT])
        if not text or letters == title != "" or _is_furniture(line, text) or _is_credit(text, about):
            continue
        is_prose = bool(letters) and not _is_label(line, text)
        is_first = is_first and not is_prose
        if is_prose or text.strip(".…[]() "):
            yield text, is_prose


def _is_own_link(link: Node, about: About) -> bool:
    # A credit line links the title and then the blog. Behind a click counter, the address alone would not show it.
    if link.next and link.next.next and link.next.next.tag == "a" and clean_line(link.text()) == about.title != "":
        return True
    url = web_url(attribute(link, "href"), about.base).partition("#")[0]
    if not any(_is_same_page(url, address) for address in about.addresses):
        return False
    # A link blog's post has the address of what it discusses, and links to that in its prose.
    return host_of(url) == host_of(about.site_url or url) or link.next is None


def _is_same_page(url: str, other: str) -> bool:
    """Comparing addresses is slow, and most are told apart by their last word."""
    last_word = url.partition("?")[0].rstrip("/")[-3:]
    return bool(url) and (last_word in other or "%" in url + other) and comparable_url(url) == comparable_url(other)


def _without_own_link(line: Line, is_first: bool) -> str:
    """Drops the short sentence around a link to the post itself: "Read on", "The post … appeared first on …"."""
    at = next((index for index, (_, within) in enumerate(line.runs) if within & Within.OWN_LINK), None)
    if at is None:
        return line.text
    before, after = Line(line.runs[:at]).text.rstrip(), Line(line.runs[at:]).outside(Within.LINK).strip()
    if len(after) > (_SHORT if is_first else _LONGEST_CREDIT) or (is_first and not before and _is_sentence(after)):
        return line.text
    end = max((stop.end() for stop in _SENTENCE_END.finditer(before)), default=0)
    is_cut_short = not _letters(after) and is_first and not end
    return before if is_cut_short or len(before) - end > _SHORT else before[:end]


def _is_mostly_plain(line: Line) -> bool:
    return any(not within and text.count(" ") > 15 for text, within in line.runs)


def _is_furniture(line: Line, text: str) -> bool:
    """A row of links, a bare address or a date."""
    own_words = _letters(_ADDRESS.sub("", line.outside(Within.LINK | Within.TIME)))
    if any(within & Within.TIME for _, within in line.runs) and not _ENDS_AS_PROSE.search(text[-20:]):
        return len(own_words) < _SHORT
    longest = max(len(_ADDRESS.sub("", part).strip()) for part, _ in line.runs)
    return not own_words and longest < _SHORT and bool(_letters(text)) and not _is_sentence(text)


def _is_credit(text: str, about: About) -> bool:
    """It names the post and then, at its end, the blog, and says little else."""
    name, text = about.blog_name.rstrip(". "), text.rstrip(". ")
    rest = text.removesuffix(name)
    return rest != text and bool(about.title) and about.title in rest and len(rest) - len(about.title) < _SHORT


def _is_label(line: Line, text: str) -> bool:
    if not line.outside(Within.LISTING).strip():
        return True
    if len(text) > _LONGEST_CAPTION:
        return False
    if not line.outside(Within.HEADING).strip():
        return not text.endswith(".")
    if not line.picture or line.goes_on:
        return False
    is_alt = _letters(text) == _letters(attribute(line.picture, "alt"))
    is_unfinished = len(text) < 2 * _SHORT and not _ENDS_AS_PROSE.search(text[-20:])
    return is_alt or is_unfinished or not _letters(line.outside(Within.SET_APART))


def _is_sentence(text: str) -> bool:
    return text.count(" ") >= 3 and text.endswith((".", "!", "?")) and not text.endswith("...")


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text).casefold()
