"""Which ticks beat sends, and which worker takes them."""

from datetime import timedelta
from itertools import chain

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django_redis import get_redis_connection

from aggregator.models import Blog, BlogWork, Delivery, Job, Post, UnreconciledPost
from aggregator.operations import health
from aggregator.outputs.sync import webhooks
from aggregator.store.poll_queue.requesting import poll_now
from aggregator.store.posts import categories
from backend import beat, file_queue
from tasks import ticks
from tasks.jobs import QUEUES
from tests.conftest import PRODUCTION
from tests.support.servers import eventually
from tests.support.sites import ago, item, rss


def wanted():
    """The jobs of a few seconds that would now get a tick."""
    ticks._head.cache_clear()
    return {job.name.rpartition(".")[2] for jobs in QUEUES.values() for job in jobs if job.seconds < 20 and job.when()}


def test_a_quiet_site_gets_no_frequent_tick_and_each_kind_of_work_brings_its_own(blog, site, settings, monkeypatch):
    monkeypatch.setattr(ticks, "AFTER_A_CHANGE", 0.001)
    monkeypatch.setattr(categories, "SETTLING_SECONDS", 0)
    monkeypatch.setattr("api.gateway.warming.DEMAND", "unshared")
    settings.PUBLIC_URL = "http://testserver"
    blog.publish(item("One"))
    assert wanted() >= {"prepare_front_page", "build_if_stale", "keep_links"}
    assert wanted() == set()

    poll_now(Blog.objects.all())
    Post.objects.update(check_at=ago(seconds=1))
    UnreconciledPost.objects.create(post_id=blog.posts[0].pk)
    BlogWork.objects.create(blog_id=blog.id, kind=BlogWork.Kind.REFILTER)
    categories.rules_changed()
    assert wanted() == {"poll_due", "settle_waiting", "check_missing_posts", "finish", "rebuild"}
    categories.rebuild()
    assert "rebuild" not in wanted()

    webhooks.register(site.url + "/nowhere")
    assert "deliver_due" not in wanted()
    blog.publish(item("Two"))
    assert "deliver_due" in wanted()
    webhooks.deliver_due()
    assert "deliver_due" not in wanted()
    Delivery.objects.update(next_attempt_at=ago(seconds=1))
    assert "deliver_due" in wanted()


def test_ticks_do_not_pile_up_while_no_worker_runs(monkeypatch, settings):
    for module in (beat, file_queue):
        monkeypatch.setattr(module, "KEPT", 5)
    for _ in range(8):
        beat.send("pictures", QUEUES["pictures"][0])
    in_folder = len(list(settings.DATA_DIR.glob("queue/*.pictures.msg")))
    assert (get_redis_connection().llen("pictures") if PRODUCTION else in_folder) == 5


def test_a_worker_takes_only_its_own_queues(instance, site):
    blogwire, site.pages["/feed"] = instance(), rss(item("One"))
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
    def after(minutes, *taken):
        Job.objects.update(held_until=F("held_until") - timedelta(minutes=minutes))
        for queue in taken:
            health.note_attended(queue, QUEUES)
        return health.trouble()

    assert after(0, "polling") == after(4, "polling", "pictures") == ""
    assert after(2, "polling").endswith("these queues: deliveries, learning.")
    assert after(60) == after(0, "learning") == "", "no worker ran, and then they start one by one"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's plans for an empty table say nothing")
def test_looking_for_work_does_not_go_through_the_posts(member):
    """As on a new site, whose statistics were taken before its first import."""
    for _ in range(5):
        member()
    connection.cursor().execute("ANALYZE")
    with CaptureQueriesContext(connection) as asked:
        for job in chain(*QUEUES.values()):
            job.when()
    plans = [connection.cursor().execute(f"EXPLAIN QUERY PLAN {it['sql']}").fetchall() for it in asked]
    steps = [step[-1] for plan in plans for step in plan]
    indexes = {it.split("INDEX ")[-1].split()[0] for it in steps if it.split()[1] == "aggregator_post"}
    assert indexes == {"post_missing"}  # which holds only the posts that have work waiting
