"""Asking the full-text index. Words are folded and stemmed in Python, so both kinds of database answer alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from aggregator.rules.terms.queries import Search, Term, wanted
from aggregator.rules.terms.search_text import IN_TITLE, STEM, STEMMER
from aggregator.rules.terms.stems import possible_stems

SHORTEST_BEGINNING = 3  # a shorter one starts so many words that the index is asked for it only if it stands alone
ALL = 2**31 - 1


class Dialect(NamedTuple):
    word: str
    beginning: str
    all_of: str
    any_of: str
    but_not: str
    select: str
    gives_newest: bool  # where it cannot give all


DIALECTS = {
    # Migration 0006 says why it is a function.
    "postgresql": Dialect(
        "'{}'", "'{}':*", " & ", " | ", " & !", "SELECT * FROM aggregator_search({}::tsquery, {}, {})", False
    ),
    "sqlite": Dialect(
        '"{}"',
        '"{}"*',
        " AND ",
        " OR ",
        " NOT ",
        "SELECT rowid FROM aggregator_search WHERE aggregator_search MATCH {} AND rowid > {} "
        "ORDER BY rowid DESC LIMIT {}",
        True,
    ),
}


def anywhere(search: Search) -> str:
    """For the posts that may match. Empty where the search only excludes."""
    query, excluded = _all_of(map(_anywhere, _asked(search))), _any_of(map(_anywhere, _left_out(search)))
    return f"({query}){_dialect().but_not}({excluded})" if query and excluded else query


def in_title(search: Search) -> str:
    """For the posts whose titles may hold every term."""
    return _all_of(_all_of(_in_title(term, place) for place in range(len(term.words))) for term in _asked(search))


def is_exact(search: Search) -> bool:
    """Whether every post that `anywhere` finds is a match."""
    return len(_asked(search) + _left_out(search)) == len(search) and all(len(term.words) == 1 for term in search)


def found_by(query: str, beyond: int = 0) -> Q:
    """Among the posts with higher ids than that."""
    return Q(pk__in=RawSQL(_dialect().select.format("%s", beyond, ALL), [query]))


def some_ids(query: str, most: int, beyond: int = 0) -> list[int]:
    """Where there are more, `gives_newest` says which these are."""
    with connection.cursor() as cursor:
        cursor.execute(_dialect().select.format("%s", beyond, most), [query])
        return [post_id for (post_id,) in cursor.fetchall()]


def gives_newest() -> bool:
    return _dialect().gives_newest


def holders(groups: Sequence[Iterable[str]], most: int) -> list[list[int]]:
    """For each group of words, some posts that hold them all. It takes one query."""
    found: list[list[int]] = [[] for _ in groups]
    each = _dialect().select.format("%s", 0, most)
    if sql := " UNION ALL ".join(f"SELECT {number}, it.* FROM ({each}) it" for number in range(len(groups))):
        with connection.cursor() as cursor:
            cursor.execute(sql, [_all_of(map(_word, words)) for words in groups])
            for number, post_id in cursor.fetchall():
                found[number].append(post_id)
    return found


def _asked(search: Search) -> list[Term]:
    terms = wanted(search)
    return [it for it in terms if not it.is_beginning or len(it.words[-1]) >= SHORTEST_BEGINNING] or terms


def _left_out(search: Search) -> list[Term]:
    return [term for term in search if term.is_excluded and len(term.words) == 1 and not term.is_beginning]


def _anywhere(term: Term) -> str:
    *earlier, last = term.words
    if term.is_exact:
        return _all_of([*map(_word, earlier), _word(last, term.is_beginning)])
    other_forms = [
        _all_of([_any_of([_word(root), _word(STEM + root)]), _any_of(_word(STEMMER + it) for it in stemmers)])
        for root, stemmers in possible_stems(term.spelt).items()
        if root != last
    ]
    return _any_of([_word(last), _word(STEM + last), *other_forms])


def _in_title(term: Term, place: int) -> str:
    roots = {term.words[place], *possible_stems(term.spelt.split()[place])}
    return _any_of(_word(IN_TITLE + root, term.is_beginning) for root in sorted(roots))


def _word(word: str, is_beginning: bool = False) -> str:
    """A word holds no quote and no backslash."""
    return (_dialect().beginning if is_beginning else _dialect().word).format(word)


def _all_of(parts: Iterable[str]) -> str:
    return _dialect().all_of.join(f"({part})" for part in parts)


def _any_of(parts: Iterable[str]) -> str:
    return _dialect().any_of.join(f"({part})" for part in parts)


def _dialect() -> Dialect:
    return DIALECTS[connection.vendor]
