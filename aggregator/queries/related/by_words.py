"""Asks the index for the posts that share most of a post's distinctive words."""

from collections import Counter
from itertools import combinations

from aggregator.rules.learning.usage import Usage, Vector
from aggregator.rules.terms.search_text import IN_TITLE
from aggregator.rules.terms.stems import stem
from aggregator.store.posts import full_text

MAX_WORDS = 40  # The index is asked for this many of a post's weightiest words.
MAX_PAIRED_WORDS = 6  # This many words that are too common to ask for alone are asked for in pairs.
# The index is asked for a word only if at most so many posts are expected to hold it.
MAX_POSTS_FOR_WORD_ALONE = 600
MAX_POSTS_FOR_WORD_IN_TITLE = 5000
MAX_POSTS_FOR_WORD_IN_PAIR = 20_000
MAX_POSTS_FOR_ALL_WORDS_ALONE = 5000
TITLE_WEIGHT = 2  # A word counts this many times as much in another post's title.
SCORE_SCALE = 1e6  # Scores are scaled and rounded, so that their sums do not depend on the order of adding.
MAX_FOUND_POSTS = 500


def sharing_words(vector: Vector, usage: Usage, language: str) -> list[int]:
    """Returns the ids of the posts that share the most weight of words, the best first. Some may not be public."""
    weights = _distinctive_words(vector, usage, language)
    ids_by_words = full_text.find_ids_for_each(list(map(full_text.all_words, weights)), MAX_POSTS_FOR_WORD_ALONE)
    scores: Counter[int] = Counter()
    for weight, post_ids in zip(weights.values(), ids_by_words, strict=True):
        scores.update(dict.fromkeys(post_ids, round(SCORE_SCALE * weight**2)))
    return sorted(scores, key=lambda post_id: (scores[post_id], post_id), reverse=True)[:MAX_FOUND_POSTS]


def _distinctive_words(vector: Vector, usage: Usage, language: str) -> dict[tuple[str, ...], float]:
    """Returns the groups of words to ask the index for, each with its weight.

    A post's weightiest words are asked for alone if few posts hold them, and otherwise in pairs. They are also looked
    for in titles.
    """
    weights: dict[tuple[str, ...], float] = {}
    common_words = []
    posts_left = float(MAX_POSTS_FOR_ALL_WORDS_ALONE)
    for word in sorted(vector, key=vector.__getitem__, reverse=True)[:MAX_WORDS]:
        # Only the newest posts were counted, so a word that none of them holds may still be in older ones.
        expected_posts = (usage.posts_with(word) + 0.5) * usage.scale
        if expected_posts <= min(posts_left, MAX_POSTS_FOR_WORD_ALONE):
            weights[(word,)] = vector[word]
            posts_left -= expected_posts
        elif expected_posts <= MAX_POSTS_FOR_WORD_IN_PAIR:
            common_words.append(word)
        if expected_posts <= MAX_POSTS_FOR_WORD_IN_TITLE:
            weights.setdefault((IN_TITLE + stem(word, language),), TITLE_WEIGHT * vector[word])
    for heavier, lighter in combinations(common_words[:MAX_PAIRED_WORDS], 2):
        weights[(heavier, lighter)] = vector[lighter]
    return weights
