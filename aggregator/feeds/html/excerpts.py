"""Finds the opening of a post's own prose, for its excerpt.

Captions, credits, dates and "read more" links are recognised by their structure, never by the words of one language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import regex

from aggregator.core.addresses import comparable_url, host_of
from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.feeds.html.content import Content
from aggregator.feeds.html.formulas.delimiters import find_formulas, may_hold_tex
from aggregator.feeds.html.formulas.excerpts import with_formulas_written_out, without_cut_formula
from aggregator.feeds.html.leaked_markup import has_leaked_markup, without_leaked_markup
from aggregator.feeds.html.lines import Line, Markup, lines_of
from aggregator.feeds.html.text import letters_of
from aggregator.feeds.html.tree import Node, attribute

_MAX_LINES = 200

# These lengths are in characters.
_LABEL_LENGTH = 50  # Text that is shorter than this is more likely a label than a sentence.
_MAX_UNFINISHED_CAPTION_LENGTH = 100
_MAX_CAPTION_LENGTH = 150
_MAX_CREDIT_LENGTH = 200
_SURELY_PROSE_LENGTH = 200
_LINE_SAMPLE_LENGTH = 400  # Only this much of a line is compared with the title.
_CONTENT_SAMPLE_LENGTH = 1000  # Only this much of the content is compared with the summary.
_ENDING_LENGTH = 20  # A line's closing punctuation is looked for in this much of its end.

_HIDDEN_LETTERS_COMPARED = 8
_OPENING_LETTERS_COMPARED = 30
_MIN_SPACES_IN_SENTENCE = 3
_MIN_SPACES_IN_PLAIN_RUN = 16

_FULL_STOP = r"[.!?…。！？।॥۔؟։።]"
# A sentence ends at a stop, any closing quotes or brackets, and a space. Chinese and Japanese stops need no space.
_SENTENCE_END = re.compile(rf"{_FULL_STOP}[\"'”’»」)\]]*(?=\s|\Z)|[。！？]")
_CLOSING_PUNCTUATION = re.compile(rf"(?:{_FULL_STOP}|[,:;，：、،])\W*\Z")
# Platforms end a text that they have cut with "[…]", "(...)" or "… Continue reading →".
_TRUNCATION_MARK = re.compile(r"\s?(?:[\[(](?:…|\.\.\.)[\])]|(?:…|\.\.\.)\s[^.…]{1,30}[→»›])\Z")
_URL = re.compile(r"https?://\S+")
_WORD_CHARACTER = regex.compile(r"[\w\u200d]")  # Unlike that of `re`, this "\w" matches vowel signs.


@dataclass(frozen=True, slots=True)
class ExcerptContext:
    """Holds the names and addresses by which a credit line or a "read more" link is recognised."""

    title: str
    blog_name: str
    site_url: str
    post_urls: tuple[str, ...]
    base: str


def opening_prose(summary: Content | None, content: Content, context: ExcerptContext, length: int) -> str:
    """Returns at least `length` characters of a post's opening, if it has so many.

    Its formulas are written out as text, and marked for `shorten_between_formulas`. Only a post that shows a sign of
    any pays for that.
    """
    opening = _opening(summary, content, context, length)
    has_marked_formulas = content.has_marked_formulas or (summary and summary.has_marked_formulas)
    has_sign_of_tex = may_hold_tex(opening) and ("\\" in opening or find_formulas(opening, with_doubtful=True))
    if not (has_marked_formulas or has_sign_of_tex):
        return opening
    summary = summary and replace(summary, body=with_formulas_written_out(summary.body))
    content = replace(content, body=with_formulas_written_out(content.body))
    return without_cut_formula(_opening(summary, content, context, length))


def _opening(summary: Content | None, content: Content, context: ExcerptContext, length: int) -> str:
    """Prefers the summary, unless a platform generated it by dropping the tags from the start of the content.

    Such a summary includes captions and hidden text, which can only be told apart in the content.
    """
    from_summary = _prose(summary.body, context, length) if summary else ""
    if not from_summary:
        return _prose(content.body, context, length)

    summary_letters = letters_of(from_summary[: 4 * length])
    if _includes_hidden_text(summary_letters, content):
        return _prose(content.body, context, length)

    summary_start = summary_letters[:_OPENING_LETTERS_COMPARED]
    content_sample = content.body.text().lstrip()[:_CONTENT_SAMPLE_LENGTH]
    is_generated = _first_letters(content_sample, len(summary_start)) == summary_start
    if not is_generated:
        return from_summary

    from_content = _prose(content.body, context, length)
    if from_content and not letters_of(from_content).startswith(summary_start):
        return from_content  # The summary starts with something that is not prose.
    return from_content if _is_cut_from(from_summary, from_content) else from_summary


def _is_cut_from(summary: str, content: str) -> bool:
    """Returns whether a summary is the content's start, cut inside a word, or inside a sentence with no mark."""
    kept = summary.removesuffix("…").removesuffix("...").rstrip(" \ufffd")
    if content.startswith(kept) and _WORD_CHARACTER.match(content, len(kept)):
        return not _ends_with_punctuation(kept)
    is_unmarked = kept == summary and not _ends_with_punctuation(summary)
    return is_unmarked and letters_of(content).startswith(letters_of(summary))


def _includes_hidden_text(summary_letters: str, content: Content) -> bool:
    for hidden_text in content.hidden_texts:
        start = letters_of(hidden_text)[:_HIDDEN_LETTERS_COMPARED]
        if len(start) == _HIDDEN_LETTERS_COMPARED and start in summary_letters:
            return True
    return False


def _prose(body: Node, context: ExcerptContext, length: int) -> str:
    """Returns the first lines of prose, joined. Headings, code and likely captions are used only if there is none."""
    prose_lines: list[str] = []
    other_lines: list[str] = []
    for text, is_prose in _classified_lines(body, context):
        if not is_prose:
            other_lines.append(text)
            continue
        prose_lines.append(text)
        so_far = " ".join(prose_lines)
        if shorten(so_far, length) != so_far:
            break
    text = " ".join(prose_lines or other_lines)
    return text[:-_LABEL_LENGTH] + _TRUNCATION_MARK.sub("…", text[-_LABEL_LENGTH:])


def _classified_lines(body: Node, context: ExcerptContext) -> Iterator[tuple[str, bool]]:
    """Yields each line's text and whether it is prose. Skips the title, rows of links, dates and credits."""
    title_letters = letters_of(context.title)
    is_first = True  # This stays true until a line of prose has been seen.
    lines = lines_of(body, lambda link: _links_to_post(link, context))
    for line in islice(lines, _MAX_LINES):
        text = _without_link_to_post(line, is_first)
        if "<" in text and has_leaked_markup(line.text_outside(Markup.CODE)):
            text = without_leaked_markup(text)
        text = clean_line(text)
        if not text:
            continue
        if len(text) > _SURELY_PROSE_LENGTH + len(context.title) and _has_long_plain_run(line):
            is_first = False
            yield text, True
            continue

        letters = letters_of(text[:_LINE_SAMPLE_LENGTH])
        repeats_title = bool(letters) and letters == title_letters
        if repeats_title or _is_links_or_date(line, text) or _is_credit(text, context):
            continue
        if letters and not _is_heading_code_or_caption(line, text):
            is_first = False
            yield text, True
        elif text.strip(".…[]() "):
            yield text, False


def _links_to_post(link: Node, context: ExcerptContext) -> bool:
    # A credit line links the title and then the blog. Behind a click counter, the address alone would not show it.
    after_next = link.next.next if link.next else None
    if after_next and after_next.tag == "a" and context.title and clean_line(link.text()) == context.title:
        return True
    url = web_url(attribute(link, "href"), context.base).partition("#")[0]
    if not url or not any(is_same_page(url, post_url) for post_url in context.post_urls):
        return False
    # A link blog's post has the address of the page that it discusses, and links to that page in mid-sentence.
    is_on_blog = not context.site_url or host_of(url) == host_of(context.site_url)
    return is_on_blog or link.next is None


def is_same_page(url: str, other: str) -> bool:
    if url == other:
        return True
    # Comparing addresses properly is slow, and most can be told apart by the last three characters of their paths.
    path_ending = url.partition("?")[0].removesuffix("index.html").removesuffix(".html").rstrip("/")[-3:]
    may_be_same = path_ending in other or "%" in url + other
    return may_be_same and comparable_url(url) == comparable_url(other)


def _without_link_to_post(line: Line, is_first: bool) -> str:
    """Returns a line's text without a short sentence that links to the post, such as "Read on"."""
    link_index = line.first_run_in(Markup.LINK_TO_POST)
    if link_index is None:
        return line.text
    before = Line(line.runs[:link_index]).text.rstrip()
    after = Line(line.runs[link_index:]).text_outside(Markup.LINK).strip()

    max_after = _LABEL_LENGTH if is_first else _MAX_CREDIT_LENGTH
    link_opens_the_prose = is_first and not before and _is_sentence(after)
    if len(after) > max_after or link_opens_the_prose:
        return line.text

    sentence_start = max((stop.end() for stop in _SENTENCE_END.finditer(before)), default=0)
    is_cut_in_first_sentence = is_first and sentence_start == 0 and not letters_of(after)
    if is_cut_in_first_sentence or len(before) - sentence_start > _LABEL_LENGTH:
        return before
    return before[:sentence_start]


def _has_long_plain_run(line: Line) -> bool:
    return any(not markup and text.count(" ") >= _MIN_SPACES_IN_PLAIN_RUN for text, markup in line.runs)


def _is_links_or_date(line: Line, text: str) -> bool:
    """Returns whether a line is only a row of links, a bare address or a date."""
    other_letters = letters_of(_URL.sub("", line.text_outside(Markup.LINK, Markup.TIME)))
    has_time = line.first_run_in(Markup.TIME) is not None
    if has_time and not _ends_with_punctuation(text):
        return len(other_letters) < _LABEL_LENGTH
    if other_letters:
        return False
    longest_run = max(len(_URL.sub("", run_text).strip()) for run_text, _ in line.runs)
    return longest_run < _LABEL_LENGTH and bool(letters_of(text)) and not _is_sentence(text)


def _is_credit(text: str, context: ExcerptContext) -> bool:
    """Returns whether a line says little but the title and then the blog: "The post TITLE appeared first on BLOG."."""
    text = text.rstrip(". ")
    before_name = text.removesuffix(context.blog_name.rstrip(". "))
    if before_name == text or not context.title:
        return False
    return context.title in before_name and len(before_name) - len(context.title) < _LABEL_LENGTH


def _is_heading_code_or_caption(line: Line, text: str) -> bool:
    if not line.text_outside(Markup.CODE_OR_TABLE, Markup.LINK_CARD).strip():
        return True
    if len(text) > _MAX_CAPTION_LENGTH:
        return False
    if not line.text_outside(Markup.HEADING).strip():
        return not text.endswith(".")
    if not line.picture_before or line.continues:
        return False
    repeats_alt_text = letters_of(text) == letters_of(attribute(line.picture_before, "alt"))
    is_unfinished = len(text) < _MAX_UNFINISHED_CAPTION_LENGTH and not _ends_with_punctuation(text)
    is_all_set_apart = not letters_of(line.text_outside(Markup.SET_APART))
    return repeats_alt_text or is_unfinished or is_all_set_apart


def _ends_with_punctuation(text: str) -> bool:
    return bool(_CLOSING_PUNCTUATION.search(text[-_ENDING_LENGTH:]))


def _is_sentence(text: str) -> bool:
    return text.count(" ") >= _MIN_SPACES_IN_SENTENCE and text.endswith((".", "!", "?")) and not text.endswith("...")


def _first_letters(text: str, count: int) -> str:
    """Returns the first letters of a text, which are nearly always found in a short start of it."""
    letters = letters_of(text[: 4 * count])
    return (letters if len(letters) >= count else letters_of(text))[:count]
