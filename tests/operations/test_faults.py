"""Faults on real servers and processes. Each test ends with every post stored once and a change log with no gap."""

import json
import threading

import psycopg
import pytest
import redis

from tests.support.instances import Instance, new_database
from tests.support.servers import Postgres, Redis, eventually
from tests.support.sites import item, rss

PLATFORMS, BLOGS_EACH = 6, 4
RESUMES_WITHIN = 120  # seconds


class Community:
    """Blogs that all publish one post in each round, and a production Blogwire that polls them."""

    def __init__(self, folder, cleanup, other_site):
        self.postgres, self.redis = cleanup.enter_context(Postgres()), cleanup.enter_context(Redis())
        self.database = new_database(self.postgres.url)
        self.blogwire = cleanup.enter_context(Instance(folder, DATABASE_URL=self.database, REDIS_URL=self.redis.url))
        self.round, self.answering, self.feeds = 1, threading.Event(), []
        self.answering.set()
        cleanup.callback(self.answering.set)
        self.sites = [other_site() for _ in range(PLATFORMS)]
        for site in self.sites:
            for path in map("/{}".format, range(BLOGS_EACH)):
                site.pages[path] = lambda seen, url=site.url + path: self.feed(url)
                self.feeds.append(site.url + path)
        (folder / "blogs.txt").write_text("\n".join(self.feeds))
        self.blogwire.run("add", "blogs.txt")

    def feed(self, url):
        self.answering.wait()
        return rss(*(item(f"Post {number}", f"{url}/{number}") for number in range(self.round, 0, -1)), site=url)

    def column(self, query):
        with psycopg.connect(self.database, autocommit=True) as connection:
            cursor = connection.execute(query)
            return [row[0] for row in cursor] if cursor.description else []

    def publish(self):
        """Stands in for the hours after which each blog would come due."""
        self.round += 1
        self.column("UPDATE aggregator_queueentry SET due_at = now() WHERE state != 'leased'")

    def requests(self):
        return sum(len(site.requests) for site in self.sites)

    def has_every_post_once(self):
        expected = sorted(f"{url}/{number + 1}" for url in self.feeds for number in range(self.round))
        eventually(lambda: len(self.column("SELECT id FROM aggregator_post")) >= len(expected), RESUMES_WITHIN, 0.25)
        assert sorted(self.column("SELECT url FROM aggregator_post")) == expected
        created = self.column("SELECT object_id FROM aggregator_change WHERE type = 'post.created' ORDER BY 1")
        assert created == self.column("SELECT id FROM aggregator_post ORDER BY 1")
        (head,) = self.column("SELECT head FROM aggregator_changelog")
        assert self.column("SELECT number FROM aggregator_change ORDER BY 1") == list(range(1, head + 1))


@pytest.fixture
def community(tmp_path, cleanup, other_site):
    return Community(tmp_path, cleanup, other_site)


@pytest.mark.production
def test_polling_resumes_after_a_worker_is_killed_mid_batch_and_postgresql_crashes(community):
    blogwire = community.blogwire
    blogwire.start("beat")
    worker = blogwire.start("worker")
    blogwire.start("web")
    community.has_every_post_once()

    # With the log's counter held, the worker stops with a blog's posts written and not committed.
    with psycopg.connect(community.database) as holder:
        holder.execute("SELECT * FROM aggregator_changelog FOR UPDATE")
        community.publish()
        eventually(lambda: community.column("SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
        blogwire.kill(worker)
    assert community.column("SELECT blog_id FROM aggregator_queueentry WHERE state = 'leased'")
    blogwire.start("worker")
    with redis.Redis.from_url(community.redis.url) as client:
        eventually(lambda: any(it["cmd"] == "brpop" for it in client.client_list()))

    token = blogwire.call("readers/", {}).json()["token"]
    community.postgres.stop("immediate")
    assert [blogwire.call(path, token=token).status for path in ("/healthz", "posts/")] == [503, 503]
    eventually(lambda: "The database failed" in blogwire.log.read_text())
    community.postgres.start()

    community.has_every_post_once()  # the one test that waits for leases to lapse
    assert blogwire.call("/healthz").status == 200
    assert len(blogwire.everything("posts/")) == 2 * len(community.feeds)
    assert all(json.loads(line)["level"] for line in blogwire.log.read_text().splitlines())
    assert token not in blogwire.log.read_text()


@pytest.mark.production
def test_two_beats_and_three_workers_poll_each_blog_once_through_restarts_of_both_servers(community):
    blogwire = community.blogwire
    processes = [blogwire.start(command) for command in ("beat", "beat", "worker", "worker", "worker", "web")]
    community.has_every_post_once()

    community.answering.clear()
    community.publish()
    eventually(lambda: community.requests() > len(community.feeds))
    with redis.Redis.from_url(community.redis.url) as client:
        client.flushall()
    community.answering.set()
    community.has_every_post_once()
    community.publish()
    community.has_every_post_once()

    community.redis.stop()
    community.publish()
    assert blogwire.call("posts/").status == 200
    eventually(lambda: '"celery.beat"' in blogwire.log.read_text())
    community.redis.start()
    community.has_every_post_once()

    eventually(lambda: not community.column("SELECT blog_id FROM aggregator_queueentry WHERE state = 'leased'"))
    community.postgres.stop()
    community.postgres.start()
    community.publish()
    community.has_every_post_once()

    assert community.requests() == community.round * len(community.feeds)
    assert blogwire.log.read_text().count('"celery.beat"') <= 2  # one complaint from each, not one for each tick
    assert [process.poll() for process in processes] == [None] * len(processes)
    assert all(json.loads(line)["level"] for line in blogwire.log.read_text().splitlines())
