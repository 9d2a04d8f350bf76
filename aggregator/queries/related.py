"""Posts of other blogs that are about the same thing.

The index gives the posts that share most of this one's telling words, and those are then compared with it.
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
from aggregator.queries.search import index
from aggregator.rules.learning.usage import Usage, Vector, is_repost, likeness
from aggregator.rules.terms.search_text import IN_TITLE
from aggregator.rules.terms.stems import stem
from aggregator.store.learning import training_data, word_usage

MOST_LIMIT = 20
MOST_WORDS, PAIRED = 40, 6
# How many posts may be expected to hold a word, for the index to be asked for it: alone, in titles, and in a pair.
MOST_HOLDERS, MOST_IN_A_TITLE, MOST_IN_A_PAIR = 600, 5000, 20_000
ALL_HOLDERS = 5000  # of the words that are asked for alone
CONSIDERED, COMPARED = 500, 80  # posts
LEAST_LIKENESS = 0.04
SOON = timedelta(days=30)  # a post of the same day counts for half as much again, and one so far off for a quarter


@dataclass(frozen=True)
class RelatedFilter(Parameters):
    limit: int = parameter(number(1, MOST_LIMIT), "How many posts at most", default=10)


class Described(NamedTuple):
    id: int
    title: str
    vector: Vector
    listed_at: datetime


def related_posts(post_id: int, asked: RelatedFilter, caller: Caller) -> list[Post] | None:
    """None where there is no such public post."""
    if not (post := Post.objects.public().only("blog_id", "copy_of", "listed_at").filter(pk=post_id).first()):
        return None
    ids = _related_ids(post, asked.limit, muted_by(caller))
    found = posts.public_posts(caller).in_bulk(ids)
    return [found[it] for it in ids if it in found]


def _related_ids(post: Post, limit: int, muted: frozenset[int]) -> list[int]:
    """The most alike first. No two are the same article."""
    usage = word_usage.current_usage()
    if not (taken := _described([post.pk], usage)):
        return []
    own = taken[0]

    def worth(other: Described) -> tuple[float, int]:
        nearness = 1 / (1 + abs(other.listed_at - own.listed_at) / SOON)
        return likeness(own.vector, other.vector) * (1 + nearness / 2), other.id

    for other in sorted(_described(_candidates(post, own.vector, usage, muted), usage), key=worth, reverse=True):
        is_wanted = len(taken) <= limit and likeness(own.vector, other.vector) >= LEAST_LIKENESS
        if is_wanted and not any(is_repost(likeness(other.vector, it.vector), other.title, it.title) for it in taken):
            taken.append(other)
    return [it.id for it in taken[1:]]


def _described(ids: list[int], usage: Usage) -> list[Described]:
    rows = training_data.with_words(ids, word_usage.CHARACTERS, "language", "listed_at")
    return [
        Described(post_id, title, usage.vector(title.split(), text.split(), language), listed_at)
        for post_id, title, text, language, listed_at in rows
    ]


def _candidates(post: Post, vector: Vector, usage: Usage, muted: frozenset[int]) -> list[int]:
    asked, shared = _telling_words(vector, usage, post.language), Counter[int]()
    for weight, holders in zip(asked.values(), index.holders(list(asked), MOST_HOLDERS), strict=True):
        shared.update(dict.fromkeys(holders, round(1e6 * weight**2)))
    best = sorted(shared, key=lambda post_id: (shared[post_id], post_id), reverse=True)[:CONSIDERED]
    original = post.copy_of or post.pk
    others = training_data.articles().exclude(Q(blog__in={post.blog_id, *muted}) | Q(pk=original) | Q(copy_of=original))
    allowed = set(others.filter(among(best)).values_list("pk", flat=True))
    return [post_id for post_id in best if post_id in allowed][:COMPARED]


def _telling_words(vector: Vector, usage: Usage, language: str) -> dict[tuple[str, ...], float]:
    """The weightiest: alone where few posts hold them, and else in pairs. They are also looked for in titles."""
    asked: dict[tuple[str, ...], float] = {}
    paired, left = [], float(ALL_HOLDERS)
    for word in sorted(vector, key=vector.__getitem__, reverse=True)[:MOST_WORDS]:
        expected = (usage.posts_with(word) + 0.5) * usage.scale
        if expected <= min(left, MOST_HOLDERS):
            asked[word,] = vector[word]
            left -= expected
        elif expected <= MOST_IN_A_PAIR:
            paired.append(word)
        if expected <= MOST_IN_A_TITLE:
            asked.setdefault((IN_TITLE + stem(word, language),), 2 * vector[word])
    return asked | {pair: vector[pair[1]] for pair in combinations(paired[:PAIRED], 2)}
