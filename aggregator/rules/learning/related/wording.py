"""Turns some posts into terms that can be compared, and says how much each term tells of a post's subject.

A term tells more the rarer it is. But "shortly" and "whom" are rare too, and name no subject. A post that is about
something repeats its name or has it in its title, so a term also tells more the oftener the site's posts do that.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from aggregator.rules.learning.related.boilerplate import without_boilerplate
from aggregator.rules.learning.subject_terms import terms
from aggregator.rules.learning.usage import RARITY_EXPONENT, RARITY_SMOOTHING, TITLE_WEIGHT, Usage, Vector

OPENING_TERMS = 60  # These count twice, because a post tends to open with its subject.
MAX_WEIGHED_TERMS = 700
# Rarity is scaled as if at least this many posts had been counted, so that a handful can make no word look rare.
MIN_POSTS_FOR_RARITY = 100
MIN_HOLDERS = 2  # A term of one post is taken to be no rarer than one that two posts share.
# A term of which little is known is taken to be stressed in this many of so many more posts.
IMAGINED_STRESSES = 0.3
IMAGINED_POSTS = 2


class WrittenPost(NamedTuple):
    """A post with the folded words of its title and of the start of its text."""

    id: int
    title: str
    text: str
    language: str
    blog: int
    listed_at: datetime


class TermWeight(NamedTuple):
    rarity: float  # This runs from 0, for a term of every post, to nearly 1.
    telling: float  # This is less than the rarity, unless every post that has the term stresses it.
    in_vector: float


@dataclass(frozen=True)
class Wording:
    """A post's terms."""

    title: list[str]
    terms: list[str]  # These are the title's and then the text's, in order.
    counts: Counter[str]
    weights: dict[str, TermWeight]
    vector: Vector

    def has_phrase(self, phrase: list[str]) -> bool:
        return f" {' '.join(phrase)} " in self._spaced_terms

    @cached_property
    def _spaced_terms(self) -> str:
        return f" {' '.join(self.terms)} "


def wordings_of(posts: Sequence[WrittenPost], usage: Usage) -> dict[int, Wording]:
    """Returns each post's wording by its id. The posts themselves show what their blogs repeat."""
    by_blog = defaultdict(list)
    for post in posts:
        by_blog[post.blog].append(post)
    weights_by_language: dict[str, dict[str, TermWeight]] = defaultdict(dict)
    wordings = {}
    for its_posts in by_blog.values():
        texts = without_boilerplate([terms(post.text, post.language) for post in its_posts])
        for post, text in zip(its_posts, texts, strict=True):
            title = terms(post.title, post.language)
            counts = Counter(title + text)
            weights = weights_by_language[post.language]
            weights |= _weigh(counts.keys() - weights.keys(), post.language, usage)
            wordings[post.id] = Wording(title, title + text, counts, weights, _vector(title, text, weights))
    return wordings


def _weigh(new_terms: Iterable[str], language: str, usage: Usage) -> dict[str, TermWeight]:
    """Rarity is measured among the posts of one language, however few. Among all, its commonest words would be rare."""
    posts = (usage.posts[language] if language else 0) or usage.posts.total()
    weights = {}
    for term in new_terms:
        holders, stresses = usage.posts_with_term(term)
        posts_for_each = (posts + 1) / (max(holders, MIN_HOLDERS) + RARITY_SMOOTHING)
        rarity = max(0, math.log(posts_for_each, max(posts, MIN_POSTS_FOR_RARITY)))
        stress = (min(stresses, holders) + IMAGINED_STRESSES) / (holders + IMAGINED_POSTS)
        weights[term] = TermWeight(rarity, rarity * math.sqrt(stress), rarity**RARITY_EXPONENT * stress)
    return weights


def _vector(title: list[str], text: list[str], weights: dict[str, TermWeight]) -> Vector:
    counts = Counter(title * TITLE_WEIGHT + text[:OPENING_TERMS] + text[:MAX_WEIGHED_TERMS])
    vector = {term: (1 + math.log(count)) * weights[term].in_vector for term, count in counts.items()}
    length = math.hypot(*vector.values()) or 1
    return {term: weight / length for term, weight in vector.items()}
