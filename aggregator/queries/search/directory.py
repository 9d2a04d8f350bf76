"""Finds blogs by the words of their names and descriptions, and by their addresses."""

import re
from contextlib import suppress

from django.db.models import Case, Q, Value, When
from django.db.models.functions import Left, StrIndex
from django.db.models.lookups import GreaterThan

from aggregator.core.addresses import checked_address, host_of
from aggregator.core.errors import Invalid
from aggregator.queries.search.filtering import ways_to_match
from aggregator.rules.terms.queries import Term, read_search
from aggregator.rules.terms.search_text import searchable
from aggregator.store.blogs.lookup import has_address

START_OF_ADDRESS = re.compile(r"\b(?:https?://(?:www\.)?|www\.)", re.IGNORECASE)


def in_blog(query: str) -> Q:
    """Returns the condition for the blogs that a query finds. A query with no word matches nothing."""
    search = read_search(START_OF_ADDRESS.sub("", query))
    if not search:
        return Q(pk__in=[])
    conditions = []
    for clause in search:
        has_a_form = Q(*map(_has_form_of, clause.terms), _connector=Q.OR)
        if clause.is_excluded:
            conditions.append(~has_a_form)
        else:
            conditions.append(Q(has_a_form, *map(_has_beginning, clause.terms), _connector=Q.OR))
    return Q(*conditions) | _is_at(query)


def name_first(query: str) -> Case:
    """Returns an ordering that starts with the blogs whose names begin with the query, and then those that hold it."""
    start = searchable(query).rstrip()
    words_of_name = Left("words", StrIndex("words", Value("|")))
    is_in_name: GreaterThan[int] = GreaterThan(StrIndex(words_of_name, Value(start)), 0)
    return Case(When(words__startswith=start, then=0), When(is_in_name, then=1), default=2)


def _has_form_of(term: Term) -> Q:
    ways = []
    for way in ways_to_match(term):
        has_language = Q(language__in=way.languages, _negated=way.are_other_languages) if way.languages else Q()
        ways.append(has_language & Q(words__contains=way.needle))
    return Q(*ways, _connector=Q.OR)


def _has_beginning(term: Term) -> Q:
    """A word in quotes must be whole. The last word of a phrase need not be, since an address is read as a phrase."""
    is_whole_word = term.is_exact and len(term.words) == 1
    return Q(words__contains=term.needle if is_whole_word else term.needle.rstrip())


def _is_at(query: str) -> Q:
    """Matches the blog whose site or feed has this address, and one whose site is the whole of the address's host."""
    if "." in query and " " not in query:
        with suppress(Invalid):
            return has_address(query) | has_address(host_of(checked_address("q", query)))
    return Q()
