"""Which tasks beat sends, and which worker takes them."""

import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_redis import get_redis_connection

from aggregator.models import Blog, BlogWork, Delivery, Job, Post, UnreconciledPost
from aggregator.operations import health
from aggregator.outputs.sync import webhooks
from aggregator.store.poll_queue.requesting import poll_now
from aggregator.store.posts import categories
from backend import beat, celery_signals, file_queue
from backend.celery import app
from tasks import polling, recent_changes, schedule
from tests.conftest import PRODUCTION
from tests.support.servers import eventually
from tests.support.sites import ago, item, rss

POLL = "tasks.polling.poll_due_blogs"
PRUNE = "tasks.learning.prune_old_rows"


class Clock:
    """The wall clock that beat and Celery read, which a test moves."""

    def __init__(self):
        self.moment = timezone.now()

    def move(self, **delta):
        self.moment += timedelta(**delta)


class RecordingScheduler(beat.Scheduler):
    def apply_async(self, entry, **options):
        self.sent.append(entry.task)

    def send_what_is_due(self):
        self.sent = []
        while self.tick() == 0:
            pass
        return self.sent


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(app, "now", lambda: clock.moment)
    monkeypatch.setattr(time, "time", lambda: clock.moment.timestamp())
    return clock


@pytest.fixture
def scheduler(db, clock):
    return RecordingScheduler(app)


def frequent_tasks_with_work():
    names = [entry["task"] for entry in app.conf.beat_schedule.values() if entry["schedule"] < 20]
    return {name.rpartition(".")[2] for name in names if app.tasks[name].may_have_work()}


def test_every_task_is_scheduled_on_a_mirror_or_elsewhere_and_goes_to_one_of_the_queues():
    entries = [*schedule.beat_schedule(for_mirror=False).values(), *schedule.beat_schedule(for_mirror=True).values()]
    assert {entry["task"] for entry in entries} == {name for name in app.tasks if name.startswith("tasks.")}
    routes = [app.amqp.router.route(dict(entry["options"]), entry["task"]) for entry in entries]
    assert {route["queue"].name for route in routes} == set(schedule.QUEUES)
    assert app.amqp.router.route({}, POLL)["queue"].name == "polling"


def test_a_mirror_does_not_poll_even_when_it_is_sent_the_task(blog, site, settings):
    settings.UPSTREAM = site.url
    polling.poll_due_blogs()
    assert site.requests == []


def test_a_quiet_site_gets_no_frequent_task_and_each_kind_of_work_brings_its_own(blog, site, settings, monkeypatch):
    monkeypatch.setattr(recent_changes, "BUSY_AFTER_A_CHANGE_SECONDS", 0.000_001)
    monkeypatch.setattr(categories, "REBUILD_DELAY_SECONDS", 0)
    monkeypatch.setattr("api.gateway.warming.DEMAND_CACHE_KEY", "unshared")
    settings.PUBLIC_URL = "http://testserver"
    frequent_tasks_with_work()
    blog.publish(item("One"))
    assert frequent_tasks_with_work() >= {"prepare_thumbnails", "build_snapshot", "record_links"}
    assert frequent_tasks_with_work() == set()

    poll_now(Blog.objects.all())
    Post.objects.update(check_at=ago(seconds=1))
    UnreconciledPost.objects.create(post_id=blog.posts[0].pk)
    BlogWork.objects.create(blog_id=blog.id, kind=BlogWork.Kind.REFILTER)
    categories.rules_changed()
    assert frequent_tasks_with_work() == {
        "poll_due_blogs",
        "reconcile_articles",
        "check_missing_posts",
        "finish_blog_work",
        "rebuild_categories",
    }
    categories.rebuild()
    assert "rebuild_categories" not in frequent_tasks_with_work()

    webhooks.register(site.url + "/nowhere")
    assert "deliver_webhooks" not in frequent_tasks_with_work()
    blog.publish(item("Two"))
    assert "deliver_webhooks" in frequent_tasks_with_work()
    webhooks.deliver_due()
    assert "deliver_webhooks" not in frequent_tasks_with_work()
    Delivery.objects.update(next_attempt_at=ago(seconds=1))
    assert "deliver_webhooks" in frequent_tasks_with_work()


def test_a_task_that_follows_changes_runs_for_a_while_after_each_and_else_once_a_minute(blog):
    seconds = iter([0, 19, 21, 78, 80, 81, 82])
    has_work = recent_changes.RecentChanges(clock=lambda: next(seconds))
    assert [has_work() for _ in range(6)] == [True, True, False, False, True, False]
    blog.publish(item("One"))
    assert has_work()


def test_beat_sends_a_task_at_the_start_and_then_at_its_interval(scheduler, clock):
    assert PRUNE in scheduler.send_what_is_due()
    clock.move(seconds=59)
    assert PRUNE not in scheduler.send_what_is_due()
    clock.move(seconds=1)
    assert PRUNE in scheduler.send_what_is_due()


def test_beat_sleeps_until_a_task_is_due_and_does_not_spin(scheduler, clock):
    scheduler.send_what_is_due()
    clock.move(milliseconds=995)
    assert scheduler.tick() == pytest.approx(0.005, abs=0.001)


def test_beat_skips_a_task_until_it_has_work(scheduler, clock, member):
    assert POLL not in scheduler.send_what_is_due()
    member()
    clock.move(seconds=1)
    assert POLL in scheduler.send_what_is_due()


def test_beat_goes_on_when_the_clock_is_set_back(scheduler, clock):
    scheduler.send_what_is_due()
    clock.move(days=-2)
    scheduler.send_what_is_due()
    clock.move(seconds=60)
    assert PRUNE in scheduler.send_what_is_due()


def test_beat_goes_on_after_the_database_was_down(scheduler, clock, member):
    def refuse(*query):
        raise OperationalError("connection refused")

    member()
    with connection.execute_wrapper(refuse), pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "close", lambda: None)  # The test's transaction lives in this connection.
        assert POLL not in scheduler.send_what_is_due()
    clock.move(seconds=1)
    assert POLL in scheduler.send_what_is_due()


def test_a_task_whose_check_is_faulty_is_sent_all_the_same(scheduler, monkeypatch):
    monkeypatch.setattr(type(app.tasks[POLL]), "has_work", lambda: 1 / 0)
    assert POLL in scheduler.send_what_is_due()


def test_messages_do_not_pile_up_while_no_worker_runs(monkeypatch, settings):
    for module in (celery_signals, file_queue):
        monkeypatch.setattr(module, "MAX_QUEUED_MESSAGES", 5)
    scheduler = beat.Scheduler(app)
    for _ in range(8):
        scheduler.apply_entry(scheduler.schedule["heartbeat of pictures"])
    if PRODUCTION:
        assert get_redis_connection().llen("pictures") == 5
    else:
        assert len(list(settings.DATA_DIR.glob("queue/*.pictures.msg"))) == 5


def test_a_worker_takes_only_its_own_queues(instance, site):
    blogwire = instance()
    site.pages["/feed"] = rss(item("One"))
    assert "polling,pictures,deliveries,learning" in blogwire.run("worker", "--queues", "poling", check=False).stderr
    blogwire.run("add", site.url + "/feed")
    blogwire.start("worker", "--beat", "--queues", "pictures,deliveries")
    blogwire.start("web")
    eventually(lambda: blogwire.call("snapshot/").status == 200)
    assert blogwire.everything("posts/") == []
    blogwire.start("worker", "--queues", "polling")
    eventually(lambda: blogwire.everything("posts/"))


@pytest.mark.usefixtures("db")
def test_health_names_a_queue_that_no_worker_takes():
    def trouble_after(minutes, *taken):
        Job.objects.update(held_until=F("held_until") - timedelta(minutes=minutes))
        for queue in taken:
            health.note_attended(queue, schedule.QUEUES)
        return health.current_problem()

    assert trouble_after(0, "polling") == ""
    assert trouble_after(4, "polling", "pictures") == ""
    assert trouble_after(2, "polling").endswith("these queues: deliveries, learning.")
    assert trouble_after(60) == "", "no worker runs at all"
    assert trouble_after(0, "learning") == "", "the workers start one by one"


@pytest.mark.embedded  # PostgreSQL's plans for an empty table say nothing.
def test_looking_for_work_does_not_go_through_the_posts(member):
    """The planner's statistics are those of a new site, which were taken before its first import."""
    for _ in range(5):
        member()
    connection.cursor().execute("ANALYZE")
    with CaptureQueriesContext(connection) as queries:
        for entry in app.conf.beat_schedule.values():
            app.tasks[entry["task"]].may_have_work()
    indexes = set()
    for query in queries:
        for *_, step in connection.cursor().execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall():
            if step.split()[1] == "aggregator_post":
                indexes.add(step.split("INDEX ")[-1].split()[0])
    assert indexes == {"post_missing"}  # That index holds only the posts that have work waiting.
