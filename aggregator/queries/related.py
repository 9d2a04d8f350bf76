"""Finds posts of other blogs that are about the same thing as a given post.

The index lists the posts that share most of this post's distinctive words, and those are then compared with it.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations
from typing import NamedTuple

from django.db.models import Q

from aggregator.core.db.lookups import among
from aggregator.core.parameters import Parameters, number, parameter
from aggregator.models import Caller, Post
from aggregator.models.readers import muted_by
from aggregator.queries.listings import posts
from aggregator.rules.learning.usage import Usage, Vector, is_repost, similarity
from aggregator.rules.terms.search_text import IN_TITLE
from aggregator.rules.terms.stems import stem
from aggregator.store.learning import training_data, word_usage
from aggregator.store.posts import full_text

MAX_LIMIT = 20

MAX_WORDS = 40  # The index is asked for this many of a post's weightiest words.
MAX_PAIRED_WORDS = 6  # This many words that are too common to ask for alone are asked for in pairs.
# The index is asked for a word only if at most so many posts are expected to hold it.
MAX_POSTS_FOR_WORD_ALONE = 600
MAX_POSTS_FOR_WORD_IN_TITLE = 5000
MAX_POSTS_FOR_WORD_IN_PAIR = 20_000
MAX_POSTS_FOR_ALL_WORDS_ALONE = 5000
TITLE_WEIGHT = 2  # A word counts this many times as much in another post's title.
SCORE_SCALE = 1e6  # Scores are scaled and rounded, so that their sums do not depend on the order of adding.

MAX_CONSIDERED_POSTS = 500  # These are checked for being public and of another blog.
MAX_COMPARED_POSTS = 80  # These have their text read.
MIN_SIMILARITY = 0.04
# A post of the same day counts for half as much again, and one this far off in time for a quarter as much again.
NEAR_IN_TIME = timedelta(days=30)


@dataclass(frozen=True)
class RelatedFilter(Parameters):
    limit: int = parameter(number(1, MAX_LIMIT), "How many posts at most", default=10)


class ComparedPost(NamedTuple):
    id: int
    title: str
    vector: Vector
    listed_at: datetime


def related_posts(post_id: int, asked: RelatedFilter, caller: Caller) -> list[Post] | None:
    """Returns the posts that are most like the given one, or None if there is no such public post."""
    post = Post.objects.public().only("blog_id", "copy_of", "listed_at").filter(pk=post_id).first()
    if post is None:
        return None
    related_ids = _related_ids(post, asked.limit, muted_by(caller))
    loaded = posts.public_posts(caller).in_bulk(related_ids)
    return [loaded[related_id] for related_id in related_ids if related_id in loaded]


def _related_ids(post: Post, limit: int, muted: frozenset[int]) -> list[int]:
    """Returns ids, the most similar first. No two are the same article, and none is the post's own article."""
    usage = word_usage.current_usage()
    loaded = _load_for_comparing([post.pk], usage)
    if not loaded:
        return []
    own = loaded[0]
    candidates = _load_for_comparing(_candidate_ids(post, own.vector, usage, muted), usage)
    candidates.sort(key=lambda candidate: (_score(own, candidate), candidate.id), reverse=True)

    chosen: list[ComparedPost] = []
    for candidate in candidates:
        if len(chosen) == limit:
            break
        if similarity(own.vector, candidate.vector) < MIN_SIMILARITY:
            continue
        if not any(_are_same_article(candidate, other) for other in (own, *chosen)):
            chosen.append(candidate)
    return [candidate.id for candidate in chosen]


def _score(own: ComparedPost, other: ComparedPost) -> float:
    nearness = 1 / (1 + abs(other.listed_at - own.listed_at) / NEAR_IN_TIME)
    return similarity(own.vector, other.vector) * (1 + nearness / 2)


def _are_same_article(one: ComparedPost, other: ComparedPost) -> bool:
    return is_repost(similarity(one.vector, other.vector), one.title, other.title)


def _load_for_comparing(ids: list[int], usage: Usage) -> list[ComparedPost]:
    rows = training_data.with_words(ids, word_usage.READ_CHARACTERS, "language", "listed_at")
    return [
        ComparedPost(post_id, title, usage.vector(title.split(), text.split(), language), listed_at)
        for post_id, title, text, language, listed_at in rows
    ]


def _candidate_ids(post: Post, vector: Vector, usage: Usage, muted: frozenset[int]) -> list[int]:
    """Returns the ids of the other blogs' articles that share the most weight of words with a post."""
    weights = _distinctive_words(vector, usage, post.language)
    ids_by_words = full_text.find_ids_for_each(list(map(full_text.all_words, weights)), MAX_POSTS_FOR_WORD_ALONE)
    scores: Counter[int] = Counter()
    for weight, post_ids in zip(weights.values(), ids_by_words, strict=True):
        scores.update(dict.fromkeys(post_ids, round(SCORE_SCALE * weight**2)))
    best_ids = sorted(scores, key=lambda post_id: (scores[post_id], post_id), reverse=True)[:MAX_CONSIDERED_POSTS]

    original_id = post.copy_of or post.pk
    is_same_article = Q(pk=original_id) | Q(copy_of=original_id)
    allowed = training_data.articles().exclude(Q(blog__in={post.blog_id, *muted}) | is_same_article)
    allowed_ids = set(allowed.filter(among(best_ids)).values_list("pk", flat=True))
    return [post_id for post_id in best_ids if post_id in allowed_ids][:MAX_COMPARED_POSTS]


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
