"""Cleans plain text: drops control characters, puts it on one line, and cuts it to length."""

import re
from itertools import islice

import regex

# The joiners U+200C and U+200D stay: they are spelling in Sinhala and Persian.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202d\u202e\ud800-\udfff\ufeff\ufffe\uffff]")
_SPACES = re.compile("  +")
_ODD_SPACES = "\x0b\x0c\x85"
# Unicode ends a cluster at Sinhala's joiner, in the middle of a conjunct such as ශ්‍රී.
_CLUSTER = regex.compile(r"\X(?:(?<=\u200d|\u200d\u0dca)(?=\p{L})\X)*")
_ONE_CODE_POINT_PER_CLUSTER = re.compile("[ -\u02ff\u2010-\u2027]*")
_MAX_CLUSTER_CODE_POINTS = 16
_MAX_DROPPED_WORD_LENGTH = 40
_EMAIL = re.compile(r"(?<![\w.+@/-])<?(?:mailto:)?[\w.+-]++@[\w-]++\.[\w.-]++>?")


def without_controls(text: str) -> str:
    """Drops control characters and lone surrogates. Tabs and line ends stay."""
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    is_clean = text.replace("\n", "").isprintable()  # This is several times quicker than the pattern.
    return text if is_clean else _CONTROLS.sub("", text)


def clean_line(text: str) -> str:
    """Returns the text on one line, with single spaces and no control characters."""
    line = text.replace("\n", " ")
    if line.isprintable():  # Then its only spaces are plain ones.
        return _SPACES.sub(" ", line).strip()
    return " ".join(without_controls(line).split())


def without_emails(text: str) -> str:
    return _EMAIL.sub("", text)


def shorten(text: str, limit: int) -> str:
    """Returns at most `limit` character clusters, the ellipsis included, cut between words where the text has any."""
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    if _ONE_CODE_POINT_PER_CLUSTER.fullmatch(text, 0, limit + 1):
        clusters = list(text[: limit + 1])
    else:
        window = text[: limit * _MAX_CLUSTER_CODE_POINTS]
        clusters = [match[0] for match in islice(_CLUSTER.finditer(window), limit + 1)]
        if len(clusters) <= limit and window == text:
            return text
    *kept, following = clusters[:limit]
    head = "".join(kept)
    whole_words = head.rpartition(" ")[0]
    dropped_length = len(head) - len(whole_words)
    # Chinese or Thai may have one early space and no other; cutting there would leave next to nothing.
    drops_little = dropped_length <= max(_MAX_DROPPED_WORD_LENGTH, len(whole_words))
    if not following.isspace() and whole_words and drops_little:
        head = whole_words
    return head.rstrip(" ,;:") + "…"
