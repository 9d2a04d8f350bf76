"""Scores how well a post that matches a search answers it."""

import math
from collections import Counter

from aggregator.rules.terms.queries import Search, Term, wanted
from aggregator.rules.terms.search_text import read_fields

READ_CHARACTERS = 10_000  # This much of a post's stored text is read.

# The text is scored as by BM25, but rare words get no extra weight: every post that is ranked holds all the words, and
# that weight gained nothing.
SATURATION = 1.2  # This is BM25's k1.
LENGTH_SHARE = 0.75  # This is BM25's b.
USUAL_WORDS = 500  # This stands for the mean length of a post.

TITLE_SCORE = 1.5
TAG_SCORE = 0.5
TITLE_SHARE_SCORE = 0.5  # A term earns this in proportion to how much of the title it makes up.
MENTIONS_SCORE = 0.1


def relevance(search: Search, stored: str, language: str, mentions: int) -> float:
    """Returns the score of a post with the given stored text.

    A term in the title counts for more than any number in the text, and most in a title that says little else.
    """
    fields = read_fields(stored)
    title_words = Counter(fields.title.split())
    tag_words = Counter(fields.tags.split())
    text_words = Counter(fields.text.split())
    count_for_half_score = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * text_words.total() / USUAL_WORDS)

    terms = wanted(search)
    score = MENTIONS_SCORE * math.log1p(mentions)
    for term in terms:
        in_title = _count(term, fields.title, title_words, language)
        in_tags = _count(term, fields.tags, tag_words, language)
        in_text = _count(term, fields.text, text_words, language)
        title_score = TITLE_SCORE if in_title else 0
        tag_score = TAG_SCORE if in_tags else 0
        text_score = in_text / (in_text + count_for_half_score)
        score += (title_score + tag_score + text_score) / len(terms)
        score += TITLE_SHARE_SCORE * in_title * len(term.words) / max(title_words.total(), 1)
    return score


def _count(term: Term, field: str, words: Counter[str], language: str) -> int:
    """Returns how often a term occurs in a field, whose words are counted in `words`."""
    if term.is_exact:
        return field.count(term.needle)
    core = term.core(language)
    return sum(count for word, count in words.items() if core in word and term.accepts(word, language))
