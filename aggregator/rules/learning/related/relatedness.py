"""Weighs the evidence that two posts are on one subject, and says whether it is enough."""

import math
from datetime import timedelta
from typing import NamedTuple

from aggregator.rules.learning.related.ties import Tie
from aggregator.rules.learning.related.wording import Wording

# A score is a sum of points. The first two are for the logarithm of the cosine similarity, with and without the
# strongest shared term.
LIKENESS_POINTS = 1
BROAD_LIKENESS_POINTS = 0.6
TITLE_FOUND_POINTS = 2.3  # These and the next count in each direction.
SUBJECT_NAMED_POINTS = 1.8
TITLE_QUOTED_POINTS = 2
NEARNESS_POINTS = 1.2
MENTION_POINTS = 3.5
LINK_POINTS = 1.5
TAG_POINTS = 0.7

MIN_SCORE = 2.5  # Raising this bar gives fewer related posts, of which more are right.
# A blog whose feed carries no links can point to other posts only in words, which is weaker evidence. Its bars are
# lower, and the lowest is for an earlier post of whose title one of its whole posts has a good part.
MIN_SCORE_WITHOUT_LINKS = 1.4
MIN_SCORE_OF_CITED_POST = -1.2
MIN_CITED_TITLE = 0.22
MIN_TERMS_OF_WHOLE_POST = 70
# On a smaller site than this no term can be very rare, and fewer posts are alike by chance, so the bar is lower.
SMALL_SITE_POSTS = 500
SMALL_SITE_POINTS = 0.9  # These are for the logarithm of how many times smaller it is.
MIN_CLUES = 2  # A clue is a shared distinctive term, or a tie.
MIN_DISTINCTIVE_RARITY = 0.15
# Each of these is enough whatever the score.
SURE_MENTION = 0.7  # This is a mention by a post with one or two links.
SURE_BROAD_LIKENESS = 0.25

LIKENESS_SMOOTHING = 0.02
BROAD_LIKENESS_SMOOTHING = 0.01
TITLE_SMOOTHING = 0.05  # This keeps a title of usual words from counting as found in full.
MIN_PHRASE_RARITY = 0.05  # A phrase needs two terms that are rarer than this.
MAX_TITLE_TERMS = 40
NEAR_IN_TIME = timedelta(days=365)


class Verdict(NamedTuple):
    is_related: bool
    score: float


class Setting(NamedTuple):
    """What decides how much evidence a post's related posts need."""

    has_links: bool  # Whether its blog's feed carries links.
    site_posts: int


def judge(own: Wording, other: Wording, tie: Tie, later_by: timedelta, setting: Setting) -> Verdict:
    """Says whether the other post is related to this one, and how strongly. `later_by` is negative if it came first."""
    shared = own.vector.keys() & other.vector.keys()
    parts = sorted((own.vector[term] * other.vector[term] for term in shared), reverse=True)
    broad_likeness = sum(parts[1:])
    score = (
        LIKENESS_POINTS * math.log(sum(parts) + LIKENESS_SMOOTHING)
        + BROAD_LIKENESS_POINTS * math.log(broad_likeness + BROAD_LIKENESS_SMOOTHING)
        + TITLE_FOUND_POINTS * (_title_found(own, other) + _title_found(other, own))
        + SUBJECT_NAMED_POINTS * (_subject_named(own, other) + _subject_named(other, own))
        + TITLE_QUOTED_POINTS * _title_quoted(other, own)
        + NEARNESS_POINTS / (1 + abs(later_by) / NEAR_IN_TIME)
        + tie_points(tie)
    )
    is_convincing = score >= _min_score(own, other, later_by, setting) or broad_likeness >= SURE_BROAD_LIKENESS
    clues = sum(own.weights[term].rarity >= MIN_DISTINCTIVE_RARITY for term in shared)
    clues += sum(map(bool, (tie.mention, tie.links, tie.tags)))
    return Verdict(tie.mention >= SURE_MENTION or (clues >= MIN_CLUES and is_convincing), score)


def _min_score(own: Wording, other: Wording, later_by: timedelta, setting: Setting) -> float:
    times_smaller = max(SMALL_SITE_POSTS / max(setting.site_posts, 1), 1)
    bar = MIN_SCORE - SMALL_SITE_POINTS * math.log(times_smaller)
    if setting.has_links:
        return bar
    could_cite = len(own.terms) >= MIN_TERMS_OF_WHOLE_POST and later_by <= timedelta(0)
    if could_cite and max(_title_found(other, own), _title_quoted(other, own)) >= MIN_CITED_TITLE:
        return min(bar, MIN_SCORE_OF_CITED_POST)
    return min(bar, MIN_SCORE_WITHOUT_LINKS)


def tie_points(tie: Tie) -> float:
    return MENTION_POINTS * tie.mention + LINK_POINTS * math.sqrt(tie.links) + TAG_POINTS * tie.tags


def _presence(term: str, post: Wording) -> float:
    """Returns 0 for a term that the post lacks, a half for one that it has once, and nearly 1 for one that recurs."""
    return post.counts[term] / (post.counts[term] + 1)


def _title_found(titled: Wording, other: Wording) -> float:
    """Returns how much of a title's weight is in the other post, from 0 to 1."""
    weights = {term: titled.weights[term].telling ** 2 for term in titled.title}
    found = sum(weight * _presence(term, other) for term, weight in weights.items())
    return found / (sum(weights.values()) + TITLE_SMOOTHING)


def _subject_named(titled: Wording, other: Wording) -> float:
    """Returns the weight of the most telling term of a title that the other post has, from 0 to 1."""
    return max((titled.weights[term].telling * _presence(term, other) for term in titled.title), default=0)


def _title_quoted(titled: Wording, other: Wording) -> float:
    """Returns the weight of the rarest phrase of a title that the other post has word for word, from 0 to 1."""
    title = titled.title[:MAX_TITLE_TERMS]
    best = 0.0
    for start in range(len(title)):
        for end in range(start + 1, len(title) + 1):
            if title[end - 1] not in other.counts or not other.has_phrase(title[start:end]):
                break
            best = max(best, _phrase_weight(title[start:end], titled))
    return min(best, 1)


def _phrase_weight(phrase: list[str], titled: Wording) -> float:
    rarities = sorted(titled.weights[term].rarity for term in set(phrase))
    if len(rarities) < MIN_CLUES or rarities[-MIN_CLUES] <= MIN_PHRASE_RARITY:
        return 0
    return sum(rarities) - rarities[-1] / 2  # The rarest term has already counted on its own.
