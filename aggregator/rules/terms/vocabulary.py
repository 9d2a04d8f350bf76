"""Chooses the words of a post that may be suggested to a searcher, and finds how the post writes them."""

from typing import NamedTuple

import regex

from aggregator.core.words import UNSPACED, fold
from aggregator.rules.terms.search_text import WRITTEN_WORD, SearchedColumns, read_fields, spelt_words
from aggregator.rules.terms.sounds import sound_key

READ_CHARACTERS = 30_000  # This much of a post's stored text is read.
MAX_WORD_LENGTH = 30
# Numbers and codes are left out, and so are scripts in which each character is stored as a word.
SUGGESTIBLE = regex.compile(rf"(?!{UNSPACED})\p{{L}}[\p{{L}}\p{{M}}]{{1,{MAX_WORD_LENGTH - 1}}}\d?", regex.V1)
MAY_DIFFER = regex.compile(r"[^\x00-\x7f]|[+#]")  # Folding changes no other word that is in lower case.


class KnownWord(NamedTuple):
    """A word that the site has."""

    word: str  # This is folded, as it is stored for search.
    spelling: str  # This is in lower case, with its accents and joiners.
    sound: str  # This is its sound key.
    posts: int


class NewWords(NamedTuple):
    """Some words that the vocabulary lacks, and the post that has them."""

    words: list[str]
    post: SearchedColumns


def is_suggestible(word: str) -> bool:
    return bool(SUGGESTIBLE.fullmatch(word))


def words_in(stored: str, blog_name: str) -> set[str]:
    """Returns the folded words of the first `READ_CHARACTERS` of a stored text, and those of the blog's name."""
    if len(stored) >= READ_CHARACTERS:
        stored, _, _ = stored.rpartition(" ")  # The last word may have been cut.
    words = set(" ".join(read_fields(stored)).split())
    words.update(map(fold, spelt_words(blog_name)))
    return set(filter(SUGGESTIBLE.fullmatch, words))


def describe(batch: list[NewWords]) -> dict[str, tuple[str, str]]:
    """Returns the spelling and the sound key of each word."""
    described = {}
    for words, post in batch:
        spellings = _spellings(post)
        for word in words:
            described[word] = spellings.get(word, word), sound_key(word)
    return described


def _spellings(post: SearchedColumns) -> dict[str, str]:
    """Returns how the post first writes each word that may differ from its folded form by more than its case."""
    text = " ".join([post.title, post.author, *post.tags, post.text()[:READ_CHARACTERS]])
    chunks = filter(MAY_DIFFER.search, dict.fromkeys(text.lower().split()))
    spellings: dict[str, str] = {}
    for written in WRITTEN_WORD.findall(" ".join(chunks)):
        if len(written) <= 2 * MAX_WORD_LENGTH:
            spellings.setdefault(fold(" ".join(spelt_words(written))), written)
    return spellings
