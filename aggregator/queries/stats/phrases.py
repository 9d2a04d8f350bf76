"""Cuts titles into the phrases that could be trending topics."""

from collections.abc import Iterator

import regex

from aggregator.core.words import UNSPACED, fold, words
from aggregator.rules.learning.usage import MIN_POSTS_OF_LANGUAGE, Usage

MAX_PHRASE_WORDS = 5
MAX_TITLE_CHARACTERS = 200
STOP_WORD_SHARE = 0.25  # No phrase starts or ends with a word that this share of a language's posts hold.
MAX_LONE_WORD_SHARE = 0.02  # A word that a larger share hold is no topic by itself.
MIN_LONE_WORD_LETTERS = 3
MIN_TITLES_FOR_KNOWN_WORD = 3  # With fewer titles than this, a word by itself must be one that no other post holds.
# News is in the text of more posts than have it in their titles, and that does not make it a common word. So this many
# of the posts that hold a word are discounted for each title that has it.
POSTS_DISCOUNTED_PER_TITLE = 3

CLAUSE_END = regex.compile(r"[:;,!?|()\[\]\"“”«»。，：！？、]|\.\s|\s[-–—/]\s")
WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|[[\w\u200c\u200d]--{UNSPACED}]+(?:[-.'’][[\w]--{UNSPACED}]+|\+\+|#)*", regex.V1
)
LONE_CHARACTER = regex.compile(rf"{UNSPACED}\p{{M}}*", regex.V1)
# Other languages' stop words fall away by being common. These would show on a new site, which has no counts yet.
STOP_WORDS = frozenset(
    words(
        "a an as at be by do i if in is it me my no of on or so to up we "
        "about after again all also and any are been before being between but can could day did does don first for "
        "from get had has have her here his how into its just like make more most new not now off one only our out "
        "over own part she should some than that the their them then there these they this those through too two "
        "under use using very was way were what when where which while who why will with without would you your "
        "සහ හා මේ ඒ අපි මම මගේ අපේ එක ගැන සඳහා නම් වන කරන ඇති නැති අද "
        "ஒரு மற்றும் இந்த அந்த என் நான் இது அது என்ன என்று பற்றி இல்லை இன்று"
    )
)

Phrase = tuple[str, ...]  # The words are folded.


def phrases_in(title: str) -> set[Phrase]:
    """Returns every phrase that lies within one clause of the title."""
    phrases = set()
    for clause in CLAUSE_END.split(fold(title[:MAX_TITLE_CHARACTERS])):
        for _, phrase in _runs(WORD.findall(clause)):
            phrases.add(phrase)
    return phrases


def is_distinctive(phrase: Phrase, language: str, title_count: int, usage: Usage) -> bool:
    """Says whether a phrase that `title_count` recent titles hold is unusual enough to name a topic."""
    if not any(character.isalpha() for character in "".join(phrase)):
        return False
    if LONE_CHARACTER.fullmatch(phrase[0]):
        return len(phrase) > 1  # Where words are not spaced, it takes two characters to make one.

    post_count = max(usage.posts_in(language), MIN_POSTS_OF_LANGUAGE)

    def share_of(word: str) -> float:
        return (usage.posts_with(word) - POSTS_DISCOUNTED_PER_TITLE * title_count) / post_count

    if len(phrase) > 1:
        return max(share_of(phrase[0]), share_of(phrase[-1])) < STOP_WORD_SHARE
    max_share = MAX_LONE_WORD_SHARE if title_count >= MIN_TITLES_FOR_KNOWN_WORD else 0
    return len(phrase[0]) >= MIN_LONE_WORD_LETTERS and share_of(phrase[0]) <= max_share


def as_written(phrase: Phrase, title: str) -> str:
    """Returns a phrase with the capitals, accents and spacing that it has in the title."""
    written_words = list(WORD.finditer(title))
    for start, run in _runs([fold(word[0]) for word in written_words]):
        if run == phrase:
            first_word = written_words[start]
            last_word = written_words[start + len(phrase) - 1]
            return title[first_word.start() : last_word.end()]
    return " ".join(phrase)


def _runs(folded_words: list[str]) -> Iterator[tuple[int, Phrase]]:
    """Yields each short run of words that neither starts nor ends with a stop word, after the index of its start."""
    possible_ends = [index for index, word in enumerate(folded_words) if word not in STOP_WORDS]
    for number, first in enumerate(possible_ends):
        for last in possible_ends[number : number + MAX_PHRASE_WORDS]:
            if last - first < MAX_PHRASE_WORDS:
                yield first, tuple(folded_words[first : last + 1])
