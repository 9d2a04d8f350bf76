"""What one blog can cost, and whom."""

import pytest
from django.db import OperationalError, connection
from django.db.models import F, Sum
from django.db.models.functions import Length

from aggregator.intake.fetching import parsing
from aggregator.intake.ingest import comparing
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling import accepting, ending, failures, one_poll
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Change, Label, Post, QueueEntry, SearchText
from aggregator.sandbox import lanes
from aggregator.store.blogs.editing import edit
from aggregator.store.poll_queue import leases
from tests.support import hostile
from tests.support.sites import Reply, ago, item, rss

pytestmark = pytest.mark.django_db


def stored_characters():
    columns = [(Post, name) for name in ("content_html", "url", "guid", "title", "excerpt")]
    columns += [(SearchText, "words"), (Label, "key")]
    return sum(model.objects.aggregate(n=Sum(Length(name), default=0))["n"] for model, name in columns)


def test_cleaning_cannot_make_much_of_little(blog):
    body = hostile.swelling()
    assert len(blog.answer(body).titles) == 200
    assert stored_characters() < 3 * len(body)
    assert (
        "example/one/a"
        in blog.publish(item("One", "https://blog.example/one/", text="<a href=a>a</a>")).post("One").content_html
    )


@pytest.mark.parametrize(
    "feed",
    [hostile.swelling, lambda version: rss(*(item(f"Long {version} {n}", text="ﷺ word " * 9000) for n in range(30)))],
)
def test_a_preview_stays_under_a_megabyte_however_often_it_is_polled(site, feed):
    submit(site.url + "/feed")
    for version in range(6):
        site.pages["/feed"] = feed(version)
        QueueEntry.objects.update(due_at=ago())
        poll_due()
        assert Post.objects.filter(title__contains=" 0 ").count() > 5
        assert stored_characters() < 1_000_000


def test_approval_turns_a_preview_into_a_whole_first_import(site, api):
    site.pages["/feed"] = rss(*(item(f"Post {n}", date=ago(hours=n + 1), text="word " * 9000) for n in range(30)))
    blog = submit(site.url + "/feed").blog
    poll_due()
    previewed = set(Post.objects.values_list("pk", flat=True))
    assert len(previewed) == 20
    assert Post.objects.filter(content_html="").exists()
    edit(blog.pk, status="active")
    poll_due()
    assert api.titles() == [f"Post {n}" for n in range(30)]
    assert previewed < set(Post.objects.values_list("pk", flat=True))
    assert not Post.objects.filter(content_html="")
    assert not Post.objects.exclude(listed_at=F("published_at"))


def test_deciding_holds_no_lock_and_a_large_decision_is_made_in_the_sandbox(blog, monkeypatch):
    depths, sent, call, find = [], [], lanes.call, comparing.candidates_for
    monkeypatch.setattr(lanes, "call", lambda *args: sent.append(args[1].__name__) or call(*args))
    monkeypatch.setattr(
        comparing,
        "candidates_for",
        lambda *args: depths.append(len(connection.atomic_blocks)) or find(*args),
    )
    blog.answer(hostile.lookalikes(0)).answer(hostile.lookalikes(1))
    assert (depths, sent) == ([len(connection.atomic_blocks)] * 2, ["parse", "parse", "judge_feed"])


def test_a_costly_feed_is_finished_after_a_neighbour_that_came_with_it(member, other_site):
    costly, plain = member(on=other_site()), member()
    costly.site.pages[costly.path], plain.site.pages[plain.path] = hostile.pictures(entries=3), rss(item("One"))
    poll_due()
    assert plain.row.health.last_polled_at < costly.row.health.last_polled_at
    assert plain.titles == ["One"]


def test_a_feed_beyond_the_budget_is_named_and_backed_off(blog, monkeypatch):
    monkeypatch.setattr(lanes, "LIMITS", (lanes.LaneLimit(0.05, 40),) * 2)
    lanes._lanes.cache_clear()
    try:
        row = blog.answer(hostile.pictures(entries=3)).row
    finally:
        lanes._lanes.cache_clear()
    assert "cannot be read within 0.05 seconds" in row.health.last_error
    assert (
        row.health.failures,
        row.health.is_costly,
    ) == (1, True)


def test_a_crash_in_our_parser_is_logged_and_not_blamed_on_the_blog(blog, monkeypatch, caplog):
    monkeypatch.setattr(parsing, "FULL_LIMITS", parsing.Limits("no number", 1))
    row = blog.publish(item("One")).row
    assert "fault is its own" in row.health.last_error
    assert row.health.failures == 0
    assert "TypeError" in caplog.text


def test_a_large_import_that_is_cut_short_is_finished_without_a_double(blog, monkeypatch):
    items, end = [item(f"Post {n}", date=ago(days=n + 1)) for n in range(250)], ending.record_poll

    def fail(*args):
        raise OperationalError("disk full")

    monkeypatch.setattr(accepting, "record_poll", fail)
    with pytest.raises(OperationalError):
        blog.publish(*items)
    assert (len(blog.titles), blog.row.memory.body_hash, blog.row.queue.lease) == (200, 0, 0)
    monkeypatch.setattr(accepting, "record_poll", end)
    assert blog.poll().titles == [f"Post {n}" for n in range(250)]
    assert [post.pk for post in blog.posts] == sorted((post.pk for post in blog.posts), reverse=True)
    assert blog.row.post_count == Change.objects.filter(type="post.created").count() == 250


class Death(BaseException):
    pass


def test_a_feed_that_kills_workers_is_found_out_and_its_neighbours_lose_nothing(
    member, other_site, monkeypatch, caplog
):
    killer, *neighbours = (member(on=other_site()) for _ in range(5))
    for blog in neighbours:
        blog.site.pages[blog.path] = rss(item(f"Post of {blog.id}"))
    poll, company = one_poll.poll, []

    def deadly(blog, *args):
        if blog.pk == killer.id:
            company.append(QueueEntry.objects.filter(state="leased").count() - 1)
            raise Death
        return poll(blog, *args)

    monkeypatch.setattr(one_poll, "poll", deadly)
    monkeypatch.setattr(leases, "release", lambda *args, **options: None)  # as the dead do not
    for _ in range(3):
        with pytest.raises(Death):
            poll_due()
        QueueEntry.objects.filter(state="leased").update(lease_ends_at=ago(seconds=1))
    poll_due()
    assert company == [4, 4, 0]
    assert [(len(blog.titles), blog.row.health.failures, blog.row.queue.lapses) for blog in neighbours] == [
        (1, 0, 0)
    ] * 4
    assert (killer.row.health.failures, killer.row.health.last_error) == (
        1,
        failures.KILLS_WORKERS,
    )
    assert killer.row.queue.due_at > ago(minutes=-9)
    assert [record.facts["blog"] for record in caplog.records if record.levelname == "ERROR"] == [killer.id]

    with pytest.raises(Death):
        killer.poll()
    monkeypatch.setattr(one_poll, "poll", poll)
    QueueEntry.objects.filter(state="leased").update(lease_ends_at=ago(seconds=1))
    poll_due()
    assert killer.row.health.failures == 2
    assert (killer.publish(item("Mended")).titles, killer.row.queue.lapses) == (["Mended"], 0)


def test_a_worker_that_hangs_ends_itself(instance, site):
    blogwire = instance()
    (blogwire.folder / "blogs.txt").write_text(site.url)
    blogwire.run("add", "blogs.txt")
    hang = "import re; from aggregator.intake.polling import loop, one_poll; loop.HUNG_AFTER_SECONDS = 0.5\n"
    hang += "one_poll.poll = lambda *args: re.match('(a+)+b', 'a' * 60); loop.poll_due()"
    done = blogwire.run("shell", "-c", hang, check=False)
    assert done.returncode == 1
    assert "Timeout" in done.stderr


def test_few_open_files_mean_fewer_polls_at_once_and_no_failure(instance, other_site):
    sites = [other_site() for _ in range(40)]
    for site in sites:
        site.pages = {f"/{n}": Reply(rss(item(f"Post {n} at {site.url}")), delay=0.3) for n in range(4)}
    blogwire = instance()
    (blogwire.folder / "blogs.txt").write_text("\n".join(site.url + path for site in sites for path in site.pages))
    blogwire.run("add", "blogs.txt")
    blogwire.program = ("sh", "-c", 'ulimit -n 160 && exec "$@"', "sh", *blogwire.program)
    blogwire.run("shell", "-c", "from aggregator.intake.polling.loop import poll_due; poll_due()")
    count = "from aggregator.models import Post; print(Post.objects.count())"
    assert blogwire.run("shell", "-v0", "-c", count).stdout.strip() == "160"
