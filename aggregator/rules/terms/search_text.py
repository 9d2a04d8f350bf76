"""The text that is stored for search.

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

from aggregator.core.words import IGNORED, TYPOGRAPHY, fold, split
from aggregator.feeds.html.text import plain_text
from aggregator.rules.terms.stems import other_stems, stem, stemmer_of

VERSION = 1  # raise it when this text or a stem would come out differently, and stored posts are indexed again
STEMMER, STEM, IN_TITLE = "¤", "·", "§"
SEARCHED_CHARACTERS = 200_000
# C++ and C#. The sign comes first, so that the search for it is quick.
LETTER_WITH_SIGN = re.compile(r"\+(?<=\b[a-z]\+)\+|#(?<=\b[a-z]#)(?![a-z])")
SIGNS = {"++": "plusplus ", "#": "sharp "}


class Written(NamedTuple):
    """What a stored post's words come from."""

    title: str
    author: str
    tags: list[str]
    content_html: str
    language: str

    def words(self) -> str:
        return post_words(self.title, self.author, self.tags, plain_text(self.content_html), self.language)


class Fields(NamedTuple):
    title: str
    tags: str
    text: str


def spelt_words(text: str) -> list[str]:
    return split(lower_case(text))


def lower_case(text: str) -> str:
    """It keeps its accents."""
    text = TYPOGRAPHY.sub(" ", text)
    text = text.lower() if text.isascii() else IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold())
    if "#" in text or "++" in text:
        text = LETTER_WITH_SIGN.sub(lambda sign: SIGNS[sign[0]], text)
    return text


def searchable(*fields: str) -> str:
    return "|".join(_spaced(spelt_words(field)) for field in fields)


def post_words(title: str, author: str, tags: Sequence[str], text: str, language: str) -> str:
    """All but the blog's name. Folding can make many letters of one, so the result is bounded too."""
    in_title = spelt_words(title)
    in_tags = [word for tag in tags for word in (*spelt_words(tag), ",")]
    fields = in_title, spelt_words(author), in_tags, spelt_words(text[:SEARCHED_CHARACTERS])
    distinct = set().union(*fields)
    further = {
        STEMMER: {stemmer_of(letter, language) for letter in set(map(itemgetter(0), distinct))},
        STEM: set(map(other_stems(language).__getitem__, distinct)),
        IN_TITLE: {stem(word, language) for word in in_title},
    }
    plain = "|".join(map(_spaced, fields))[: 3 * SEARCHED_CHARACTERS]
    return f"{plain}|" + "".join(f" {sign}".join(["", *filter(None, terms)]) for sign, terms in further.items()) + " "


def words_of_each(posts: dict[int, Written]) -> dict[int, str]:
    return {post_id: post.words() for post_id, post in posts.items()}


def read_fields(stored: str) -> Fields:
    """Of stored text, or of its start."""
    title, _, tags, text = [*stored.split("|", 4), "", "", ""][:4]
    return Fields(title, tags, text)


def _spaced(words: Iterable[str]) -> str:
    return fold(" ".join(["", *words, ""]))
