"""Narrowing a query of posts or blogs to those that match a search.

A post matches by what its stored text contains. The full-text index only narrows the posts to look at.
"""

from typing import Any

from django.db.models import BooleanField, F, Func, Q, QuerySet

from aggregator.core.db.prepared import prepared
from aggregator.models import Post
from aggregator.queries.search import index
from aggregator.rules.terms.queries import Search, Term, terms
from aggregator.rules.terms.search_text import STEM
from aggregator.rules.terms.stems import languages_of, possible_stems, stemmer_of

# A common word fills a page from the newest few posts sooner than an index can list all that hold it.
HORIZONS = (300, 3000)
COMMON = 1 / 20  # above this share, looking at posts one by one is quicker than asking the index for every match
RECENT = 100_000  # posts, by arrival, among which the index is asked first


class Matches(Func):
    """Looked up for each post in turn, and opaque to the planner.

    Given a join it may read every post's words, and given a bare LIKE it expects too few matches to stop early.
    """

    output_field = BooleanField()

    def __init__(self, search: Search) -> None:
        super().__init__(F("pk"), F("language"))
        self.search = search

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **extra: Any) -> tuple[str, list[Any]]:
        post, language = (compiler.compile(column)[0] for column in self.get_source_expressions())
        has = "strpos(words, %s) > 0" if connection.vendor == "postgresql" else "instr(words, %s) > 0"
        tests, values = [], []
        for term in self.search:
            ways = _ways_to_match(term)
            either = " OR ".join(f"{when.format(language)}{has}" for when, _ in ways)
            tests.append(f"NOT ({either})" if term.is_excluded else f"({either})")
            values += [needle for _, needle in ways]
        return f"(SELECT {' AND '.join(tests)} FROM aggregator_searchtext WHERE post_id = {post})", values


def _ways_to_match(term: Term) -> list[tuple[str, str]]:
    """Each is a condition on the post's language, if any, and what its text must then contain."""
    ways = [("", term.needle)]
    if term.is_exact or not (usual := stemmer_of(term.spelt[0], "")):
        return ways
    ways.append(("", f"{STEM}{term.words[0]} "))
    stems = possible_stems(term.spelt)
    for root, stemmers in stems.items():
        if root != term.words[0]:
            others = [stemmer for some in stems.values() for stemmer in some if stemmer not in stemmers]
            test, named = ("NOT IN", others) if usual in stemmers else ("IN", stemmers)
            when = f"""{{}} {test} ('{"', '".join(languages_of(named))}') AND """ if named else ""
            ways += [(when, f"{STEM}{root} "), (when, f" {root} ")]
    return ways


def in_blog(query: str) -> Q:
    """Words match as they are typed. A query with no word in it matches nothing."""
    each = [Q(words__contains=term.needle, _negated=term.is_excluded) for term in terms(query)]
    return Q(*each) or Q(pk__in=[])


def in_post(search: Search) -> Q:
    return Q(Matches(search)) if search else Q(pk__in=[])


def by_index(search: Search, beyond: int = 0) -> Q:
    """As `in_post`, but starting from the index."""
    if not (query := index.anywhere(search)):
        return in_post(search)
    return index.found_by(query, beyond) & (Q() if index.is_exact(search) else in_post(search))


def within_horizon(posts: QuerySet[Post], horizon: int, backwards: bool = False) -> Q:
    """For about so many of the first posts. Empty where there are no more than that."""
    for edge in posts.values_list("listed_at", flat=True)[horizon : horizon + 1]:
        return Q(listed_at__lte=edge) if backwards else Q(listed_at__gte=edge)
    return Q()


def first_matches(search: Search, posts: QuerySet[Post], count: int, backwards: bool = False) -> list[Post]:
    """The first `count` matches among posts that are in order of `listed_at`, by default the newest first."""
    for horizon in HORIZONS:
        near = within_horizon(posts, horizon, backwards)
        found = list(posts.filter(near, in_post(search))[:count])
        if len(found) == count or not near:
            return found
        if len(found) * HORIZONS[-1] < count * horizon:  # too rare to fill the page from the wider one either
            break
    if not backwards and (recent := _recent_matches(search, posts, count)):
        return recent
    matches = posts.filter(by_index(search))[:count]
    # Where there are likely to be thousands, only the ids are sorted.
    return list(posts.filter(pk__in=matches.values("pk")) if found else matches)


def _recent_matches(search: Search, posts: QuerySet[Post], count: int) -> list[Post]:
    """The same, or none where earlier arrivals would have to be looked up too."""
    if not (beyond := last_before_recent()):
        return []
    places = list(posts.filter(by_index(search, beyond)).values_list("pk", "listed_at")[:count])
    if len(places) < count:
        return []
    earlier = list(
        posts.filter(pk__lte=beyond, listed_at__gte=places[-1][1]).values_list("pk", flat=True)[: HORIZONS[0]]
    )
    if len(earlier) == HORIZONS[0]:
        return []
    return list(posts.filter(in_post(search), pk__in=[*dict(places), *earlier])[:count])


def last_before_recent() -> int:
    """An id; 0 where all posts are recent."""
    return max(0, next(iter(_last_id()), 0) - RECENT)


_last_id = prepared(lambda: Post.objects.order_by("-pk").values_list("pk", flat=True)[:1])


def share_of_newest(search: Search) -> float:
    """That match."""
    newest = Post.objects.order_by("-listed_at").values("pk")[: HORIZONS[0]]
    return Post.objects.filter(in_post(search), pk__in=newest).count() / max(HORIZONS[0], 1)
