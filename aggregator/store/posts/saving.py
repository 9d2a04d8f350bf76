"""Saves changes to stored posts, so that the totals follow whatever was changed."""

from collections.abc import Mapping
from typing import Any

from aggregator.core.db.bulk_rows import update_changed
from aggregator.models import Post
from aggregator.store.changelog.recording import Recorder


def save_post(post: Post, log: Recorder, **values: Any) -> set[str]:
    """Saves the values that differ on a post of a locked blog, and returns their names."""
    return save_posts({post: values}, log)[post]


def save_posts(edits: Mapping[Post, Mapping[str, Any]], log: Recorder) -> dict[Post, set[str]]:
    """Saves each post's new values, and returns the names of those that differed.

    Each post must have been loaded with `counting.COLUMNS`. It is taken out of the totals as it was, and added to them
    as it is now.
    """
    for post in edits:
        log.totals.subtract(post)
    changed_fields = update_changed(edits)
    for post in edits:
        log.totals.add(post)
    return changed_fields
