"""How well a post that matches a search answers it."""

import math
from collections import Counter

from aggregator.rules.terms.queries import Search, Term, wanted
from aggregator.rules.terms.search_text import read_fields

READ_CHARACTERS = 10_000  # of a post's stored text
# BM25's, but for the weight of rare words: every post that is ranked holds all the words, and it gained nothing.
SATURATION, LENGTH_SHARE, USUAL_WORDS = 1.2, 0.75, 500
IN_TITLE, IN_TAGS, OF_TITLE, DISCUSSED = 1.5, 0.5, 0.5, 0.1


def relevance(search: Search, stored: str, language: str, mentions: int) -> float:
    """A term in the title counts for more than any number in the text, and most in a title that says little else."""
    fields, terms = read_fields(stored), wanted(search)
    title, tags, text = (Counter(field.split()) for field in fields)
    enough = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * text.total() / USUAL_WORDS)
    score = DISCUSSED * math.log1p(mentions)
    for term in terms:
        in_title, in_tags, in_text = (
            _count(term, field, words, language) for field, words in zip(fields, (title, tags, text), strict=True)
        )
        score += (IN_TITLE * bool(in_title) + IN_TAGS * bool(in_tags) + in_text / (in_text + enough)) / len(terms)
        score += OF_TITLE * in_title * len(term.words) / max(title.total(), 1)
    return score


def _count(term: Term, field: str, words: Counter[str], language: str) -> int:
    if term.is_exact:
        return field.count(term.needle)
    core = term.core(language)
    return sum(count for word, count in words.items() if core in word and term.accepts(word, language))
