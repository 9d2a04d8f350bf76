import threading

import psycopg

from tests.support.servers import eventually
from tests.support.sites import item, rss

BLOGS_EACH = 4
RESUMES_WITHIN = 120  # seconds


class Community:
    """Blogs that all publish one post in each round, and the database that they should end up in."""

    def __init__(self, database, sites, cleanup, text=lambda url: None):
        self.database, self.sites, self.text = database, sites, text
        self.round, self.answering, self.feeds = 1, threading.Event(), []
        self.answering.set()
        cleanup.callback(self.answering.set)
        for site in self.sites:
            for path in map("/{}".format, range(BLOGS_EACH)):
                site.pages[path] = lambda seen, url=site.url + path: self.feed(url)
                self.feeds.append(site.url + path)

    def join(self, blogwire):
        (blogwire.folder / "blogs.txt").write_text("\n".join(self.feeds))
        blogwire.run("add", "blogs.txt")

    def feed(self, url):
        self.answering.wait()
        return rss(
            *(item(f"Post {number}", f"{url}/{number}", text=self.text(url)) for number in range(self.round, 0, -1)),
            site=url,
        )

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
