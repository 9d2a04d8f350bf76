"""Says how telling each word of a search is, and finds the posts that may have most of the telling ones."""

from itertools import combinations

from django.db.models import QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import index, vocabulary
from aggregator.rules.terms.queries import Clause, Search, wanted
from aggregator.rules.terms.relevance import Weights, weight_of
from aggregator.store.posts import full_text

MAX_POSTS = 100
MAX_IDS_FROM_INDEX = 1000
MAX_TELLING_CLAUSES = 4  # The index is asked for each combination of this many of the most telling clauses.
MIN_TELLING_WEIGHT = 1.1  # A word that over a third of the posts have tells nothing by itself.
MIN_WEIGHT_SHARE = 0.4  # A partial match has at least this share of the weight of the best match.
# If the vocabulary has a word in more posts than this, the index is not asked how many have any of its forms.
MAX_POSTS_TO_COUNT = 300


def clause_weights(search: Search) -> Weights:
    """Returns how telling each wanted clause is. One that no post meets is left out, unless it is the only one."""
    clauses = wanted(search)
    if len(clauses) == 1:
        return {clauses[0]: 1}
    counts = vocabulary.posts_with_each(clauses)
    rare = [clause for clause in clauses if counts[clause] <= MAX_POSTS_TO_COUNT]
    indexed = full_text.find_ids_for_each([index.anywhere((clause,)) for clause in rare], MAX_IDS_FROM_INDEX)
    counts |= {clause: len(ids) for clause, ids in zip(rare, indexed, strict=True)}
    site_posts = vocabulary.site_posts()
    return {clause: weight_of(count, site_posts) for clause, count in counts.items() if count}


def candidate_ids(weights: Weights, posts: QuerySet[Post], whole_ids: list[int]) -> list[int]:
    """Returns the ids of posts that may be partial matches, those with the most weight first.

    `posts` must have the newest first. `whole_ids` are the posts that have every word.
    """
    found: list[int] = []
    seen = set(whole_ids)
    best_weight = 0.0
    for weight, clauses in _combinations(weights):
        if len(found) == MAX_POSTS or weight < MIN_WEIGHT_SHARE * best_weight:
            break
        any_ids = full_text.find_ids(index.anywhere(clauses), MAX_IDS_FROM_INDEX)
        title_ids = []
        if len(set(any_ids) - seen) > MAX_POSTS - len(found):  # There is no room for all, so these go first.
            title_ids = full_text.find_ids(index.partly_in_title(clauses), MAX_IDS_FROM_INDEX)
        for ids in (title_ids, any_ids):
            new_ids = set(ids) - seen
            seen |= new_ids
            found += posts.filter(among(new_ids)).values_list("pk", flat=True)[: MAX_POSTS - len(found)]
        if found or whole_ids:
            best_weight = max(best_weight, weight)
    return found


def _combinations(weights: Weights) -> list[tuple[float, tuple[Clause, ...]]]:
    """Returns each combination of the most telling clauses after its weight, the heaviest first."""
    telling = [clause for clause in weights if weights[clause] >= MIN_TELLING_WEIGHT]
    telling = sorted(telling, key=lambda clause: -weights[clause])[:MAX_TELLING_CLAUSES]
    found = []
    for size in range(1, len(telling) + 1):
        for clauses in combinations(telling, size):
            found.append((sum(weights[clause] for clause in clauses), clauses))
    return sorted(found, reverse=True)
