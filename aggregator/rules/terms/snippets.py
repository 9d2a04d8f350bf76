"""Picks the stretch of a post that shows why a search found it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from aggregator.core.text import shorten
from aggregator.core.words import fold, split
from aggregator.rules.terms.queries import Search, Term, wanted_terms
from aggregator.rules.terms.search_text import WRITTEN_WORD, lower_case, spelt_words
from aggregator.rules.terms.spellings import readings

SNIPPET_CHARACTERS = 240
MAX_LEAD_CHARACTERS = 60  # This much is shown before the first match.
MAX_STRETCH_CHARACTERS = 160  # The last match that is shown starts within this distance of the first.
MAX_HITS = 20
# The text is looked at in blocks, and only a few of the blocks that hold a match are read word by word.
BLOCK_CHARACTERS = 500
MAX_BLOCKS_READ = 4


@dataclass(frozen=True)
class Match:
    """Where a term stands in a snippet, counted in code points. The character at `end` is not part of it."""

    start: int
    end: int


class Snippet(NamedTuple):
    text: str
    matches: list[Match]


class Hit(NamedTuple):
    """Where a term stands in the whole text."""

    start: int
    end: int
    term: Term


class PlacedWord(NamedTuple):
    """A word in lower case, and where it stands in the whole text."""

    word: str
    start: int
    end: int


def snippet(search: Search, text: str, other_texts: list[str], language: str) -> Snippet:
    """Returns a snippet of the text, or else of the first of the other texts, such as the title, that has a match."""
    for source in (text, *other_texts):
        stretches = [_best_stretch(wanted_terms(search), reading, language) for reading in readings(source)]
        if hits := max(stretches, key=_term_count):
            return _snippet_around(hits, source)
    return Snippet(shorten(text or other_texts[0], SNIPPET_CHARACTERS), [])


def _best_stretch(terms: list[Term], text: str, language: str) -> list[Hit]:
    """Returns the hits of the first stretch of the text that has as many different terms as any."""
    best: list[Hit] = []
    blocks_read = 0
    for start in range(0, len(text), BLOCK_CHARACTERS):
        end = start + BLOCK_CHARACTERS + MAX_STRETCH_CHARACTERS
        present = _terms_in(terms, text[start:end], language)
        if len(present) > _term_count(best):
            hits = sorted(_hits(present, _words_between(text, start, end), language))
            for index, first in enumerate(hits):
                following = hits[index : index + MAX_HITS]
                stretch = [hit for hit in following if hit.start <= first.start + MAX_STRETCH_CHARACTERS]
                if _term_count(stretch) > _term_count(best):
                    best = stretch
            blocks_read += 1
        if blocks_read == MAX_BLOCKS_READ or _term_count(best) == len(terms):
            break
    return best


def _terms_in(terms: list[Term], block: str, language: str) -> list[Term]:
    """Returns the terms that a block holds, which is far quicker to tell than where they are."""
    lowered = lower_case(block)
    folded_block = fold(lowered)
    likely_terms = [term for term in terms if term.core(language) in folded_block]
    if not likely_terms:
        return []
    words = split(lowered)
    stored = fold(" ".join(["", *words, ""]))
    folded_words = dict(zip(words, stored.split(), strict=False))

    def is_present(term: Term) -> bool:
        if term.is_exact:
            return term.needle in stored
        core = term.core(language)
        return any(term.accepts(word, language) for word, folded in folded_words.items() if core in folded)

    return [term for term in likely_terms if is_present(term)]


def _term_count(hits: list[Hit]) -> int:
    return len({hit.term for hit in hits})


def _words_between(text: str, start: int, end: int) -> list[PlacedWord]:
    """Returns the words of a block, without the one at either edge that the block may have cut in two."""
    matches = list(WRITTEN_WORD.finditer(text, start, end))
    if start > 0:
        matches = matches[1:]
    if end < len(text):
        matches = matches[:-1]
    words = []
    for match in matches:
        written = match[0]
        is_plain = written.isascii() and written.isalnum()
        for word in [written.lower()] if is_plain else spelt_words(written):
            words.append(PlacedWord(word, match.start(), match.end()))
    return words


def _hits(terms: list[Term], words: list[PlacedWord], language: str) -> Iterator[Hit]:
    for term in terms:
        length = len(term.words)
        core = term.core(language)
        for index in range(len(words) - length + 1):
            first = words[index]
            if first.word.isascii() and core not in first.word:
                continue  # Folding leaves such a word as it is, so it cannot match.
            run = words[index : index + length]
            if all(term.accepts(placed.word, language, place) for place, placed in enumerate(run)):
                yield Hit(first.start, run[-1].end, term)


def _snippet_around(hits: list[Hit], text: str) -> Snippet:
    start = _snippet_start(hits[0], text)
    opening = "…" if start else ""
    hits_end = max(hit.end for hit in hits)
    characters_left = max(SNIPPET_CHARACTERS - (hits_end - start), 1)
    shown = opening + text[start:hits_end] + shorten(text[hits_end:], characters_left)

    shift = len(opening) - start
    matches: list[Match] = []
    for hit in hits:
        match = Match(hit.start + shift, hit.end + shift)
        if matches and match.start < matches[-1].end:  # Hits that overlap are joined.
            earlier = matches.pop()
            match = Match(earlier.start, max(earlier.end, match.end))
        matches.append(match)
    return Snippet(shown, matches)


def _snippet_start(first: Hit, text: str) -> int:
    """Returns the start of a word a little before the first hit, or that of the hit if no space comes before it."""
    if first.start <= MAX_LEAD_CHARACTERS:
        return 0
    space = text.find(" ", first.start - MAX_LEAD_CHARACTERS, first.start)
    return first.start if space == -1 else space + 1
