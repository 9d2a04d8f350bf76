"""Looks words up in the site's vocabulary.

The vocabulary follows the posts some seconds later. So a word must come from `public_words` before a searcher sees it.
"""

from collections.abc import Iterable

from django.db.models import OuterRef, QuerySet, Subquery, Sum, TextField, Value
from django.db.models.functions import Concat, StrIndex

from aggregator.core.db.lookups import among, starts_with
from aggregator.models import Post, Total, Word
from aggregator.rules.terms.vocabulary import KnownWord

MAX_NEAR_WORDS = 300


def site_posts() -> int:
    """Returns the number of public posts, against which a word is common or rare."""
    totals = Total.objects.filter(blog=Total.SITE, kind=Total.Kind.POSTS, at=0, key="")
    return totals.aggregate(posts=Sum("count", default=0))["posts"]


def post_counts(words: Iterable[str]) -> dict[str, int]:
    """Returns about how many posts have each of these words that the vocabulary has."""
    return dict(Word.objects.filter(among(words)).values_list("word", "posts"))


def public_words(words: Iterable[str]) -> dict[str, KnownWord]:
    """Returns those of the words whose examples are public and have them at this moment."""
    needle = Concat(Value(" "), OuterRef("word"), Value(" "), output_field=TextField())
    example = Post.objects.public().filter(pk=OuterRef("example"))
    place = Subquery(example.values_list(StrIndex("search_text__words", needle)))
    rows = Word.objects.filter(among(words)).values_list(*KnownWord._fields, place)
    return {word: KnownWord(word, *columns) for word, *columns, place_in_example in rows if place_in_example}


def with_spellings(words: Iterable[str]) -> list[KnownWord]:
    return _commonest(Word.objects.filter(among(words)), MAX_NEAR_WORDS)


def with_sounds(keys: Iterable[str]) -> list[KnownWord]:
    """Returns the commonest words that have any of these sound keys."""
    return _commonest(Word.objects.filter(among(keys, "sound")), MAX_NEAR_WORDS)


def beginning_with(start: str, count: int) -> list[KnownWord]:
    """Returns the `count` commonest words that begin so.

    A letter or two may begin very many words. Those of each magnitude are read apart, so that the many rare ones are
    read only if there are too few common ones.
    """
    words = Word.objects.filter(starts_with("word", start))
    found: list[KnownWord] = []
    for magnitude in range(len(str(site_posts())), 1, -1):
        found += _commonest(words.filter(magnitude__gt=1, magnitude=magnitude), count - len(found))
        if len(found) == count:
            return found
    return _commonest(words, count)


def _commonest(words: QuerySet[Word], count: int) -> list[KnownWord]:
    return [KnownWord(*row) for row in words.order_by("-posts", "word").values_list(*KnownWord._fields)[:count]]
