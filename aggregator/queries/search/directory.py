"""Finds blogs by the words of their names and descriptions, and by their addresses."""

import re
from contextlib import suppress

from django.db.models import Q, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from aggregator.core.addresses import checked_address, host_of
from aggregator.core.errors import Invalid
from aggregator.queries.search.filtering import ways_to_match
from aggregator.rules.terms.queries import Term, read_search
from aggregator.store.blogs.lookup import has_address

START_OF_ADDRESS = re.compile(r"\b(?:https?://(?:www\.)?|www\.)", re.IGNORECASE)


def in_blog(query: str, *, other_forms: bool = True) -> Q:
    """Returns the condition for the blogs that a query finds. A query with no word matches nothing.

    Without `other_forms`, a word is found only as a beginning, which is one test of each blog and not many.
    """
    search = read_search(START_OF_ADDRESS.sub("", query))
    if not search:
        return Q(pk__in=[])
    conditions = []
    for clause in search:
        ways: list[Q] = []
        if not clause.is_excluded:
            ways += map(_has_beginning, clause.terms)
        if clause.is_excluded or other_forms:
            ways += map(_has_form_of, clause.terms)
        conditions.append(Q(*ways, _connector=Q.OR, _negated=clause.is_excluded))
    return Q(*conditions) | _is_at(query)


def _has_beginning(term: Term) -> Q:
    """A word in quotes must be whole. The last word of a phrase need not be, since an address is read as a phrase."""
    is_whole_word = term.is_exact and not term.is_beginning and len(term.words) == 1
    return _holds(term.needle if is_whole_word else term.needle.rstrip())


def _has_form_of(term: Term) -> Q:
    ways = []
    for way in ways_to_match(term):
        has_language = Q(language__in=way.languages, _negated=way.are_other_languages) if way.languages else Q()
        ways.append(has_language & _holds(way.needle))
    return Q(*ways, _connector=Q.OR)


def _holds(text: str) -> Q:
    """Matches what `words__contains` does, and about a fifth sooner on SQLite."""
    return Q(GreaterThan(StrIndex("words", Value(text)), 0))


def _is_at(query: str) -> Q:
    """Matches the blog whose site or feed has this address, and one whose site is the whole of the address's host."""
    if "." in query and " " not in query:
        with suppress(Invalid):
            return has_address(query) | has_address(host_of(checked_address("q", query)))
    return Q()
