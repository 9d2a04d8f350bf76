"""Makes the text that is stored for search, which has these fields:

    title | author | tags | text | further terms | the blog's name

Each word is folded and has a space on both sides, so a phrase is found by plain containment, and never across a |.
The further terms start with a sign that no word has: the stemmers used, the stems that differ from their words, and
the title's stems.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

import regex

from aggregator.core.words import IGNORED, TYPOGRAPHY, UNSPACED, fold, split
from aggregator.feeds.html.text import plain_text
from aggregator.rules.terms.spellings import one_spelling, readings
from aggregator.rules.terms.stems import other_stems, stem, stemmer_of

VERSION = 2  # Raise this when the text or a stem would come out differently. Stored posts are then indexed again.
# These are the signs with which the further terms start.
STEMMER = "¤"
STEM = "·"
IN_TITLE = "§"
MAX_SEARCHED_CHARACTERS = 200_000
MAX_FOLDED_CHARACTERS = 3 * MAX_SEARCHED_CHARACTERS  # Folding can make many letters of one.
# This matches the signs of names such as C++ and C#. The sign comes first, so that the search for it is quick.
LETTER_WITH_SIGN = re.compile(r"\+(?<=\b[a-z]\+)\+|#(?<=\b[a-z]#)(?![a-z])")
# This matches a word as it stands in a text, before it is put in lower case.
WRITTEN_WORD = regex.compile(
    rf"(?i:\b[a-z](?:\+\+|#(?![a-z])))|{UNSPACED}\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--{UNSPACED}]+",
    regex.V1,
)
MARKS_OF_A_CUT = " .…[]()"
SIGNS = {"++": "plusplus ", "#": "sharp "}


class SearchedColumns(NamedTuple):
    """The columns of a post from which its stored text is made, and the text that was read from its page."""

    title: str
    author: str
    tags: list[str]
    content_html: str
    language: str
    page_text: str = ""

    def text(self) -> str:
        return whole_text(plain_text(self.content_html), self.page_text)

    def words(self) -> str:
        return post_words(self.title, self.author, self.tags, self.text(), self.language)


class Fields(NamedTuple):
    """The fields of a stored text that ranking and learning read."""

    title: str
    author: str
    tags: str
    text: str


def whole_text(feed_text: str, page_text: str) -> str:
    """Returns all of a post's text. Its feed's summary comes first, unless that was cut from the page's article."""
    if not page_text:
        return feed_text
    if feed_text.rstrip(MARKS_OF_A_CUT) in page_text:
        return page_text
    return f"{feed_text} {page_text}"


def spelt_words(text: str) -> list[str]:
    """Returns the words of a text in lower case, with their accents."""
    return split(lower_case(text))


def lower_case(text: str) -> str:
    """Returns a text in lower case, in one spelling, with its accents kept and the signs of C++ and C# spelt out."""
    text = TYPOGRAPHY.sub(" ", text)
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", text).casefold()
        text = one_spelling(IGNORED.sub("", text))
    if "#" in text or "++" in text:
        text = LETTER_WITH_SIGN.sub(lambda sign: SIGNS[sign[0]], text)
    return text


def searchable(*fields: str) -> str:
    """Returns the given fields as they are stored, with no further terms."""
    return "|".join(_spaced(_stored_words(field)) for field in fields)


def blog_words(name: str, description: str, addresses: Sequence[str], language: str) -> str:
    """Returns a blog's stored text: its name, its description, its addresses, and the stems that differ."""
    stems = {other_stems(language)[word] for word in _stored_words(name, description)}
    return f"{searchable(name, description, *addresses)}|{_signed(STEM, sorted(stems))} "


def post_words(title: str, author: str, tags: Sequence[str], text: str, language: str) -> str:
    """Returns a post's stored text, all but the blog's name."""
    title_words = _stored_words(title)
    fields = [title_words, _stored_words(author), _stored_words(*tags), _stored_words(text[:MAX_SEARCHED_CHARACTERS])]
    plain = "|".join(map(_spaced, fields))[:MAX_FOLDED_CHARACTERS]

    # `map` is used for its speed, because this runs for every word of every post that is stored.
    distinct_words = set().union(*fields)
    initials = set(map(itemgetter(0), distinct_words))
    stems = set(map(other_stems(language).__getitem__, distinct_words))

    stemmers = {stemmer_of(initial, language) for initial in initials}
    title_stems = {stem(word, language) for word in title_words}
    return f"{plain}|{_signed(STEMMER, stemmers)}{_signed(STEM, stems)}{_signed(IN_TITLE, title_stems)} "


def _stored_words(*texts: str) -> list[str]:
    """Returns the words of each reading of each text. A comma keeps a phrase from running from one into the next."""
    words: list[str] = []
    for text in texts:
        for reading in readings(text):
            words += spelt_words(reading)
            words.append(",")
    return words[:-1]


def _signed(sign: str, terms: Iterable[str]) -> str:
    """Returns the terms that are not empty, each after a space and the sign."""
    return f" {sign}".join(["", *filter(None, terms)])


def words_of_each(posts: dict[int, SearchedColumns]) -> dict[int, str]:
    return {post_id: post.words() for post_id, post in posts.items()}


def read_fields(stored: str) -> Fields:
    """Splits a stored text, or the start of one. A field that was cut off is empty."""
    title, _, rest = stored.partition("|")
    author, _, rest = rest.partition("|")
    tags, _, rest = rest.partition("|")
    text, _, _ = rest.partition("|")
    return Fields(title, author, tags, text)


def _spaced(words: Iterable[str]) -> str:
    """Returns the words folded, with a space on both sides of each."""
    return fold(" ".join(["", *words, ""]))
