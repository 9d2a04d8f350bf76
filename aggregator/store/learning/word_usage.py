"""Keeping count of how usual each word is, in the newest posts."""

from functools import lru_cache

from django.db import transaction
from django.db.models import Sum

from aggregator.core.hashing import hash64
from aggregator.models import Blog, WordCounts
from aggregator.rules.learning.usage import Usage
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store.learning import training_data

POSTS, CHARACTERS = 10_000, 4000


def current_usage() -> Usage:
    """Empty until the words have first been counted."""
    return _unpacked(WordCounts.objects.values_list("key", flat=True).first())


@lru_cache(maxsize=1)
def _unpacked(key: int | None) -> Usage:
    row = WordCounts.objects.first()
    return Usage.unpack(row.packed, row.scale) if row else Usage()


def count_again() -> None:
    ids = list(training_data.articles().order_by("-listed_at", "-pk").values_list("pk", flat=True)[:POSTS])
    posts = (
        (language, title + text) for _, title, text, language in training_data.with_words(ids, CHARACTERS, "language")
    )
    packed = call_in_new_process("aggregator.rules.learning.usage:count_words", posts)
    scale = Blog.objects.public().aggregate(posts=Sum("post_count", default=0))["posts"] / max(len(ids), 1)
    with transaction.atomic():
        WordCounts.objects.all().delete()
        WordCounts.objects.create(key=hash64(f"{scale} {packed}"), packed=packed, scale=scale)
