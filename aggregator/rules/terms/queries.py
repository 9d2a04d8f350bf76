"""Reads what a searcher types: words, "phrases", beginnings* and -exclusions."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz.distance import Prefix

from aggregator.core.words import fold
from aggregator.rules.terms.search_text import spelt_words
from aggregator.rules.terms.stems import other_stems, stem

MAX_QUERY_CHARACTERS = 300
MAX_TERMS = 20
QUOTES = '"“”„«»「」'
TERM = re.compile(rf"((?<!\S)-)?(?:[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]|([^\s{QUOTES}]+))")


@dataclass(frozen=True, order=True)
class Term:
    """One word, phrase or beginning of a search."""

    spelt: str  # This is one word or several, in lower case and with their accents.
    is_exact: bool = False  # If this is set, other forms of the word do not match.
    is_beginning: bool = False
    is_excluded: bool = False

    def __str__(self) -> str:
        if self.is_beginning:
            body = self.spelt.replace(" ", "-") + "*"
        elif self.is_exact:
            body = f'"{self.spelt}"'
        else:
            body = self.spelt
        return f"-{body}" if self.is_excluded else body

    @cached_property
    def words(self) -> list[str]:
        """Returns its words folded, as they are stored."""
        return fold(self.spelt).split()

    @property
    def needle(self) -> str:
        """Returns what a post's stored text contains if it has this term as it was typed."""
        start = " ".join(["", *self.words])
        return start if self.is_beginning else f"{start} "

    def core(self, language: str) -> str:
        """Returns some letters that every match holds, by which most other words can be ruled out quickly."""
        first = self.words[0]
        root = first if self.is_exact else stem(self.spelt, language)
        if root in first:
            return root
        common_length = Prefix.similarity(first, root)
        return first[:common_length]

    def accepts(self, word: str, language: str, place: int = 0) -> bool:
        """Says whether a word of a post matches the term's word at index `place`."""
        folded = fold(word)
        own = self.words[place]
        if self.is_beginning and place == len(self.words) - 1:
            return folded.startswith(own)
        if folded == own or self.is_exact:
            return folded == own
        stems = other_stems(language)
        root = stems[word] or folded
        return root in (own, stems[self.spelt])


Search = tuple[Term, ...]  # A post must meet every term.


@lru_cache(maxsize=64)
def terms(query: str) -> Search:
    """Returns the terms of a query. Words with no space between them, as in `e-mail` or in Chinese, are a phrase."""
    found = set()
    for minus, quoted, bare in TERM.findall(query):
        words = [word for word in spelt_words(quoted or bare) if fold(word)]
        if words:
            is_beginning = bare.endswith("*")
            is_exact = bool(quoted) or len(words) > 1 or is_beginning
            found.add(Term(" ".join(words), is_exact, is_beginning, is_excluded=bool(minus)))
    return tuple(sorted(found))


def wanted(search: Search) -> list[Term]:
    """Returns the terms that a post must have, as against those that it must not."""
    return [term for term in search if not term.is_excluded]


def tidy_query(typed: str) -> str:
    """Returns one spelling for all the queries that find the same posts, or the query as typed if it has none."""
    found = terms(typed)
    if len(found) > MAX_TERMS:
        raise ValueError(f"give at most {MAX_TERMS} words or phrases")
    tidy = " ".join(map(str, found))
    if 0 < len(tidy) <= MAX_QUERY_CHARACTERS and terms(tidy) == found:
        return tidy
    return typed
