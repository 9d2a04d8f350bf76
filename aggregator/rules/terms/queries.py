"""What a searcher types: words, "phrases", beginnings* and -exclusions."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz.distance import Prefix

from aggregator.core.words import fold
from aggregator.rules.terms.search_text import spelt_words
from aggregator.rules.terms.stems import other_stems, stem

LONGEST_QUERY = 300
MOST_TERMS = 20
QUOTES = '"“”„«»「」'
TERM = re.compile(rf"((?<!\S)-)?(?:[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]|([^\s{QUOTES}]+))")


@dataclass(frozen=True, order=True)
class Term:
    spelt: str  # one word or several, with their accents
    is_exact: bool = False
    is_beginning: bool = False
    is_excluded: bool = False

    def __str__(self) -> str:
        if self.is_beginning:
            body = self.spelt.replace(" ", "-") + "*"
        else:
            body = f'"{self.spelt}"' if self.is_exact else self.spelt
        return f"-{body}" if self.is_excluded else body

    @cached_property
    def words(self) -> list[str]:
        return fold(self.spelt).split()

    @property
    def needle(self) -> str:
        """What stored text contains where it has this term as it was typed."""
        return " ".join(["", *self.words]) + ("" if self.is_beginning else " ")

    def core(self, language: str) -> str:
        """Some letters that every match holds."""
        first = self.words[0]
        root = first if self.is_exact else stem(self.spelt, language)
        return root if root in first else first[: Prefix.similarity(first, root)]

    def accepts(self, word: str, language: str, place: int = 0) -> bool:
        """Whether a word will do at this place in the term."""
        folded, own = fold(word), self.words[place]
        if self.is_beginning and place == len(self.words) - 1:
            return folded.startswith(own)
        if folded == own or self.is_exact:
            return folded == own
        stems = other_stems(language)
        return (stems[word] or folded) in (own, stems[self.spelt])


Search = tuple[Term, ...]  # a post must meet them all


@lru_cache(maxsize=64)
def terms(query: str) -> Search:
    """Words with no space between them, as in `e-mail` or in Chinese, are a phrase."""
    found = set()
    for minus, quoted, bare in TERM.findall(query):
        if words := [word for word in spelt_words(quoted or bare) if fold(word)]:
            is_beginning = bare.endswith("*")
            found.add(Term(" ".join(words), bool(quoted) or len(words) > 1 or is_beginning, is_beginning, bool(minus)))
    return tuple(sorted(found))


def wanted(search: Search) -> list[Term]:
    return [term for term in search if not term.is_excluded]


def tidy_query(typed: str) -> str:
    """One spelling for all queries that find the same."""
    found = terms(typed)
    if len(found) > MOST_TERMS:
        raise ValueError(f"give at most {MOST_TERMS} words or phrases")
    tidy = " ".join(map(str, found))
    return tidy if 0 < len(tidy) <= LONGEST_QUERY and terms(tidy) == found else typed
