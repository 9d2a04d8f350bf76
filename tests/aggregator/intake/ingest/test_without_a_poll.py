"""Entries that no poll brought, as from an archive, go the same way as any others."""

from aggregator.core.steps import run
from aggregator.intake.fetching import parsing
from aggregator.intake.ingest.comparing import compare
from aggregator.intake.ingest.storing import store_entries
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.poll_queue import leases
from tests.support.sites import Reply, ago, item, rss

OLDER, OLD, NEW = (item(title, date=ago(hours=hours)) for title, hours in (("Older", 50), ("Old", 30), ("New", 10)))


def load(member, *items):
    blog = leases.take_over(member.id)
    parsed = parsing.parse(rss(*items).encode(), parsing.FeedSource(member.url))
    assert run(store_entries(blog, run(compare(blog, parsed, SandboxUsage())), is_backlog=True))


def test_they_sit_at_their_own_dates_and_neither_a_repeat_nor_a_first_poll_doubles_them(blog, api):
    load(blog, OLD, OLDER)
    load(blog, OLD, OLDER)
    assert api.titles("q=older") == ["Older"]
    assert blog.row.health.last_polled_at is None
    assert blog.publish(NEW, OLD).titles == ["New", "Old", "Older"]
    assert all(post.listed_at == post.published_at for post in blog.posts)
    assert blog.row.post_count == 3


def test_a_blog_with_posts_is_not_merged_away_for_never_having_been_polled(member):
    other, blog = member().publish(NEW), member()
    load(blog, OLD)
    blog.row.posts.update(state="hidden", visible=False)
    blog.set(post_count=0).answer(Reply(status=301, headers={"Location": other.url}))
    assert blog.row.posts.count() == 1
    assert "another blog's" in blog.row.health.last_error
