"""Narrows a query of posts or blogs to those that match a search.

A post matches by what its stored text contains. The full-text index only narrows the posts to look at. So there are two
ways to find matches: look at the posts one by one (`in_post`), which is quicker for a common word, or start from the
index (`by_index`), which is quicker for a rare one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import BooleanField, F, Func, Q, QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import index
from aggregator.rules.terms.queries import Search, Term
from aggregator.rules.terms.search_text import STEM
from aggregator.rules.terms.stems import languages_of, possible_stems, stemmer_of
from aggregator.store.posts import full_text

# How many of a listing's first posts are looked at one by one, at the first try and at the second. A common word fills
# a page from these sooner than the index can list all the posts that hold it.
HORIZONS = (300, 3000)
COMMON_SHARE = 1 / 20  # A search is common if it matches a larger share of the newest posts than this.
RECENT_POSTS = 100_000  # The index is asked first among this many posts, the last to arrive.


class Matches(Func):
    """Says whether a post matches a search, by a subquery for each post that the planner cannot see into.

    Given a join, the planner may read every post's words. Given a bare LIKE, it expects too few matches to stop early.
    """

    output_field = BooleanField()

    def __init__(self, search: Search) -> None:
        super().__init__(F("pk"), F("language"))
        self.search = search

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **extra: Any) -> tuple[str, list[Any]]:
        id_column, language_column = (compiler.compile(column)[0] for column in self.get_source_expressions())
        contains = "strpos(words, %s) > 0" if connection.vendor == "postgresql" else "instr(words, %s) > 0"
        tests = []
        needles = []
        for clause in self.search:
            alternatives = []
            for way in (way for term in clause.terms for way in ways_to_match(term)):
                if way.languages:
                    alternatives.append(f"{language_column} {_language_test(way)} AND {contains}")
                else:
                    alternatives.append(contains)
                needles.append(way.needle)
            any_way = " OR ".join(alternatives)
            tests.append(f"NOT ({any_way})" if clause.is_excluded else f"({any_way})")
        return f"(SELECT {' AND '.join(tests)} FROM aggregator_searchtext WHERE post_id = {id_column})", needles


class WayToMatch(NamedTuple):
    needle: str  # What the stored text must contain.
    languages: Sequence[str] = ()  # If there are any, the text must be in one of them.
    are_other_languages: bool = False  # If this is set, it must be in none of them instead.


def ways_to_match(term: Term) -> list[WayToMatch]:
    """Returns the ways in which a stored text may hold a term: as it was typed, or as another form of the same word."""
    ways = [WayToMatch(term.needle)]
    if term.is_exact:
        return ways
    default_stemmer = stemmer_of(term.spelt[0], "")
    if not default_stemmer:
        return ways
    word = term.words[0]
    ways.append(WayToMatch(f"{STEM}{word} "))  # The typed word may itself be the stem of a word in the text.
    stemmers_by_stem = possible_stems(term.spelt)
    for root, stemmers in stemmers_by_stem.items():
        if root == word:
            continue
        is_default = default_stemmer in stemmers  # It serves every language that has no stemmer of its own.
        if is_default:
            stemmers = [other for others in stemmers_by_stem.values() for other in others if other not in stemmers]
        ways.append(WayToMatch(f"{STEM}{root} ", languages_of(stemmers), is_default))
        ways.append(WayToMatch(f" {root} ", languages_of(stemmers), is_default))
    return ways


def _language_test(way: WayToMatch) -> str:
    """Returns SQL such as `IN ('de')`. The codes are our own, never a user's."""
    quoted = ", ".join(f"'{language}'" for language in way.languages)
    return f"NOT IN ({quoted})" if way.are_other_languages else f"IN ({quoted})"


def in_post(search: Search) -> Q:
    """Returns the condition for matching posts that looks at each post in turn. An empty search matches nothing."""
    return Q(Matches(search)) if search else Q(pk__in=[])


def by_index(search: Search) -> Q:
    """Returns the condition for matching posts that starts from the index."""
    query = index.anywhere(search)
    if not query:
        return in_post(search)
    if index.is_exact(search):
        return full_text.found_by(query)
    return full_text.found_by(query) & in_post(search)


def within_horizon(posts: QuerySet[Post], horizon: int) -> Q:
    """Returns a condition that keeps about the first `horizon` posts, which must have the newest first."""
    next_dates = list(posts.values_list("listed_at", flat=True)[horizon : horizon + 1])
    return Q(listed_at__gte=next_dates[0]) if next_dates else Q()


class Count(NamedTuple):
    number: int
    is_exact: bool  # If this is not set, there are at least so many.


def count_matches(search: Search, posts: QuerySet[Post], max_ids: int) -> Count:
    """Counts the matching posts among `max_ids` that the index gives. The search must ask for something."""
    ids = full_text.find_ids(index.anywhere(search), max_ids + 1)
    if not ids:
        return Count(0, is_exact=True)
    matches = posts.filter(among(ids[:max_ids]))
    if not index.is_exact(search):
        matches = matches.filter(in_post(search))
    return Count(matches.count(), is_exact=len(ids) <= max_ids)


def last_id_before_recent() -> int:
    """Returns the highest id that does not count as a recent arrival, or 0 if all posts are recent."""
    highest_id = Post.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    return max(0, highest_id - RECENT_POSTS)


def share_of_newest(search: Search) -> float:
    """Returns the share of the site's newest posts that match the search, from 0 to 1."""
    newest = Post.objects.order_by("-listed_at").values("pk")[: HORIZONS[0]]
    return Post.objects.filter(in_post(search), pk__in=newest).count() / max(HORIZONS[0], 1)


def for_many_posts(search: Search) -> Q:
    """Returns the quicker of the two conditions for a query that wants some thousand matches."""
    return in_post(search) if share_of_newest(search) > COMMON_SHARE else by_index(search)
