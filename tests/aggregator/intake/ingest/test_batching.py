"""Polls that come to store their posts at the same moment."""

import pytest

from aggregator.feeds.topic_filters import TopicRules
from aggregator.intake.ingest import batching, chunks, post_writer, writing
from aggregator.intake.polling.loop import BULK, PROMPT, poll_due
from aggregator.models import Blog, Change, Post, QueueEntry
from aggregator.models.transitions import Event
from aggregator.store.blogs import removing
from aggregator.store.poll_queue.requesting import poll_now
from aggregator.store.posts import blog_work, moderating
from tests.support.sites import item, rss
from tests.support.totals import assert_totals_equal_a_recount

TEXT = "We took the early bus to the village, and walked up the hill before the rain came."


@pytest.fixture
def blogs(member):
    return [member() for _ in range(3)]


@pytest.fixture
def poll(blogs, monkeypatch):
    """Holds the first chunks back until every blog has one. Returns the blogs that each transaction stored."""
    flush = batching.Batcher.flush
    write_chunks = writing.write_chunks
    transactions = []

    def flush_once_all_have_submitted(self):
        if transactions or len(self._waiting) == len(blogs):
            flush(self)

    def run(*feeds, meanwhile=lambda: None, concurrency=PROMPT):
        def write_and_note(batch):
            if not transactions:
                meanwhile()
            transactions.append(set())
            results = write_chunks(batch)
            transactions[-1] = {chunk.leased.pk for chunk in batch if isinstance(results[chunk], writing.Stored)}
            return results

        monkeypatch.setattr(batching.Batcher, "flush", flush_once_all_have_submitted)
        monkeypatch.setattr(writing, "write_chunks", write_and_note)
        for blog, items in zip(blogs, feeds, strict=True):
            blog.site.pages[blog.path] = rss(*items)
        poll_now(Blog.objects.all())
        poll_due(concurrency=concurrency)
        created = Change.objects.filter(type="post.created").values_list("object_id", flat=True)
        assert sorted(created) == sorted(Post.objects.public().values_list("pk", flat=True))
        assert_totals_equal_a_recount()
        return transactions

    return run


def test_they_share_a_transaction_and_each_gets_its_own_posts_log_and_entry_ids(blogs, poll, api):
    assert poll(*([item(f"Post {n}", guid="1", tags=["tea"])] for n in range(3))) == [{blog.id for blog in blogs}]
    assert [blog.titles for blog in blogs] == [["Post 0"], ["Post 1"], ["Post 2"]]
    assert len({post["entry_id"] for post in api.everything("posts/")}) == 3
    for blog in blogs:
        (record,) = api.everything(f"blogs/{blog.id}/polls/")
        assert [entry["post"] for entry in record["entries"]] == [blog.posts[0].pk]
        assert blog.row.queue.lease == 0


@pytest.mark.parametrize("is_stored_already", [False, True])
def test_two_that_carry_one_article_share_the_transaction_and_show_it_once(blogs, member, poll, api, is_stored_already):
    shared = item("Shared", text=TEXT)
    if is_stored_already:
        earlier = member().publish(shared)
        earlier.set(status="paused")
    second = item("Other" if is_stored_already else "Shared", text=TEXT)
    assert poll([shared], [second], [item("Third")]) == [{blog.id for blog in blogs}]
    assert api.titles().count("Shared") == 1
    assert Post.objects.exclude(copy_of=None).count() == 1


def test_of_equal_copies_in_one_batch_the_first_stored_is_the_original(blogs, poll, api):
    poll(*([item("Shared", text=TEXT)] for _ in blogs))
    original, *copies = Post.objects.order_by("pk")
    assert [post.copy_of for post in (original, *copies)] == [None, original.pk, original.pk]
    assert len({post.entry_id for post in (original, *copies)}) == 1
    assert api.titles() == ["Shared"]


def test_a_copy_of_what_was_hidden_in_a_blog_that_has_gone_is_not_shown(blogs, member, poll, api):
    gone = member().publish(item("Shared", text=TEXT))
    moderating.apply_to_posts(Post.objects.filter(blog=gone.id), Event.HIDE)
    removing.remove(gone.id)
    Change.objects.all().delete()
    assert poll([item("Shared", text=TEXT)], [item("Other")], [item("Third")]) == [{blog.id for blog in blogs}]
    assert sorted(api.titles()) == ["Other", "Third"]


def test_one_that_fails_or_has_lost_its_lease_costs_the_others_nothing(blogs, poll, monkeypatch, caplog):
    finish = post_writer.PostWriter.finish

    def fail_for_the_first(writer):
        if writer.blog.pk == blogs[0].id:
            raise ZeroDivisionError
        finish(writer)

    monkeypatch.setattr(post_writer.PostWriter, "finish", fail_for_the_first)
    poll(
        *([item(f"Post {n}")] for n in range(3)),
        meanwhile=lambda: QueueEntry.objects.filter(pk=blogs[1].id).reschedule(None),
    )
    assert [blog.titles for blog in blogs] == [[], [], ["Post 2"]]
    assert "fault is its own" in blogs[0].row.health.last_error
    assert [record.levelname for record in caplog.records if record.exc_info] == ["WARNING", "ERROR"]
    assert len(blogs[2].row.polls.get().entries) == 1, "the attempt that was rolled back left a note"


def test_a_site_filter_that_is_set_meanwhile_holds_for_them(blogs, poll):
    poll(
        [item("Tea")],
        [item("Spam")],
        [item("Rain")],
        meanwhile=lambda: blog_work.set_site_rules(TopicRules(exclude="Spam")),
    )
    assert [blog.titles for blog in blogs] == [["Tea"], [], ["Rain"]]


@pytest.mark.parametrize(("concurrency", "sizes"), [(PROMPT, [2, 1]), (BULK, [3])])
def test_a_worker_keeps_its_transactions_smaller_than_a_command_does(blogs, poll, monkeypatch, concurrency, sizes):
    monkeypatch.setattr(chunks, "MAX_POSTS", 2)
    transactions = poll(*([item(f"Post {n}")] for n in range(3)), concurrency=concurrency)
    assert [len(stored) for stored in transactions] == sizes
    assert [len(blog.posts) for blog in blogs] == [1, 1, 1]
