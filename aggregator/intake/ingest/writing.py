"""The transaction that stores chunks of entries, for one blog or for several.

Each step is taken for all of the blogs at once, so a batch needs hardly more queries than a single blog does.
"""

from collections.abc import Sequence
from typing import NamedTuple

from aggregator.core.db.bulk_rows import insert_rows, update_rows
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.ingest import copies, edits, new_posts, poll_log
from aggregator.intake.ingest.chunks import Chunk
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.post_writer import PostWriter
from aggregator.models import Blog
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.poll_queue import leases
from aggregator.store.posts import categories, entry_ids, indexing, takedowns, topic_filtering, visibility


class Stored(NamedTuple):
    report: Report  # of this chunk and those before it
    unreconciled_ids: list[int]  # the posts that `articles.reconcile` has to look at


class LeaseLost:
    """Nothing was stored, because the lease has lapsed or somebody has changed the blog."""


class FilterChanged(NamedTuple):
    """Nothing was stored, because the entries were judged by another topic filter than this one."""

    topic_filter: TopicFilter


Result = Stored | LeaseLost | FilterChanged


def write_chunks(chunks: Sequence[Chunk]) -> dict[Chunk, Result]:
    """Stores the chunks in one transaction. If it raises, nothing is stored and the chunks can be tried again."""
    with recording() as log:
        blogs, results = _lock_blogs(chunks)
        if not blogs:
            return results
        for chunk, blog in blogs.items():
            if chunk.before:
                chunk.before(blog, log)

        category_rules = categories.current_rules()
        writers = [PostWriter(chunk, blog, log, category_rules) for chunk, blog in blogs.items()]
        _add_new_posts(writers, log)
        for writer in writers:
            edits.update_known_posts(writer)
            writer.finish()
        _save_polling_state(writers, log)

        # These two steps look at other blogs' posts. They come last, because they need the change log's lock.
        unreconciled_ids = copies.link_copies(writers, log)
        entry_ids.make_unique([post for writer in writers for post in writer.newly_named])

    for writer in writers:
        results[writer.chunk] = Stored(writer.report, unreconciled_ids.get(writer.blog, []))
    return results


def _lock_blogs(chunks: Sequence[Chunk]) -> tuple[dict[Chunk, Blog], dict[Chunk, Result]]:
    """Returns the locked blog of each chunk that can be stored, and the reason why each other chunk cannot."""
    held = leases.lock_those_held([chunk.leased for chunk in chunks])
    blogs_by_lease = {(blog.pk, blog.queue.lease): blog for blog in held}
    site_rules = topic_filtering.site_rules()
    blogs: dict[Chunk, Blog] = {}
    refusals: dict[Chunk, Result] = {}
    for chunk in chunks:
        blog = blogs_by_lease.get((chunk.leased.pk, chunk.leased.queue.lease))
        if not blog:
            refusals[chunk] = LeaseLost()
            continue
        topic_filter = TopicFilter(TopicRules.of(blog), site_rules)
        if chunk.verdicts and topic_filter != chunk.topic_filter:
            refusals[chunk] = FilterChanged(topic_filter)
        else:
            blogs[chunk] = blog
    return blogs, refusals


def _add_new_posts(writers: list[PostWriter], log: Recorder) -> None:
    for writer in writers:
        new_posts.make_new_posts(writer)
    posts = [added.post for writer in writers for added in writer.added]
    if not posts:
        return
    nearby_takedowns = takedowns.possibly_about(posts)
    for post in posts:
        post.takedown_id = takedowns.first_reaching(post, nearby_takedowns)
        post.visible = post.should_be_visible
    insert_rows(posts)

    indexing.index([(added.post, writer.words_of(added)) for writer in writers for added in writer.added])
    visibility.count_in([post for post in posts if post.visible], log)
    for writer in writers:
        new_posts.note_new_posts(writer, nearby_takedowns)


def _save_polling_state(writers: list[PostWriter], log: Recorder) -> None:
    records = []
    for writer in writers:
        if writer.chunk.after:
            records.append(writer.chunk.after(writer.blog, log, writer.report))
    poll_log.save_records([record for record in records if record])
    update_rows([writer.blog.queue for writer in writers])
    update_rows([writer.blog.health for writer in writers])
    update_rows([writer.blog.memory for writer in writers])
