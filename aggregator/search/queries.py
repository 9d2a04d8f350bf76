"""What a searcher types: words, and phrases in quotes."""

import re

from aggregator.core.words import words

LONGEST_QUERY = 300
MOST_PHRASES = 20
QUOTED_OR_NOT = re.compile(r'["“”„«»「」]([^"“”„«»「」]*)["“”„«»「」]|([^\s"“”„«»「」]+)')


def phrases(query: str) -> list[str]:
    """Folded as stored words are. A lone word is a phrase of one."""
    found = (" ".join(words(quoted or bare)) for quoted, bare in QUOTED_OR_NOT.findall(query))
    return sorted(set(found) - {""})


def tidy_query(typed: str) -> str:
    """One spelling for all queries that find the same."""
    found = phrases(typed)
    if len(found) > MOST_PHRASES:
        raise ValueError(f"give at most {MOST_PHRASES} words or phrases")
    tidy = " ".join(f'"{phrase}"' if " " in phrase else phrase for phrase in found)
    return tidy if 0 < len(tidy) <= LONGEST_QUERY else typed
