"""Writes the queries by which the full-text index finds the posts that may match a search."""

from aggregator.rules.terms.queries import Clause, Search, Term, wanted
from aggregator.rules.terms.search_text import IN_TITLE, STEM, STEMMER
from aggregator.rules.terms.stems import possible_stems
from aggregator.store.posts.full_text import all_of, any_of, but_not, phrase, quoted

# A shorter beginning starts so many words that the index is asked for it only if the search has nothing else.
MIN_BEGINNING_LETTERS = 3


def anywhere(search: Search) -> str:
    """Returns a query for the posts that may match a search. It is empty if the search only excludes."""
    required = all_of(map(_clause_anywhere, _required_clauses(search)))
    excluded = any_of(map(_clause_anywhere, _excluded_clauses(search)))
    if required and excluded:
        return but_not(required, excluded)
    return required


def in_title(search: Search) -> str:
    """Returns a query for the posts whose titles may hold every term."""
    return all_of(any_of(map(_term_in_title, clause.terms)) for clause in _required_clauses(search))


def partly_in_title(search: Search) -> str:
    """Returns a query for the posts that may match a search, and whose titles may hold at least one of its terms."""
    any_in_title = any_of(_term_in_title(term) for clause in _required_clauses(search) for term in clause.terms)
    return all_of([anywhere(search), any_in_title])


def is_exact(search: Search) -> bool:
    """Says whether every post that `anywhere` finds is a match. An index may find a phrase where there is none."""
    asks_for_every_clause = len(_required_clauses(search)) + len(_excluded_clauses(search)) == len(search)
    return asks_for_every_clause and all(len(term.words) == 1 for clause in search for term in clause.terms)


def _required_clauses(search: Search) -> list[Clause]:
    """Returns the clauses that the index is asked to find."""
    clauses = list(wanted(search))
    selective = [clause for clause in clauses if not any(map(_is_short_beginning, clause.terms))]
    return selective or clauses


def _is_short_beginning(term: Term) -> bool:
    return term.is_beginning and len(term.words[-1]) < MIN_BEGINNING_LETTERS


def _excluded_clauses(search: Search) -> list[Clause]:
    """Returns the clauses that the index is asked to rule out, which are the excluded ones that are single words."""
    excluded = [clause for clause in search if clause.is_excluded]
    return [clause for clause in excluded if all(map(_is_one_whole_word, clause.terms))]


def _is_one_whole_word(term: Term) -> bool:
    return len(term.words) == 1 and not term.is_beginning


def _clause_anywhere(clause: Clause) -> str:
    return any_of(map(_term_anywhere, clause.terms))


def _term_anywhere(term: Term) -> str:
    if term.is_exact:
        return phrase(term.words, term.is_beginning)
    word = term.words[0]
    forms = [quoted(word), quoted(STEM + word)]
    for root, stemmers in possible_stems(term.spelt).items():
        if root != word:
            has_stem = any_of([quoted(root), quoted(STEM + root)])
            used_such_a_stemmer = any_of(quoted(STEMMER + stemmer) for stemmer in stemmers)
            forms.append(all_of([has_stem, used_such_a_stemmer]))
    return any_of(forms)


def _term_in_title(term: Term) -> str:
    words = []
    for folded, spelt in zip(term.words, term.spelt.split(), strict=False):
        roots = sorted({folded, *possible_stems(spelt)})
        words.append(any_of(quoted(IN_TITLE + root, term.is_beginning) for root in roots))
    return all_of(words)
