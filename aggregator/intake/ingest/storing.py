"""The one way in which entries become posts.

The entries are cut into chunks, so that nobody waits long for a transaction, and `writing.write_chunks` stores each
chunk. A poll records that it has seen its feed only with its last chunk, so one that is cut short is simply done again.
"""

from django.utils import timezone

from aggregator.core.steps import Steps, give_way, result_of
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.ingest.chunks import AfterHook, BeforeHook, Chunk, chunks_of
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.writing import FilterChanged, LeaseLost, Stored, write_chunks
from aggregator.models import Blog
from aggregator.store.posts import articles, topic_filtering

MAX_RECONCILED_AT_ONCE = 10  # a background job reconciles the other articles


def store_entries(
    leased: Blog,
    comparison: Comparison,
    *,
    is_backlog: bool,
    before: BeforeHook | None = None,
    after: AfterHook | None = None,
    batcher: Batcher | None = None,
) -> Steps[bool]:
    """Adds and updates posts as the comparison says. Returns False if the blog's lease was lost first.

    A backlog is not news, so its posts are listed at their own dates. `before` is called in the first transaction and
    `after` in the last. With a `batcher`, a few new posts share their transaction with those of other blogs.
    """
    chunks = chunks_of(leased, comparison, is_backlog, timezone.now())
    chunks[0].before = before
    chunks[-1].after = after
    if len(chunks) > 1 or chunks[0].known:
        batcher = None  # many posts, or edits, would keep the other blogs of a batch waiting

    report = Report()
    topic_filter = TopicFilter(TopicRules.of(leased))  # this is right unless the site has rules of its own
    for chunk in chunks:
        chunk.report = report
        stored = yield from _store_chunk(chunk, topic_filter, batcher)
        if not stored:
            return False
        report = stored.report
        topic_filter = chunk.topic_filter
        articles.reconcile(stored.unreconciled_ids[:MAX_RECONCILED_AT_ONCE])
        if not chunk.is_last:
            yield give_way()
    return True


def _store_chunk(chunk: Chunk, topic_filter: TopicFilter, batcher: Batcher | None) -> Steps[Stored | None]:
    """Returns None if the lease was lost.

    The topic filter runs in the sandbox, for which no transaction may wait. So the entries are judged first, and judged
    again if the transaction finds that the filter is a different one.
    """
    while True:
        chunk.topic_filter = topic_filter
        chunk.verdicts = yield from topic_filtering.verdicts(topic_filter, chunk.subjects())
        if batcher:
            result = yield from result_of(batcher.submit(chunk))
        else:
            result = write_chunks([chunk])[chunk]
        match result:
            case Stored():
                return result
            case LeaseLost():
                return None
            case FilterChanged():
                topic_filter = result.topic_filter
