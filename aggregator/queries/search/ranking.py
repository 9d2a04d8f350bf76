"""Orders the matches of a search by relevance.

Not every match is read: only the newest, and the newest of those that may have every term in the title or as it was
typed. Where all the matches are read, posts that have only some of the words may follow them.
"""

from datetime import datetime
from functools import cache
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import filtering, index, partial_matches, vocabulary
from aggregator.rules.terms.queries import Search, as_typed, wanted
from aggregator.rules.terms.relevance import READ_CHARACTERS, ScoredPost, Weights, relevance_of_each
from aggregator.rules.terms.search_text import read_fields, searchable
from aggregator.store.posts import full_text

MAX_NEWEST_MATCHES = 200
MAX_TITLE_MATCHES = 100
MAX_TYPED_MATCHES = 30
MAX_IDS_FROM_INDEX = 3000
MAX_TYPED_IDS_FROM_INDEX = 300


class Candidates(NamedTuple):
    ids: list[int]  # Some of these posts may not match.
    has_every_match: bool


class Ranked(NamedTuple):
    """A scored post. These sort from the worst to the best."""

    is_whole: bool
    score: float
    listed_at: datetime
    id: int
    article: int  # This is the id of its original, or its own.
    weight: float


def most_relevant(search: Search, posts: QuerySet[Post], required: Search) -> list[int]:
    """Returns the ids of the best matches among these posts, the best first.

    `required` holds the clauses of the search that even a partial match must meet.
    """
    if not index.anywhere(search):
        return []
    posts = posts.order_by("-listed_at", "-pk")
    optional = tuple(clause for clause in search if clause not in required)
    weights = partial_matches.clause_weights(optional or search)
    if not weights:
        return []
    candidates = _candidate_ids(search, posts)
    matches = Post.objects.filter(among(candidates.ids), filtering.in_post(search))
    whole_ids = list(matches.values_list("pk", flat=True))
    partial_ids = []
    if candidates.has_every_match and optional:
        allowed = posts.filter(filtering.in_post(required)) if required else posts
        partial_ids = partial_matches.candidate_ids(weights, allowed, whole_ids)

    ranked = sorted(_scored(whole_ids, partial_ids, weights), reverse=True)
    best_weight = max((post.weight for post in ranked), default=0)
    min_weight = max(partial_matches.MIN_WEIGHT_SHARE * best_weight, partial_matches.MIN_TELLING_WEIGHT)
    ids = []
    articles = set()
    for post in ranked:
        # The listing's conditions show each article once, but they know only of whole matches.
        if post.is_whole or (post.weight >= min_weight and post.article not in articles):
            ids.append(post.id)
            articles.add(post.article)
    return ids


def _scored(whole_ids: list[int], partial_ids: list[int], weights: Weights) -> list[Ranked]:
    posts = Post.objects.filter(among(whole_ids + partial_ids), search_text__isnull=False)
    posts = posts.annotate(start_of_text=Left("search_text__words", READ_CHARACTERS))
    columns = ("pk", "listed_at", "copy_of", "start_of_text", "blog__name", "language", "mentions")
    rows = list(posts.values_list(*columns, named=True))
    words_of_name = cache(searchable)
    scored_posts = []
    for row in rows:
        fields = read_fields(row.start_of_text)
        fields = fields._replace(text=fields.text + words_of_name(row.blog__name))
        scored_posts.append(ScoredPost(fields, row.language, row.mentions))
    whole = set(whole_ids)
    return [
        Ranked(row.pk in whole, score, row.listed_at, row.pk, row.copy_of or row.pk, weight)
        for row, (score, weight) in zip(rows, relevance_of_each(weights, scored_posts), strict=True)
    ]


def _candidate_ids(search: Search, posts: QuerySet[Post]) -> Candidates:
    """Returns the posts to score. `posts` must have the newest first."""
    # An index that cannot keep the newest of too many matches is of use only if the matches are few.
    share = 0 if full_text.keeps_newest() else filtering.share_of_newest(search)
    if share > filtering.COMMON_SHARE and share * vocabulary.site_posts() > MAX_IDS_FROM_INDEX:
        ids = _newest_by_looking(search, posts) + _newest_by_title(search, posts) + _newest_as_typed(search, posts)
        return Candidates(ids, has_every_match=False)

    # The index is asked among recent arrivals first, if it is likely to list all of their matches.
    recent_matches_fit = share * filtering.RECENT_POSTS < MAX_IDS_FROM_INDEX / 2
    after_id = filtering.last_id_before_recent() if recent_matches_fit else 0
    indexed = full_text.find_ids(index.anywhere(search), MAX_IDS_FROM_INDEX, after_id)
    candidates = _first_ids(posts, among(indexed), MAX_NEWEST_MATCHES)
    if after_id and len(candidates) < MAX_NEWEST_MATCHES:
        after_id = 0
        indexed = full_text.find_ids(index.anywhere(search), MAX_IDS_FROM_INDEX)
        candidates = _first_ids(posts, among(indexed), MAX_NEWEST_MATCHES)

    index_was_cut_short = len(indexed) == MAX_IDS_FROM_INDEX
    has_every_match = not index_was_cut_short and len(candidates) < MAX_NEWEST_MATCHES
    has_the_newest = full_text.keeps_newest() and len(candidates) == MAX_NEWEST_MATCHES
    if index_was_cut_short and not has_the_newest:
        candidates += _newest_by_looking(search, posts)
    may_have_older_matches = len(indexed) > MAX_NEWEST_MATCHES or after_id > 0
    if may_have_older_matches:
        candidates += _newest_by_title(search, posts) + _newest_as_typed(search, posts)
    return Candidates(candidates, has_every_match)


def _newest_by_looking(search: Search, posts: QuerySet[Post]) -> list[int]:
    """Returns the newest matches that looking at the first few thousand posts one by one can find."""
    is_near = filtering.within_horizon(posts, filtering.HORIZONS[-1])
    return _first_ids(posts, is_near & filtering.in_post(search), MAX_NEWEST_MATCHES)


def _newest_by_title(search: Search, posts: QuerySet[Post]) -> list[int]:
    indexed = full_text.find_ids(index.in_title(search), MAX_IDS_FROM_INDEX)
    ids = _first_ids(posts, among(indexed), MAX_TITLE_MATCHES)
    if len(wanted(search)) > 1 and len(ids) < MAX_TITLE_MATCHES:
        indexed = full_text.find_ids(index.partly_in_title(search), MAX_IDS_FROM_INDEX)
        ids += _first_ids(posts, among(set(indexed) - set(ids)), MAX_TITLE_MATCHES - len(ids))
    return ids


def _newest_as_typed(search: Search, posts: QuerySet[Post]) -> list[int]:
    """Returns posts that have the very words, which may be few beside the posts that have other forms of them."""
    indexed = full_text.find_ids(index.anywhere(as_typed(search)), MAX_TYPED_IDS_FROM_INDEX)
    return _first_ids(posts, among(indexed), MAX_TYPED_MATCHES)


def _first_ids(posts: QuerySet[Post], condition: Q, count: int) -> list[int]:
    return list(posts.filter(condition).values_list("pk", flat=True)[:count])
