"""Writes queries for the full-text index, and runs them.

Words are folded and stemmed in Python, so both kinds of database answer alike and differ only in syntax.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from aggregator.rules.terms.queries import Search, Term, wanted
from aggregator.rules.terms.search_text import IN_TITLE, STEM, STEMMER
from aggregator.rules.terms.stems import possible_stems

# A shorter beginning starts so many words that the index is asked for it only if the search has nothing else.
MIN_BEGINNING_LETTERS = 3
NO_LIMIT = 2**31 - 1


class Dialect(NamedTuple):
    """One database's syntax for full-text queries."""

    word: str
    beginning: str
    all_of: str
    any_of: str
    but_not: str
    select: str  # Selects the ids of the posts that a query finds.
    keeps_newest: bool  # Whether the ids that `select` keeps within its limit are the highest ones.


DIALECTS = {
    "postgresql": Dialect(
        word="'{}'",
        beginning="'{}':*",
        all_of=" & ",
        any_of=" | ",
        but_not=" & !",
        # Migration 0006 says why this is a function.
        select="SELECT * FROM aggregator_search(%s::tsquery, {after_id}, {limit})",
        keeps_newest=False,
    ),
    "sqlite": Dialect(
        word='"{}"',
        beginning='"{}"*',
        all_of=" AND ",
        any_of=" OR ",
        but_not=" NOT ",
        select="SELECT rowid FROM aggregator_search WHERE aggregator_search MATCH %s AND rowid > {after_id} "
        "ORDER BY rowid DESC LIMIT {limit}",
        keeps_newest=True,
    ),
}


def anywhere(search: Search) -> str:
    """Returns a query for the posts that may match a search. It is empty if the search only excludes."""
    required = _all_of(_term_anywhere(term) for term in _required_terms(search))
    excluded = _any_of(_term_anywhere(term) for term in _excluded_terms(search))
    if required and excluded:
        return f"({required}){_dialect().but_not}({excluded})"
    return required


def in_title(search: Search) -> str:
    """Returns a query for the posts whose titles may hold every term."""
    return _all_of(_term_in_title(term) for term in _required_terms(search))


def is_exact(search: Search) -> bool:
    """Says whether every post that `anywhere` finds is a match. The index cannot tell a phrase from its words."""
    asks_for_every_term = len(_required_terms(search)) + len(_excluded_terms(search)) == len(search)
    return asks_for_every_term and all(len(term.words) == 1 for term in search)


def found_by(query: str, after_id: int = 0) -> Q:
    """Returns the condition for the posts that a query finds among those with ids above `after_id`."""
    return Q(pk__in=RawSQL(_select(after_id, NO_LIMIT), [query]))


def find_ids(query: str, limit: int, after_id: int = 0) -> list[int]:
    """Returns up to `limit` ids of posts that a query finds. If it finds more, `keeps_newest` says which these are."""
    with connection.cursor() as cursor:
        cursor.execute(_select(after_id, limit), [query])
        return [post_id for (post_id,) in cursor.fetchall()]


def keeps_newest() -> bool:
    """Says whether `find_ids` returns the last posts to arrive, rather than any, when it cannot return them all."""
    return _dialect().keeps_newest


def find_ids_for_each(word_groups: Sequence[Iterable[str]], limit: int) -> list[list[int]]:
    """Returns, for each group of words, up to `limit` ids of posts that hold them all. It takes one query."""
    if not word_groups:
        return []
    select = _select(0, limit)
    sql = " UNION ALL ".join(f"SELECT {number}, found.* FROM ({select}) found" for number in range(len(word_groups)))
    queries = [_all_of(map(_word, words)) for words in word_groups]
    ids_by_group: list[list[int]] = [[] for _ in word_groups]
    with connection.cursor() as cursor:
        cursor.execute(sql, queries)
        for number, post_id in cursor.fetchall():
            ids_by_group[number].append(post_id)
    return ids_by_group


def _required_terms(search: Search) -> list[Term]:
    """Returns the terms that the index is asked to find."""
    terms = wanted(search)
    selective = [term for term in terms if not term.is_beginning or len(term.words[-1]) >= MIN_BEGINNING_LETTERS]
    return selective or terms


def _excluded_terms(search: Search) -> list[Term]:
    """Returns the terms that the index is asked to rule out, which are the excluded ones that are single words."""
    return [term for term in search if term.is_excluded and len(term.words) == 1 and not term.is_beginning]


def _term_anywhere(term: Term) -> str:
    *earlier_words, last_word = term.words
    if term.is_exact:
        return _all_of([*map(_word, earlier_words), _word(last_word, term.is_beginning)])
    forms = [_word(last_word), _word(STEM + last_word)]
    for root, stemmers in possible_stems(term.spelt).items():
        if root != last_word:
            has_stem = _any_of([_word(root), _word(STEM + root)])
            used_such_a_stemmer = _any_of(_word(STEMMER + stemmer) for stemmer in stemmers)
            forms.append(_all_of([has_stem, used_such_a_stemmer]))
    return _any_of(forms)


def _term_in_title(term: Term) -> str:
    words = []
    for folded, spelt in zip(term.words, term.spelt.split(), strict=False):
        roots = sorted({folded, *possible_stems(spelt)})
        words.append(_any_of(_word(IN_TITLE + root, term.is_beginning) for root in roots))
    return _all_of(words)


def _word(word: str, is_beginning: bool = False) -> str:
    """Quotes a word. Nothing needs escaping, because a word holds no quote and no backslash."""
    template = _dialect().beginning if is_beginning else _dialect().word
    return template.format(word)


def _all_of(parts: Iterable[str]) -> str:
    return _dialect().all_of.join(f"({part})" for part in parts)


def _any_of(parts: Iterable[str]) -> str:
    return _dialect().any_of.join(f"({part})" for part in parts)


def _select(after_id: int, limit: int) -> str:
    """Returns SQL that takes a query as its one parameter."""
    return _dialect().select.format(after_id=after_id, limit=limit)


def _dialect() -> Dialect:
    return DIALECTS[connection.vendor]
