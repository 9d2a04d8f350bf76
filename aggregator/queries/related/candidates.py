"""Gathers the posts that may be related to a post, with their words and their ties to it."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Link, Post
from aggregator.queries.related import by_ties, by_words
from aggregator.rules.learning.related.relatedness import tie_points
from aggregator.rules.learning.related.ties import Tie
from aggregator.rules.learning.related.wording import WrittenPost
from aggregator.rules.learning.subject_terms import UNSPACED_RUN
from aggregator.rules.learning.usage import Usage, Vector
from aggregator.store.learning import training_data
from aggregator.store.learning.word_usage import READ_CHARACTERS

OWN_CHARACTERS = 16_000  # More of the post itself is read than of the others, since it may name them anywhere.
NEIGHBOURS_EACH_SIDE = 2
MIN_LINKING_POSTS = 2  # Of a post and its neighbours, one may only have an address in its text.
MAX_BY_WORDS = 80
MAX_BY_TIES = 15
MAX_BY_LANGUAGE = 30


class Gathered(NamedTuple):
    own: WrittenPost
    has_links: bool  # Whether its blog's feed carries links.
    neighbours: list[WrittenPost]  # These are of the post's own blog, and show what that blog repeats.
    candidates: list[WrittenPost]
    ties: dict[int, Tie]


def gather(post: Post, usage: Usage, muted: frozenset[int]) -> Gathered | None:
    """Returns None if the post has just left view."""
    neighbour_ids = _neighbour_ids(post)
    loaded = _load([post.pk, *neighbour_ids], OWN_CHARACTERS)
    if not loaded or loaded[0].id != post.pk:
        return None
    own, *neighbours = loaded

    original_id = post.copy_of or post.pk
    allowed = training_data.articles().exclude(Q(blog__in=muted) | Q(pk=original_id) | Q(copy_of=original_id))
    of_other_blogs = allowed.exclude(blog=post.blog_id)
    ties = by_ties.tied_to(post, neighbour_ids, allowed)
    tied_ids = sorted(ties, key=lambda post_id: (tie_points(ties[post_id]), post_id), reverse=True)
    alike_ids = by_words.sharing_words(word_vector(own, usage), usage, own.language)
    ids = _among(tied_ids, of_other_blogs)[:MAX_BY_TIES] + _among(alike_ids, of_other_blogs)[:MAX_BY_WORDS]
    if UNSPACED_RUN.search(own.title + own.text):
        # The index holds single characters of such a script, and a post may have none that is rare.
        ids += _among(_newest_ids(own.language), of_other_blogs)
    links = Link.objects.filter(post__in=[post.pk, *neighbour_ids], is_own=False)
    has_links = links.values("post").distinct().count() >= MIN_LINKING_POSTS
    return Gathered(own, has_links, neighbours, _load(list(dict.fromkeys(ids)), READ_CHARACTERS), ties)


def word_vector(post: WrittenPost, usage: Usage) -> Vector:
    """Returns the weights of a post's words as they are indexed, from as much text as is read of any candidate."""
    return usage.vector(post.title.split(), post.text[:READ_CHARACTERS].split(), post.language)


def _neighbour_ids(post: Post) -> list[int]:
    """Returns the ids of the posts that the same blog listed just before and just after this one."""
    ids = Post.objects.public().filter(blog=post.blog_id).exclude(pk=post.pk).values_list("pk", flat=True)
    before = ids.filter(listed_at__lte=post.listed_at).order_by("-listed_at", "-pk")
    after = ids.filter(listed_at__gt=post.listed_at).order_by("listed_at", "pk")
    return [*before[:NEIGHBOURS_EACH_SIDE], *after[:NEIGHBOURS_EACH_SIDE]]


def _newest_ids(language: str) -> list[int]:
    newest_first = Post.objects.public().filter(language=language).order_by("-listed_at", "-pk")
    return list(newest_first.values_list("pk", flat=True)[:MAX_BY_LANGUAGE])


def _among(ids: list[int], posts: QuerySet[Post]) -> list[int]:
    """Returns those of the ids that belong to the posts, in the same order."""
    kept = set(posts.filter(among(ids)).values_list("pk", flat=True))
    return [post_id for post_id in ids if post_id in kept]


def _load(ids: Sequence[int], characters: int) -> list[WrittenPost]:
    rows = training_data.with_words(ids, characters, "language", "blog", "listed_at")
    return [WrittenPost(post_id, fields.title, fields.text, *rest) for post_id, fields, *rest in rows]
