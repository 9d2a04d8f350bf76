"""Suggests the query that was probably meant, for a search that finds little.

`rules/terms/respelling.py` weighs the choices. This module fetches the words to choose from, and tries the proposals.
"""

from functools import partial

from django.db.models import QuerySet

from aggregator.models import Post
from aggregator.queries.search import filtering, vocabulary
from aggregator.rules.terms import respelling, slips
from aggregator.rules.terms.queries import (
    MAX_TERMS,
    Clause,
    Term,
    as_typed,
    is_within_limits,
    read_search,
    wanted_terms,
)
from aggregator.rules.terms.respelling import Choice, Piece, TypedWord
from aggregator.rules.terms.sounds import sound_key

MIN_LETTERS_OF_PART_BY_SOUND = 4
MAX_PROPOSALS_TRIED = 3
MAX_IDS_TO_COUNT = 100
# The index takes long over words that more posts have than this, so a proposal of only such words is taken on trust.
MAX_POSTS_TO_TRY = 5000


def suggestion(query: str, found: int, posts: QuerySet[Post]) -> str | None:
    """Returns a likelier query than one that found so few of these posts, or None."""
    words = respelling.typed_words(query)
    if not 0 < len(words) <= MAX_TERMS:
        return None
    site_posts = vocabulary.site_posts()
    unchanged = _unchanged_words(words, site_posts)
    choices = [*unchanged, *_other_choices(query, words, unchanged, site_posts)]
    typed_cost = sum(choice.cost for choice in unchanged)
    likely = [
        proposal
        for proposal in respelling.proposals(query, words, choices)
        if proposal.cost < typed_cost + (0 if found else respelling.allowance(proposal))
        and proposal.query != query
        and is_within_limits(proposal.query)
    ]
    needless_changes = partial(respelling.needless_changes, unchanged=unchanged, site_posts=site_posts)
    likely.sort(key=needless_changes)
    for proposal in likely[:MAX_PROPOSALS_TRIED]:
        if _finds_more(proposal.query, found, posts):
            return proposal.query
    # No post may have every word of what was meant. It is still worth saying, since some will have most of them.
    if likely and not found and likely[0].cost < typed_cost and not needless_changes(likely[0]):
        return likely[0].query
    return None


def _unchanged_words(words: list[TypedWord], site_posts: int) -> list[Choice]:
    """Returns the choice of leaving each word as it was typed."""
    known = vocabulary.public_words(typed.word for typed in words)
    choices = []
    for index, typed in enumerate(words):
        if typed.word in known:
            post_count = known[typed.word].posts
        else:
            any_form = (Clause((Term(typed.spelt),)),)
            post_count = filtering.count_matches(any_form, Post.objects.public(), MAX_IDS_TO_COUNT).number
        piece = respelling.whole(words, index)
        choices.append(respelling.as_typed(piece, post_count, typed.word not in known, site_posts))
    return choices


def _other_choices(query: str, words: list[TypedWord], unchanged: list[Choice], site_posts: int) -> list[Choice]:
    """Returns the words of public posts for which the query's rarest words, their parts or any two words may stand."""
    pieces = list(respelling.joined(words, query))
    choices = []
    for whole in respelling.suspects(unchanged, site_posts):
        parts = list(respelling.parts(whole))
        pieces += parts
        choices += _near_words(whole, parts, site_posts)

    chosen_words = {choice.word.word for choice in choices if choice.word}
    public = vocabulary.public_words(chosen_words | {piece.letters for piece in pieces})
    choices = [choice for choice in choices if choice.word and choice.word.word in public]
    for piece in pieces:
        if piece.letters in public:
            choices += respelling.choices(piece, [public[piece.letters]], site_posts)
    return choices


def _near_words(whole: Piece, parts: list[Piece], site_posts: int) -> list[Choice]:
    """Returns the choices among words that are spelt or sound nearly as a typed word, or sound as one of its ends."""
    ends = [part for part in parts if part.start == whole.start or part.end == whole.end]
    key_of_end = {end: sound_key(end.letters) for end in ends if len(end.letters) >= MIN_LETTERS_OF_PART_BY_SOUND}
    near_keys = slips.near_keys(whole.letters)
    soundalikes = vocabulary.with_sounds(near_keys.union(key_of_end.values()))

    near_words = {known for known in soundalikes if known.sound in near_keys}
    near_words.update(vocabulary.with_spellings(slips.near_spellings(whole.letters)))
    if start := slips.start_of_keys(whole.letters):
        near_words.update(known for known in vocabulary.with_sound_beginning(start) if not known.word.isascii())
    choices = respelling.choices(whole, [known for known in near_words if known.word != whole.letters], site_posts)
    for end, key in key_of_end.items():
        same_sounds = [known for known in soundalikes if known.sound == key and known.word != end.letters]
        choices += respelling.choices(end, same_sounds, site_posts)
    return choices


def _finds_more(query: str, found: int, posts: QuerySet[Post]) -> bool:
    search = read_search(query)
    words = {word for term in wanted_terms(search) for word in term.words}
    counts = vocabulary.post_counts(words)
    if len(counts) == len(words) and min(counts.values()) > MAX_POSTS_TO_TRY:
        return True
    if not found:  # One post is then enough, and the index is much quicker without the words' other forms.
        search = as_typed(search)
    return filtering.count_matches(search, posts, MAX_IDS_TO_COUNT).number > found
