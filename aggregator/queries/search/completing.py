"""Completes the last word of a query from the site's own words."""

import re
from collections import Counter

from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.core.words import fold
from aggregator.models import Post
from aggregator.queries.search import vocabulary
from aggregator.rules.terms.queries import is_within_limits
from aggregator.rules.terms.search_text import WRITTEN_WORD, spelt_words
from aggregator.store.posts import full_text

SPARE_WORDS = 4  # This many more words are looked up than are needed, in case their examples have just been hidden.
# What follows some words is learned from the start of a few posts, unless so many have them that the index is slow.
MAX_EARLIER_WORDS = 3
MAX_POSTS_READ = 40
READ_CHARACTERS = 6000
MAX_POSTS_WITH_EARLIER_WORD = 10_000


def completed_queries(query: str, count: int) -> list[str]:
    """Returns the query with each of up to `count` words in place of its last, the likeliest first."""
    written = list(WRITTEN_WORD.finditer(query))
    if not written or written[-1].end() < len(query):
        return []
    *earlier_words, start = [fold(" ".join(spelt_words(word[0]))) for word in written[-MAX_EARLIER_WORDS - 1 :]]
    if not start:
        return []
    words = _words_after(earlier_words, start, count) if earlier_words else []
    words += [known.word for known in vocabulary.beginning_with(start, count + SPARE_WORDS)]
    public = vocabulary.public_words(words)
    unchanged = query[: written[-1].start()]
    completed = [unchanged + public[word].spelling for word in dict.fromkeys(words) if word in public]
    return list(filter(is_within_limits, completed))[:count]


def _words_after(earlier_words: list[str], start: str, count: int) -> list[str]:
    """Returns the words with this start that most often follow the last earlier word, in posts that have them all."""
    counts = vocabulary.post_counts(earlier_words)
    rare_words = [word for word, posts in counts.items() if posts <= MAX_POSTS_WITH_EARLIER_WORD]
    if not rare_words:
        return []
    posts = Post.objects.public().filter(among(full_text.find_ids(full_text.all_words(rare_words), MAX_POSTS_READ)))
    follower = re.compile(rf" {re.escape(earlier_words[-1])} (?=({re.escape(start)}\S*) )")
    posts_by_word: Counter[str] = Counter()
    for text in posts.values_list(Left("search_text__words", READ_CHARACTERS), flat=True):
        posts_by_word.update(set(follower.findall(text or "")))
    return sorted(posts_by_word, key=lambda word: (-posts_by_word[word], word))[:count]
