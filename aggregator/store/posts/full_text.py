"""Speaks to each database's full-text index on the posts' stored texts.

Words are folded and stemmed in Python, so both kinds of database answer alike and differ only in syntax.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

NO_LIMIT = 2**31 - 1


class Dialect(NamedTuple):
    """One database's syntax for full-text queries."""

    word: str
    beginning: str
    next_word: str
    all_of: str
    any_of: str
    but_not: str
    select: str  # Selects the ids of the posts that a query finds.
    keeps_newest: bool  # Whether the ids that `select` keeps within its limit are the highest ones.


DIALECTS = {
    "postgresql": Dialect(
        word="'{}'",
        beginning="'{}':*",
        next_word=" & ",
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
        next_word=" + ",
        all_of=" AND ",
        any_of=" OR ",
        but_not=" NOT ",
        select="SELECT rowid FROM aggregator_search WHERE aggregator_search MATCH %s AND rowid > {after_id} "
        "ORDER BY rowid DESC LIMIT {limit}",
        keeps_newest=True,
    ),
}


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


def find_ids_for_each(queries: Sequence[str], limit: int) -> list[list[int]]:
    """Returns what `find_ids` would for each of the queries. It takes one statement."""
    if not queries:
        return []
    select = _select(0, limit)
    sql = " UNION ALL ".join(f"SELECT {number}, found.* FROM ({select}) found" for number in range(len(queries)))
    ids_by_query: list[list[int]] = [[] for _ in queries]
    with connection.cursor() as cursor:
        cursor.execute(sql, queries)
        for number, post_id in cursor.fetchall():
            ids_by_query[number].append(post_id)
    return ids_by_query


def all_words(words: Iterable[str]) -> str:
    """Returns a query for the posts that hold all of these stored words."""
    return all_of(map(quoted, words))


def but_not(required: str, excluded: str) -> str:
    return f"({required}){_dialect().but_not}({excluded})"


def quoted(folded: str, is_beginning: bool = False) -> str:
    """Quotes a word. Nothing needs escaping, because a word holds no quote and no backslash."""
    template = _dialect().beginning if is_beginning else _dialect().word
    return template.format(folded)


def phrase(words: Sequence[str], ends_in_beginning: bool) -> str:
    """Returns a query for these words side by side.

    PostgreSQL's index keeps no places, so it finds them anywhere. SQLite's also finds them across the end of a field.
    """
    *earlier_words, last_word = words
    return _dialect().next_word.join([*map(quoted, earlier_words), quoted(last_word, ends_in_beginning)])


def all_of(parts: Iterable[str]) -> str:
    return _dialect().all_of.join(f"({part})" for part in parts)


def any_of(parts: Iterable[str]) -> str:
    return _dialect().any_of.join(f"({part})" for part in parts)


def _select(after_id: int, limit: int) -> str:
    """Returns SQL that takes a query as its one parameter."""
    return _dialect().select.format(after_id=after_id, limit=limit)


def _dialect() -> Dialect:
    return DIALECTS[connection.vendor]
