"""Reads what a searcher types: words, "phrases", beginnings*, -exclusions and OR."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from aggregator.core.words import fold
from aggregator.rules.terms.search_text import spelt_words
from aggregator.rules.terms.spellings import readings
from aggregator.rules.terms.stems import other_stems, stem

MAX_QUERY_CHARACTERS = 300
MAX_TERMS = 20
QUOTES = '"“”„«»「」'
TERM = re.compile(rf"(?P<minus>(?<!\S)-)?(?:[{QUOTES}](?P<quoted>[^{QUOTES}]*)[{QUOTES}]|(?P<bare>[^\s{QUOTES}]+))")
OR = "OR"


@dataclass(frozen=True, order=True)
class Term:
    """One word, phrase or beginning of a search."""

    spelt: str  # This is one word or several, in lower case and with their accents.
    is_exact: bool = False  # If this is set, other forms of the word do not match.
    is_beginning: bool = False

    def __str__(self) -> str:
        if self.is_beginning:
            return self.spelt.replace(" ", "-") + "*"
        return f'"{self.spelt}"' if self.is_exact else self.spelt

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


@dataclass(frozen=True, order=True)
class Clause:
    """One demand of a search: that a post has at least one of these terms or, if it is excluded, none of them."""

    terms: tuple[Term, ...]
    is_excluded: bool = False

    def __str__(self) -> str:
        if self.is_excluded:
            return " ".join(f"-{term}" for term in self.terms)
        return f" {OR} ".join(map(str, self.terms))


Search = tuple[Clause, ...]  # A post must meet every clause.


class TypedTerm(NamedTuple):
    """A term as it stands in a query."""

    readings: tuple[Term, ...]  # There are two if it has a half-space, and otherwise one.
    is_excluded: bool
    follows_or: bool
    start: int  # These two leave out its quotes and its minus.
    end: int


def typed_terms(query: str) -> list[TypedTerm]:
    """Returns a query's terms in order. Words with no space between them, as in `e-mail` or in Chinese, are a phrase.

    OR joins two terms that are not excluded. Anywhere else it is a word like any other.
    """
    matches = [match for match in TERM.finditer(query) if _readings_of(match)]
    found: list[TypedTerm] = []
    follows_or = False
    for index, match in enumerate(matches):
        neighbours = [*matches[:index][-1:], *matches[index + 1 :][:1]]
        can_join = len([neighbour for neighbour in neighbours if not neighbour["minus"]]) == 2
        if match[0] == OR and can_join and not follows_or:
            follows_or = True
            continue
        start, end = match.span("quoted" if match["quoted"] else "bare")
        found.append(TypedTerm(_readings_of(match), bool(match["minus"]), follows_or, start, end))
        follows_or = False
    return found


def _readings_of(match: re.Match[str]) -> tuple[Term, ...]:
    text = match["quoted"] or match["bare"] or ""
    is_quoted = bool(match["quoted"])
    is_beginning = not is_quoted and text.endswith("*")
    found = []
    for reading in readings(text):
        if words := [word for word in spelt_words(reading) if fold(word)]:
            is_exact = is_quoted or len(words) > 1 or is_beginning
            found.append(Term(" ".join(words), is_exact, is_beginning))
    return tuple(found)


@lru_cache(maxsize=64)
def read_search(query: str) -> Search:
    """Returns what a query asks of a post."""
    clauses: list[Clause] = []
    for typed in typed_terms(query):
        if typed.is_excluded:
            clauses += [Clause((term,), is_excluded=True) for term in typed.readings]
        else:
            earlier_terms = clauses.pop().terms if typed.follows_or else ()
            clauses.append(Clause(tuple(sorted({*earlier_terms, *typed.readings}))))
    return tuple(sorted(set(clauses)))


def wanted(search: Search) -> Search:
    """Returns the clauses that a post must meet by what it has, as against what it lacks."""
    return tuple(clause for clause in search if not clause.is_excluded)


def wanted_terms(search: Search) -> list[Term]:
    return [term for clause in wanted(search) for term in clause.terms]


def as_typed(search: Search) -> Search:
    """Returns a search that wants each word only in the form that was typed."""
    exact = [Clause(tuple(replace(term, is_exact=True) for term in clause.terms)) for clause in wanted(search)]
    return (*exact, *(clause for clause in search if clause.is_excluded))


def is_within_limits(query: str) -> bool:
    return len(query) <= MAX_QUERY_CHARACTERS and len({term.readings for term in typed_terms(query)}) <= MAX_TERMS


def checked_query(typed: str) -> str:
    """Returns a query in lower case, and in the order that was typed. Raises ValueError if it asks too much."""
    if not is_within_limits(typed):
        raise ValueError(f"give at most {MAX_TERMS} words or phrases")
    lowered = " ".join(word if word == OR else word.lower() for word in typed.split())
    return lowered if is_within_limits(lowered) else typed


def tidy_query(typed: str) -> str:
    """Returns one spelling for all the queries that find the same posts, or the query as typed if it has none."""
    search = read_search(typed)
    tidy = " ".join(map(str, search))
    return tidy if search and is_within_limits(tidy) and read_search(tidy) == search else typed
