"""Renders batches of changes as server-sent events, which many streams can then share."""

from typing import NamedTuple

from aggregator.models import ChangeLog
from aggregator.outputs.sync.followed_blogs import FollowedBlogs
from aggregator.outputs.sync.following import MAX_CHANGES_PER_PAGE, ChangeFilter, LoggedChange, follow
from aggregator.outputs.sync.narrowing import ChangeSummary, StreamFilter, Treatment
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.changelog import cursors

BATCH_OVERHEAD_BYTES = 1000
EVENT_OVERHEAD_BYTES = 500


class BatchKey(NamedTuple):
    """Identifies a batch. Streams with equal keys need the same bytes, before each applies its own filter."""

    origin: str
    with_content: bool
    since: str
    last_removal: int  # A batch that was read before a later removal must not be sent after it.


class RenderedChange(NamedTuple):
    summary: ChangeSummary
    span: slice  # This locates the whole event in its batch's `data`.
    without_data: bytes


class EventBatch(NamedTuple):
    data: bytes
    changes: list[RenderedChange]
    cursor: str
    last_number: int

    def size_in_memory(self) -> int:
        return len(self.data) + EVENT_OVERHEAD_BYTES * len(self.changes) + BATCH_OVERHEAD_BYTES

    def narrowed_by(self, stream_filter: StreamFilter, followed: FollowedBlogs | None) -> bytes:
        """Returns the events for one stream. Filtering in memory means that no filter costs a query of its own."""
        if not stream_filter.is_narrow:
            return self.data
        events = []
        for change in self.changes:
            if followed and not followed.lets_through(change.summary.type, change.summary.blog_id):
                continue
            treatment = stream_filter.treatment_of(change.summary)
            if treatment is Treatment.WHOLE:
                events.append(self.data[change.span])
            elif treatment is Treatment.WITHOUT_DATA:
                events.append(change.without_data)
        return b"".join(events)


def read_batch(key: BatchKey, after_number: int, log: ChangeLog) -> EventBatch:
    """Reads the changes after the key's cursor, whose number is `after_number`.

    A batch ends at a round number, so that streams that are catching up soon ask for the same batches.
    """
    limit = MAX_CHANGES_PER_PAGE - after_number % MAX_CHANGES_PER_PAGE
    page = follow(ChangeFilter(since=key.since, limit=limit), key.with_content, log)
    events = []
    changes = []
    start = 0
    for logged in page.results:
        event = _render_event(logged, key.origin)
        end = start + len(event)
        without_data = _render_event(logged.without_data(), key.origin)
        events.append(event)
        changes.append(RenderedChange(logged.summary, slice(start, end), without_data))
        start = end
    return EventBatch(b"".join(events), changes, page.cursor, cursors.change_number(page.cursor, log))


def _render_event(logged: LoggedChange, origin: str) -> bytes:
    head = f"id: {logged.cursor}\nevent: {logged.change.type}\ndata: "
    return head.encode() + to_json(logged.as_json(origin)) + b"\n\n"
