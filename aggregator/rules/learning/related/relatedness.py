"""Weighs the evidence that two posts are on one subject, and says whether it is enough."""

import math
from datetime import timedelta
from typing import NamedTuple

from aggregator.rules.learning.related.ties import Tie
from aggregator.rules.learning.related.wording import MAX_WEIGHED_TERMS, Wording, is_unspaced

# A score is a sum of points. Raising this bar gives fewer related posts, of which more are right.
MIN_SCORE = 2.5
LIKENESS_POINTS = 2.6  # These are for the logarithm of the cosine similarity.
LENGTH_POINTS = 0.8  # These are for the logarithm of the length, since short texts are easily alike by chance.
OWN_TITLE_POINTS = 2
OTHER_TITLE_POINTS = 4
PHRASE_POINTS = 1.5
NEARNESS_POINTS = 1
MENTION_POINTS = 5
LINK_POINTS = 2
TAG_POINTS = 0.5

MIN_CLUES = 2  # A clue is a shared distinctive term, or a tie.
MIN_DISTINCTIVE_RARITY = 0.15
# Each of these is enough whatever the score.
SURE_MENTION = 0.7  # This is a mention by a post with one or two links.
SURE_BROAD_LIKENESS = 0.2
STRONGEST_TERMS = 2  # Broad likeness is what remains without this many terms.

LIKENESS_SMOOTHING = 0.02
TITLE_SMOOTHING = 0.1  # This keeps a title of usual words from counting as found in full.
MIN_PHRASE_RARITY = 0.05  # A phrase needs two terms that are rarer than this.
MAX_TITLE_TERMS = 40
NEAR_IN_TIME = timedelta(days=365)


class Verdict(NamedTuple):
    is_related: bool
    score: float


def judge(own: Wording, other: Wording, tie: Tie, apart: timedelta) -> Verdict:
    """Says whether the other post is related to this one, and how strongly."""
    shared = own.vector.keys() & other.vector.keys()
    parts = sorted((own.vector[term] * other.vector[term] for term in shared), reverse=True)
    score = (
        LIKENESS_POINTS * math.log(sum(parts) + LIKENESS_SMOOTHING)
        + LENGTH_POINTS * math.log1p(min(len(own.terms), MAX_WEIGHED_TERMS))
        + OWN_TITLE_POINTS * _title_found(own, other)
        + OTHER_TITLE_POINTS * _title_found(other, own)
        + PHRASE_POINTS * (_title_quoted(own, other) + _title_quoted(other, own))
        + NEARNESS_POINTS / (1 + abs(apart) / NEAR_IN_TIME)
        + tie_points(tie)
    )
    clues = sum(_is_distinctive(term, own, other) for term in shared)
    clues += sum(map(bool, (tie.mention, tie.links, tie.tags)))
    is_convincing = score >= MIN_SCORE or sum(parts[STRONGEST_TERMS:]) >= SURE_BROAD_LIKENESS
    return Verdict(tie.mention >= SURE_MENTION or (clues >= MIN_CLUES and is_convincing), score)


def tie_points(tie: Tie) -> float:
    return MENTION_POINTS * tie.mention + LINK_POINTS * math.sqrt(tie.links) + TAG_POINTS * tie.tags


def _is_distinctive(term: str, own: Wording, other: Wording) -> bool:
    return not term.isdigit() and min(own.rarity[term], other.rarity[term]) >= MIN_DISTINCTIVE_RARITY


def _title_found(titled: Wording, other: Wording) -> float:
    """Returns how much of a title's weight is in the other post, from 0 to 1. A term counts more if it recurs there."""
    weights = {term: _title_rarity(term, titled) ** 2 for term in titled.title}
    found = sum(weight * other.counts[term] / (other.counts[term] + 1) for term, weight in weights.items())
    return found / (sum(weights.values()) + TITLE_SMOOTHING)


def _title_quoted(titled: Wording, other: Wording) -> float:
    """Returns the weight of the most telling phrase of a title that the other post has word for word, from 0 to 1."""
    title = titled.title[:MAX_TITLE_TERMS]
    best = 0.0
    for start in range(len(title)):
        for end in range(start + 1, len(title) + 1):
            if title[end - 1] not in other.counts or not other.has_phrase(title[start:end]):
                break
            best = max(best, _phrase_weight(title[start:end], titled))
    return min(best, 1)


def _phrase_weight(phrase: list[str], titled: Wording) -> float:
    rarities = sorted(_title_rarity(term, titled) for term in set(phrase))
    if len(rarities) < MIN_CLUES or rarities[-MIN_CLUES] <= MIN_PHRASE_RARITY:
        return 0
    return sum(rarities) - rarities[-1] / 2  # The rarest term has already counted on its own.


def _title_rarity(term: str, titled: Wording) -> float:
    """Numbers count half, because most are dates, and so do runs of characters, because they overlap."""
    rarity = titled.rarity[term]
    return rarity / 2 if term.isdigit() or is_unspaced(term) else rarity
