"""The stretch of a post that shows why a search found it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import regex

from aggregator.core.text import shorten
from aggregator.core.words import UNSPACED, fold, split
from aggregator.rules.terms.queries import Search, Term, wanted
from aggregator.rules.terms.search_text import lower_case, spelt_words

LENGTH, LEAD, REACH = 240, 60, 160  # characters: in all, before the first match, and from that to the last
BLOCK, MOST_BLOCKS = 500, 4  # the text is looked at in blocks, and only a few of those that hold a match are read
MOST_HITS = 20
WRITTEN_WORD = regex.compile(
    rf"(?i:\b[a-z](?:\+\+|#(?![a-z])))|{UNSPACED}\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--{UNSPACED}]+",
    regex.V1,
)


@dataclass(frozen=True)
class Match:
    """In code points. The character at `end` is not part of it."""

    start: int
    end: int


class Snippet(NamedTuple):
    text: str
    matches: list[Match]


class Hit(NamedTuple):
    start: int
    end: int
    term: Term


def snippet(search: Search, text: str, others: list[str], language: str) -> Snippet:
    """From the text; or else from the first of the others, such as the title, that has a match."""
    for source in (text, *others):
        if hits := _best_stretch(wanted(search), source, language):
            return _around(hits, source)
    return Snippet(shorten(text or others[0], LENGTH), [])


def _best_stretch(terms: list[Term], text: str, language: str) -> list[Hit]:
    """The first that has as many different terms as any."""
    best: list[Hit] = []
    blocks_read = 0
    for start in range(0, len(text), BLOCK):
        end = start + BLOCK + REACH
        present = _present(terms, text[start:end], language)
        if len(present) > _variety(best):
            hits = sorted(_hits(present, text, start, end, language))
            for place, first in enumerate(hits):
                stretch = [it for it in hits[place : place + MOST_HITS] if it.start <= first.start + REACH]
                best = max(best, stretch, key=_variety)
            blocks_read += 1
        if blocks_read == MOST_BLOCKS or _variety(best) == len(terms):
            break
    return best


def _present(terms: list[Term], block: str, language: str) -> list[Term]:
    """Far quicker to tell than where they are."""
    lowered = lower_case(block)
    folded = fold(lowered)
    if not (cores := {term: core for term in terms if (core := term.core(language)) in folded}):
        return []
    spelt = split(lowered)
    stored = fold(" ".join(["", *spelt, ""]))
    words = dict(zip(spelt, stored.split(), strict=False))

    def has(term: Term) -> bool:
        if term.is_exact:
            return term.needle in stored
        return any(term.accepts(word, language) for word, plain in words.items() if cores[term] in plain)

    return list(filter(has, cores))


def _variety(hits: list[Hit]) -> int:
    return len({hit.term for hit in hits})


def _hits(terms: list[Term], text: str, start: int, end: int, language: str) -> Iterator[Hit]:
    found = list(WRITTEN_WORD.finditer(text, start, end))[bool(start) : -1 if end < len(text) else None]  # none is cut
    written = [(it, word) for it in found for word in ([it[0].lower()] if _is_plain(it[0]) else spelt_words(it[0]))]
    for term in terms:
        size, core = len(term.words), term.core(language)
        for at, (first, word) in enumerate(written[: max(len(written) - size + 1, 0)]):
            may_start = core in word or not word.isascii()
            if may_start and all(term.accepts(written[at + place][1], language, place) for place in range(size)):
                yield Hit(first.start(), written[at + size - 1][0].end(), term)


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalnum()


def _around(hits: list[Hit], text: str) -> Snippet:
    start = 0
    if hits[0].start > LEAD:
        start = text.find(" ", hits[0].start - LEAD, hits[0].start) + 1 or hits[0].start
    opening, last = "…" if start else "", max(hit.end for hit in hits)
    shown = opening + text[start:last] + shorten(text[last:], max(LENGTH - (last - start), 1))
    matches: list[Match] = []
    for hit in hits:
        match = Match(hit.start - start + len(opening), hit.end - start + len(opening))
        if matches and match.start < matches[-1].end:
            earlier = matches.pop()
            match = Match(earlier.start, max(earlier.end, match.end))
        matches.append(match)
    return Snippet(shown, matches)
