"""Judges the candidates for a post's related posts, and loads those that pass."""

from dataclasses import dataclass

from aggregator.core.parameters import Parameters, number, parameter
from aggregator.models import Caller, Post
from aggregator.models.readers import muted_by
from aggregator.queries.listings import posts
from aggregator.queries.related.candidates import Gathered, gather, word_vector
from aggregator.rules.learning.related.relatedness import Setting, judge
from aggregator.rules.learning.related.ties import Tie
from aggregator.rules.learning.related.wording import WrittenPost, wordings_of
from aggregator.rules.learning.usage import Usage, is_repost, similarity
from aggregator.store.learning import word_usage

MAX_LIMIT = 20


@dataclass(frozen=True)
class RelatedFilter(Parameters):
    limit: int = parameter(number(1, MAX_LIMIT), "How many posts at most", default=10)


def related_posts(post_id: int, asked: RelatedFilter, caller: Caller) -> list[Post] | None:
    """Returns the posts that are most like the given one, or None if there is no such public post."""
    post = Post.objects.public().only("blog_id", "copy_of", "listed_at").filter(pk=post_id).first()
    if post is None:
        return None
    usage = word_usage.current_usage()
    gathered = gather(post, usage, muted_by(caller))
    if gathered is None:
        return None
    related_ids = _distinct_ids(gathered.own, _related(gathered, usage), asked.limit, usage)
    loaded = posts.public_posts(caller).in_bulk(related_ids)
    return [loaded[related_id] for related_id in related_ids if related_id in loaded]


def _related(gathered: Gathered, usage: Usage) -> list[WrittenPost]:
    """Returns the candidates that are related, the best first."""
    own = gathered.own
    wordings = wordings_of([own, *gathered.neighbours, *gathered.candidates], usage)
    setting = Setting(gathered.has_links, usage.posts.total())
    scores = {}
    for other in gathered.candidates:
        tie = gathered.ties.get(other.id, Tie())
        verdict = judge(wordings[own.id], wordings[other.id], tie, other.listed_at - own.listed_at, setting)
        if verdict.is_related:
            scores[other.id] = verdict.score
    related = [other for other in gathered.candidates if other.id in scores]
    return sorted(related, key=lambda other: (scores[other.id], other.id), reverse=True)


def _distinct_ids(own: WrittenPost, related: list[WrittenPost], limit: int, usage: Usage) -> list[int]:
    """Returns the first ids, of which no two are the same article and none is the post's own article."""
    seen = [(own.title, word_vector(own, usage))]
    ids: list[int] = []
    for other in related:
        if len(ids) == limit:
            break
        its_vector = word_vector(other, usage)
        if not any(is_repost(similarity(its_vector, vector), other.title, title) for title, vector in seen):
            seen.append((other.title, its_vector))
            ids.append(other.id)
    return ids
