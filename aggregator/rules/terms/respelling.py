"""Works out what a searcher probably meant to type.

The query's letters are cut into pieces, and each piece stands for a word of the site. Every choice has a cost, which is
the logarithm of how unlikely it is: a rare word costs more than a common one, and so does each slip, each space that is
added or removed, and a change of script. The cheapest ways through the whole query are the proposals. Leaving a word as
it was typed is one of the choices, so a word that the site has gives way only to a far commoner one.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from aggregator.core.words import fold
from aggregator.rules.terms.queries import typed_terms
from aggregator.rules.terms.search_text import WRITTEN_WORD, spelt_words
from aggregator.rules.terms.slips import cost_of_typing
from aggregator.rules.terms.stems import script_of
from aggregator.rules.terms.vocabulary import KnownWord, is_suggestible

WORD_COST = 5  # This is the cost of a word that every post has.
SPACE_COST = 2
OTHER_FORM_COST = 3  # The site has the typed word only with other endings.
# A word that the site lacks costs this much more than its rarest word, and more again for each letter.
UNKNOWN_COST = 6
UNKNOWN_LETTER_COST = 1.5
ALLOWANCE = 2
ALLOWANCE_FOR_OTHER_SCRIPT = 8  # Under a filter by language, it is no matter that another language has the typed word.

MAX_SUSPECTS = 3
MAX_POSTS_WITH_SUSPECT = 2
MIN_LETTERS_OF_PART = 2
MAX_CHOICES = 6  # This many words are kept for each piece, and this many proposals for the query.


class TypedWord(NamedTuple):
    word: str  # This is folded.
    spelt: str
    start: int  # These two are its place in the query.
    end: int


class Piece(NamedTuple):
    """Letters that may be one word. Its ends are each the index of a typed word, and that of a letter in it."""

    letters: str
    start: tuple[int, int]
    end: tuple[int, int]
    spaces_changed: int = 0


class Choice(NamedTuple):
    """A word for which a piece may stand. With no word, the piece stays as it was typed."""

    cost: float
    piece: Piece
    word: KnownWord | None = None


class Proposal(NamedTuple):
    cost: float
    query: str
    choices: tuple[Choice, ...] = ()


def typed_words(query: str) -> list[TypedWord]:
    """Returns the words that may be respelt. Exclusions, beginnings, numbers and single letters are left alone."""
    found = []
    for term in typed_terms(query):
        if term.is_excluded or term.readings[0].is_beginning:
            continue
        for written in WRITTEN_WORD.finditer(query, term.start, term.end):
            spelt = " ".join(spelt_words(written[0]))
            if is_suggestible(fold(spelt)) and written[0][-1] not in "+#":
                found.append(TypedWord(fold(spelt), spelt, *written.span()))
    return found


def whole(words: list[TypedWord], index: int) -> Piece:
    return Piece(words[index].word, (index, 0), (index + 1, 0))


def parts(whole_word: Piece) -> Iterator[Piece]:
    """Yields the pieces into which a word could be split."""
    word = whole_word.letters
    index, _ = whole_word.start
    for start in range(len(word)):
        for end in range(start + MIN_LETTERS_OF_PART, len(word)):
            yield Piece(word[start:end], (index, start), (index, end), spaces_changed=1)
        if 0 < start <= len(word) - MIN_LETTERS_OF_PART:
            yield Piece(word[start:], (index, start), (index + 1, 0))


def joined(words: list[TypedWord], query: str) -> Iterator[Piece]:
    """Yields each two words that have only a space or a hyphen between them, as one piece."""
    for index in range(len(words) - 1):
        first, second = words[index : index + 2]
        if query[first.end : second.start] in (" ", "-"):
            yield Piece(first.word + second.word, (index, 0), (index + 2, 0), spaces_changed=1)


def as_typed(piece: Piece, posts: int, is_other_form: bool, site_posts: int) -> Choice:
    """Returns the choice of leaving alone a typed word that so many posts have."""
    if not posts:
        return Choice(_word_cost(1, site_posts) + UNKNOWN_COST + UNKNOWN_LETTER_COST * len(piece.letters), piece)
    return Choice(_word_cost(posts, site_posts) + OTHER_FORM_COST * is_other_form, piece)


def suspects(unchanged: list[Choice], site_posts: int) -> list[Piece]:
    """Returns the typed words to look for others in place of: a few that hardly any post has, or else the rarest."""
    rarest, *others = sorted(unchanged, reverse=True)[:MAX_SUSPECTS]
    min_cost = _word_cost(MAX_POSTS_WITH_SUSPECT, site_posts)
    return [rarest.piece, *(choice.piece for choice in others if choice.cost >= min_cost)]


def choices(piece: Piece, known_words: Iterable[KnownWord], site_posts: int) -> list[Choice]:
    """Returns the likeliest of these words for a piece to stand for."""
    found = []
    for known in known_words:
        cost = cost_of_typing(piece.letters, known.word)
        if cost < math.inf:
            cost += _word_cost(known.posts, site_posts) + SPACE_COST * piece.spaces_changed
            found.append(Choice(cost, piece, known))
    return heapq.nsmallest(MAX_CHOICES, found)


def _word_cost(posts: int, site_posts: int) -> float:
    return WORD_COST + math.log(max(site_posts / max(posts, 1), 1))


def proposals(query: str, words: list[TypedWord], all_choices: Iterable[Choice]) -> list[Proposal]:
    """Returns the cheapest ways through a query, the cheapest first. All but its words stays as it was typed."""
    ways: Mapping[tuple[int, int], list[Proposal]] = defaultdict(list, {(0, 0): [Proposal(0, query[: words[0].start])]})
    for choice in sorted(all_choices, key=lambda choice: choice.piece.start):
        cost, piece, known = choice
        first = words[piece.start[0]]
        text = known.spelling if known else query[first.start : first.end]
        text += _text_before(piece.end, words, query)
        for way in _cheapest(ways[piece.start]):
            ways[piece.end].append(Proposal(way.cost + cost, way.query + text, (*way.choices, choice)))
    return _cheapest(ways[len(words), 0])


def allowance(proposal: Proposal) -> float:
    """Returns how much more than what was typed a proposal may cost, if only the proposal finds any post."""
    changes = [(piece.letters, known.word) for _, piece, known in proposal.choices if known]
    if all(script_of(typed[0]) != script_of(meant[0]) for typed, meant in changes):
        return ALLOWANCE_FOR_OTHER_SCRIPT
    return ALLOWANCE


def needless_changes(proposal: Proposal, unchanged: list[Choice], site_posts: int) -> int:
    """Returns how many changes a proposal makes to words that the site has."""
    is_known = [choice.cost < _word_cost(1, site_posts) + UNKNOWN_COST for choice in unchanged]
    count = 0
    for _, piece, known in proposal.choices:
        first, _ = piece.start
        last = piece.end[0] if piece.end[1] else piece.end[0] - 1
        count += bool(known) and all(is_known[first : last + 1])
    return count


def _cheapest(ways: list[Proposal]) -> list[Proposal]:
    return heapq.nsmallest(MAX_CHOICES, ways, key=lambda way: (way.cost, way.query))


def _text_before(place: tuple[int, int], words: list[TypedWord], query: str) -> str:
    """Returns what stands between the piece that ends at this place and the next one."""
    index, letter = place
    if letter:
        return " "
    next_start = words[index].start if index < len(words) else len(query)
    return query[words[index - 1].end : next_start]
