"""Scores how well each of some posts answers a search."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from aggregator.rules.terms.queries import Clause, Term
from aggregator.rules.terms.search_text import Fields
from aggregator.rules.terms.stems import stemmer_of

READ_CHARACTERS = 10_000  # This much of a post's stored text is read.
IMAGINED_POSTS = 20  # A site is taken to have this many more posts, so that a word can be rare on a very small one.
MIN_WEIGHT = 0.1

# The text is scored as by BM25.
SATURATION = 2.4  # This is BM25's k1.
LENGTH_SHARE = 0.3  # This is BM25's b.
USUAL_WORDS = 500  # This stands for the mean length of a post.

# A post earns these for all of a search, and each clause's share of them goes by its weight.
PRESENCE_SCORE = 1
TITLE_SCORE = 1.5
AUTHOR_SCORE = 1
TAG_SCORE = 0.5
TEXT_SCORE = 1.5
# It earns these for a title that says nothing else, and for one in which the terms stand side by side.
TITLE_SHARE_SCORE = 0.6
SIDE_BY_SIDE_SCORE = 0.4
MENTIONS_SCORE = 0.1

# Other forms of a word count only under a stemmer whose posts have the word as typed this often, against the likeliest.
MIN_STEMMER_SHARE = 1 / 4

Weights = Mapping[Clause, float]


class ScoredPost(NamedTuple):
    fields: Fields  # The blog's name counts as part of the text.
    language: str
    mentions: int


class Relevance(NamedTuple):
    score: float
    weight: float  # This is the sum of the weights of the clauses that the post meets.


def weight_of(posts_with_clause: int, site_posts: int) -> float:
    """Returns how telling a clause is, which is its inverse document frequency."""
    return max(math.log((site_posts + IMAGINED_POSTS) / (posts_with_clause + 1)), MIN_WEIGHT)


class Forms:
    """Knows which words of some posts are forms of each term.

    A name may look like an inflected word of some other language. So where the posts that have a word as it was typed
    are in one language, what a different language's stemmer makes of it does not count.
    """

    def __init__(self, terms: Sequence[Term], posts: Sequence[ScoredPost], words: Sequence[set[str]]) -> None:
        words_by_language: dict[str, set[str]] = defaultdict(set)
        for post, its_words in zip(posts, words, strict=True):
            words_by_language[post.language] |= its_words
        self._forms: dict[tuple[Term, str], set[str]] = {}
        for term in terms:
            typed = term.words[0]
            languages = [post.language for post, its_words in zip(posts, words, strict=True) if typed in its_words]
            stemmers = Counter(stemmer_of(typed[0], language) for language in languages)
            min_posts = MIN_STEMMER_SHARE * max(stemmers.values(), default=0)
            for language, all_words in words_by_language.items():
                forms = {typed}
                if term.is_beginning or (not term.is_exact and stemmers[stemmer_of(typed[0], language)] >= min_posts):
                    core = term.core(language)
                    forms |= {word for word in all_words if core in word and term.accepts(word, language)}
                self._forms[term, language] = forms

    def count(self, clause: Clause, field: str, counts: Counter[str], language: str) -> int:
        """Returns how often a clause's terms occur in a field, whose words are counted in `counts`."""
        total = 0
        for term in clause.terms:
            if term.is_exact:
                total += field.count(term.needle)
            else:
                total += sum(counts[word] for word in self._forms[term, language])
        return total

    def words_of(self, clause: Clause, language: str) -> set[str]:
        """Returns every word that can be part of a match for the clause."""
        return {word for term in clause.terms for word in (*term.words, *self._forms[term, language])}


def relevance_of_each(weights: Weights, posts: Sequence[ScoredPost]) -> list[Relevance]:
    terms = [term for clause in weights for term in clause.terms]
    cores = {language: {term.core(language) for term in terms} for language in {post.language for post in posts}}
    counts = [[_count_words_with(cores[post.language], field) for field in post.fields] for post in posts]
    forms = Forms(terms, posts, [set().union(*by_field) for by_field in counts])
    return [_relevance(weights, post, by_field, forms) for post, by_field in zip(posts, counts, strict=True)]


def _count_words_with(cores: set[str], field: str) -> Counter[str]:
    """Counts the words of a field that hold any of these runs of letters. No other word can be a form of a term."""
    words_by_start = {}
    for core in cores:
        for found in re.finditer(rf"{re.escape(core)}[^ ]*", field):
            start = field.rfind(" ", 0, found.start()) + 1
            words_by_start[start] = field[start : found.end()]
    return Counter(filter(None, words_by_start.values()))


def _relevance(weights: Weights, post: ScoredPost, counts: list[Counter[str]], forms: Forms) -> Relevance:
    """A term in the title counts for more than any number in the text, and most in a title that says little else."""
    word_count = post.fields.text.count(" ")
    count_for_half_score = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * word_count / USUAL_WORDS)
    score = 0.0
    met_weight = 0.0
    matched_title_words: set[str] = set()
    for clause, weight in weights.items():
        in_title, in_author, in_tags, in_text = (
            forms.count(clause, field, its_counts, post.language)
            for field, its_counts in zip(post.fields, counts, strict=True)
        )
        if not (in_title or in_author or in_tags or in_text):
            continue
        met_weight += weight
        clause_score = PRESENCE_SCORE + TEXT_SCORE * in_text / (in_text + count_for_half_score)
        clause_score += TITLE_SCORE * bool(in_title) + AUTHOR_SCORE * bool(in_author) + TAG_SCORE * bool(in_tags)
        score += clause_score * weight
        if in_title:
            matched_title_words |= forms.words_of(clause, post.language)
    score /= sum(weights.values())

    is_matched = [word in matched_title_words for word in post.fields.title.split()]
    score += TITLE_SHARE_SCORE * sum(is_matched) / max(len(is_matched), 1)
    if len(weights) > 1:
        neighbours = sum(one and other for one, other in pairwise(is_matched))
        score += SIDE_BY_SIDE_SCORE * min(neighbours / (len(weights) - 1), 1)
    return Relevance(score + MENTIONS_SCORE * math.log1p(post.mentions), met_weight)
