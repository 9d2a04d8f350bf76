"""Blogs in the test's own database, filled the way real ones are: by polling a feed over HTTP."""

from aggregator.blogrolls.results import ListedBlog
from aggregator.blogs.adding import add_listed
from aggregator.blogs.editing import blog_with_feed
from aggregator.models import Blog, Post
from aggregator.poll_queue.requesting import poll_now
from aggregator.polling.loop import poll_due
from tests.support.sites import rss


class Member:
    def __init__(self, site, path, /, groups=(), **channel):
        self.site, self.path, self.url, self.channel = site, path, site.url + path, channel
        list(add_listed([ListedBlog(self.url, groups=tuple(groups))]))
        self.id = blog_with_feed(self.url).pk

    def publish(self, *items, **channel):
        """Makes these the feed's items, and polls."""
        return self.answer(rss(*items, **self.channel | channel))

    def answer(self, reply):
        self.site.pages[self.path] = reply
        return self.poll()

    def poll(self):
        poll_now(Blog.objects.filter(pk=self.id))
        poll_due([self.id])
        return self

    @property
    def row(self):
        return Blog.objects.get(pk=self.id)

    @property
    def posts(self):
        """Its public posts, newest first."""
        return list(Post.objects.filter(blog=self.id, visible=True).order_by("-listed_at", "-pk"))

    @property
    def titles(self):
        return [post.title for post in self.posts]

    def post(self, title):
        return Post.objects.get(blog=self.id, title=title)
