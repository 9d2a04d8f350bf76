"""Puts text in the form in which search, filters and identity compare it: without case, accents or joiners."""

import re
import unicodedata
from functools import lru_cache

import regex

# This matches the accents of Latin, Greek and Cyrillic, Hebrew and Arabic pointing, and what has no shape of its own,
# such as joiners. The vowel signs of Indic scripts and Thaana are letters in all but name, and stay.
IGNORED = regex.compile(
    r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670[\p{Default_Ignorable_Code_Point}--\u200b]]+",
    regex.V1,
)
UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe"}
UNDECOMPOSED_LETTER = re.compile(f"[{''.join(UNDECOMPOSED)}]")

# In scripts that put no space between words, each character counts as a word, and a query as a phrase of them.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
WORD = regex.compile(rf"{UNSPACED}\p{{M}}{{0,8}}|[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]{{1,100}}", regex.V1)
OVERLONG_WORD = b"x" * 101  # WORD cuts a word after 100 characters.
ASCII_WORDS_ONLY = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
LETTERS_AS_X = bytes(byte if byte == ord(" ") else ord("x") for byte in range(256))
TYPOGRAPHY = re.compile("[\u00a0\u2010-\u2027]")
SEPARATORS = re.compile(r"[\s,_\-\x00-\x1f]+")
MAX_LABEL_LENGTH = 200


def fold(text: str) -> str:
    """Returns the text in lower case, without accents or joiners."""
    if text.isascii():
        return text.lower()
    bare = IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    bare = UNDECOMPOSED_LETTER.sub(lambda found: UNDECOMPOSED[found[0]], bare)
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Returns the text's words, folded."""
    plain = TYPOGRAPHY.sub(" ", text)  # Most English is then ASCII, which is several times quicker to split.
    return split(fold(plain))


def split(text: str) -> list[str]:
    """Returns what `WORD.findall` would, by a quicker way where the text is ASCII."""
    if text.isascii():
        spaced = text.encode().translate(ASCII_WORDS_ONLY)
        if OVERLONG_WORD not in spaced.translate(LETTERS_AS_X):
            return spaced.decode().split()
    return WORD.findall(text)


@lru_cache(maxsize=4096)
def fold_label(text: str) -> str:
    """Returns the folded form of a tag or a group's name. Symbols are kept, so C, C++ and C# differ."""
    return SEPARATORS.sub(" ", fold(text)).lstrip("# ")[:MAX_LABEL_LENGTH].strip()
