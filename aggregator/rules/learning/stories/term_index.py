"""Remembers which posts use each term, in eight bytes for a use, so that ten thousand posts take little memory."""

import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aggregator.rules.learning.subject_terms import FIRST_IDEOGRAPH

MIN_LONG_LETTERS = 5  # In every language, the words that any text has are mostly shorter than this.
BUCKETS = 256  # The uses are sorted into terms one bucket at a time.

# A use is one number. Its lowest bits are these flags, the next are the post's place, and the rest the term's hash.
FEATURED = 1
PAIR = 2
LONG = 4
FLAG_BITS = 3
PLACE_BITS = 20


class Indexed(NamedTuple):
    id: int
    blog: int
    day: float
    language: str


class Term(NamedTuple):
    """The uses of one term."""

    posts: list[Indexed]  # The oldest comes first.
    featured: set[int]  # These posts have the term in their titles or tags.
    is_pair: bool
    is_long: bool


class TermIndex:
    def __init__(self) -> None:
        self.posts: list[Indexed] = []
        self.days_by_language: dict[str, list[float]] = defaultdict(list)
        self.buckets = [array("Q") for _ in range(BUCKETS)]

    def add(self, post: Indexed, featured: set[str], others: Iterable[str]) -> None:
        """Adds a post, which must be no older than the last, with the terms of its title and tags and its others."""
        for term in featured.union(others):
            key = zlib.crc32(term.encode())
            flags = FEATURED if term in featured else 0
            if " " in term:
                flags |= PAIR
            if max(map(len, term.split())) >= MIN_LONG_LETTERS or term >= FIRST_IDEOGRAPH:
                flags |= LONG
            self.buckets[key % BUCKETS].append((key << PLACE_BITS | len(self.posts)) << FLAG_BITS | flags)
        self.posts.append(post)
        self.days_by_language[post.language].append(post.day)

    def terms(self, min_posts: int) -> Iterator[Term]:
        """Yields the terms that at least this many posts use, in an order that is the same in every process."""
        for bucket in self.buckets:
            by_key: dict[int, dict[int, int]] = defaultdict(dict)
            for use in bucket:
                key, place = divmod(use >> FLAG_BITS, 1 << PLACE_BITS)
                by_key[key][place] = use
            for _, uses in sorted(item for item in by_key.items() if len(item[1]) >= min_posts):
                posts = [self.posts[place] for place in uses]
                featured = {self.posts[place].id for place, use in uses.items() if use & FEATURED}
                any_use = min(uses.values())
                yield Term(posts, featured, bool(any_use & PAIR), bool(any_use & LONG))

    def count(self, languages: set[str], first_day: float, last_day: float) -> int:
        """Returns how many posts there are in these languages, from one moment to another."""
        calendars = [self.days_by_language[language] for language in languages]
        return sum(bisect_right(days, last_day) - bisect_left(days, first_day) for days in calendars)
