"""Makes blogs in the test's own database, and fills them the way real ones are filled: by polling a feed over HTTP."""

from aggregator.intake.joining.adding import add_listed
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, FeedMemory, PollHealth, Post, QueueEntry
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.poll_queue.requesting import poll_now
from tests.support.sites import rss


def set_fields(blogs, **fields):
    """Sets each field on whichever of a blog's four rows has it."""
    ids = list(blogs.values_list("pk", flat=True))
    for name, value in fields.items():
        (model,) = [model for model in (Blog, QueueEntry, PollHealth, FeedMemory) if hasattr(model, name)]
        model.objects.filter(pk__in=ids).update(**{name: value})


def bare_blogs(blogs):
    """Saves many blogs at once, with no feed behind them."""
    made = Blog.objects.bulk_create(blogs)
    for model in (QueueEntry, PollHealth, FeedMemory):
        model.objects.bulk_create(model(blog=blog) for blog in made)
    return made


class Member:
    def __init__(self, site, path, /, groups=(), **channel):
        self.site = site
        self.path = path
        self.url = site.url + path
        self.channel = channel
        add_listed([ListedBlog(self.url, groups=tuple(groups))])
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

    def set(self, **fields):
        set_fields(Blog.objects.filter(pk=self.id), **fields)
        return self

    @property
    def row(self):
        return Blog.objects.with_polling_state().get(pk=self.id)

    @property
    def posts(self):
        """Returns the blog's public posts, newest first."""
        return list(Post.objects.public().filter(blog=self.id).order_by("-listed_at", "-pk"))

    @property
    def titles(self):
        return [post.title for post in self.posts]

    def post(self, title):
        return Post.objects.get(blog=self.id, title=title)
