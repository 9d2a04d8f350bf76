"""Counts how many of the newest posts hold each word, and stores the counts."""

from functools import lru_cache

from django.db import transaction
from django.db.models import Sum

from aggregator.core.hashing import hash64
from aggregator.models import Blog, WordCounts
from aggregator.rules.learning.usage import Usage
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store.learning import training_data

MAX_COUNTED_POSTS = 10_000
READ_CHARACTERS = 4000  # This much of each post's stored text is read.


def current_usage() -> Usage:
    """Returns the stored counts, which are empty until the words have first been counted."""
    return _unpacked(WordCounts.objects.values_list("key", flat=True).first())


@lru_cache(maxsize=1)
def _unpacked(key: int | None) -> Usage:
    """Loads the counts. `key` changes whenever they do, and serves only to tell the cache so."""
    row = WordCounts.objects.first()
    return Usage.unpack(row.packed, row.scale) if row else Usage()


def count_again() -> None:
    """Replaces the stored counts."""
    newest_first = training_data.articles().order_by("-listed_at", "-pk")
    ids = list(newest_first.values_list("pk", flat=True)[:MAX_COUNTED_POSTS])
    rows = training_data.with_words(ids, READ_CHARACTERS, "language")
    posts = ((language, fields.title, fields.text) for _, fields, language in rows)
    packed = call_in_new_process("aggregator.rules.learning.usage:count_words", posts)
    site_posts = Blog.objects.public().aggregate(posts=Sum("post_count", default=0))["posts"]
    scale = site_posts / max(len(ids), 1)
    with transaction.atomic():
        WordCounts.objects.all().delete()
        WordCounts.objects.create(key=hash64(f"{scale} {packed}"), packed=packed, scale=scale)
