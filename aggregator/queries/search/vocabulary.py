"""Looks words up in the site's vocabulary.

The vocabulary follows the posts some seconds later. So a word must come from `public_words` before a searcher sees it.

One request makes many of these small queries, and building them took longer than running them, so they are `prepared`.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat, StrIndex

from aggregator.core.db.lookups import starts_with
from aggregator.core.db.prepared import prepared
from aggregator.models import Post, Total, Word
from aggregator.rules.terms.queries import Clause, Search, wanted
from aggregator.rules.terms.vocabulary import KnownWord

MAX_NEAR_WORDS = 200
MAX_OTHER_FORMS = 50
FEW_WORDS = 200

Rows = QuerySet[Any, tuple[Any, ...]]


def site_posts() -> int:
    """Returns the number of public posts, against which a word is common or rare."""
    return sum(_posts_in_each_language())


def post_counts(words: Iterable[str]) -> dict[str, int]:
    """Returns about how many posts have each of these words that the vocabulary has."""
    return {known.word: known.posts for known in with_spellings(words)}


def posts_with_each(clauses: Search) -> dict[Clause, int]:
    """Returns at most about how many posts meet each clause with its words as they were typed."""
    counts = post_counts(word for clause in clauses for term in clause.terms for word in term.words)
    return {clause: sum(min(counts.get(word, 0) for word in term.words) for term in clause.terms) for clause in clauses}


def is_rare(search: Search, max_posts: int) -> bool:
    """Says whether a search is likely to match no more posts than this. A beginning is never taken to be rare."""
    of_whole_words = [clause for clause in wanted(search) if not any(term.is_beginning for term in clause.terms)]
    return any(count <= max_posts for count in posts_with_each(tuple(of_whole_words)).values())


def public_words(words: Iterable[str]) -> dict[str, KnownWord]:
    """Returns those of the words whose examples are public and have them at this moment."""
    rows = _with_place_in_example(list(words))
    return {word: KnownWord(word, *columns) for word, *columns, place in rows if place}


def with_spellings(words: Iterable[str]) -> list[KnownWord]:
    """Returns the commonest of these words."""
    return _commonest(Q(word__in=list(words)), MAX_NEAR_WORDS)


def with_sounds(keys: Iterable[str]) -> list[KnownWord]:
    """Returns the commonest words that have any of these sound keys."""
    return _commonest(Q(sound__in=list(keys)), MAX_NEAR_WORDS)


def with_sound_beginning(start: str) -> list[KnownWord]:
    """Returns the first words, in the order of their sound keys, whose keys begin so."""
    rows = _first_by_sound(starts_with("sound", start))
    return [KnownWord(*row) for row in rows]


def beginning_with(start: str, count: int) -> list[KnownWord]:
    """Returns the `count` commonest words that begin so.

    A letter or two may begin very many words. Those of each magnitude are then read apart, so that the many rare ones
    are read only if there are too few common ones.
    """
    begins_so = starts_with("word", start)
    if _word_after_the_first_few(begins_so):
        found: list[KnownWord] = []
        for magnitude in range(len(str(site_posts())), 1, -1):
            found += _commonest(begins_so, count, magnitude)
            if len(found) >= count:
                return found[:count]
    return _commonest(begins_so, count)


def _commonest(where: Q, count: int, magnitude: int | None = None) -> list[KnownWord]:
    return [KnownWord(*row) for row in _commonest_rows(where, count=count, magnitude=magnitude)]


@prepared
def _commonest_rows(where: Q, *, count: int, magnitude: int | None) -> Rows:
    words = Word.objects.filter(where)
    if magnitude:
        words = words.filter(magnitude=magnitude, magnitude__gt=1)  # SQLite needs to see the index's own condition.
    return words.order_by("-posts", "word").values_list(*KnownWord._fields)[:count]


@prepared
def _first_by_sound(where: Q) -> Rows:
    return Word.objects.filter(where).order_by("sound", "word").values_list(*KnownWord._fields)[:MAX_OTHER_FORMS]


@prepared
def _word_after_the_first_few(where: Q) -> Rows:
    return Word.objects.filter(where).order_by("word").values_list("word")[FEW_WORDS : FEW_WORDS + 1]


@prepared
def _with_place_in_example(words: list[str]) -> Rows:
    needle = Concat(Value(" "), OuterRef("word"), Value(" "), output_field=TextField())
    example = Post.objects.public().filter(pk=OuterRef("example"))
    place = Subquery(example.values_list(StrIndex("search_text__words", needle)))
    return Word.objects.filter(word__in=words).values_list(*KnownWord._fields, place)


@prepared
def _posts_in_each_language() -> QuerySet[Any, int]:
    return Total.objects.filter(blog=Total.SITE, kind=Total.Kind.POSTS, at=0, key="").values_list("count", flat=True)
