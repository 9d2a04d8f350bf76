"""Has a poll read again some entries that it would pass over as unchanged."""

from collections.abc import Collection

from aggregator.core.db.fields import assign_changed
from aggregator.models import Blog, FeedMemory, QueueState
from aggregator.store.poll_queue import requesting

UNSEEN_SOURCE_HASH = 0


def read_again_soon(blog: Blog, post_ids: Collection[int]) -> None:
    """Asks for a poll that reads these posts' entries, if the feed still has any. The blog must be locked."""
    last_entries = [
        [UNSEEN_SOURCE_HASH if post_id in post_ids else source_hash, post_id]
        for source_hash, post_id in blog.memory.last_entries
    ]
    changed = assign_changed(blog.memory, last_entries=last_entries, **FeedMemory.NO_VALIDATORS)
    blog.memory.save(update_fields=changed)
    requesting.poll_now(Blog.objects.filter(pk=blog.pk), QueueState.REQUESTED)
