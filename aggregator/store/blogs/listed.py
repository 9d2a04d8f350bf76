"""Blogs as a list has them."""

from collections.abc import Iterator

from django.db.models import F

from aggregator.core.db.long_reads import one_moment
from aggregator.models import Blog, ListEntry
from aggregator.rules.blogrolls.results import ListedBlog


def as_listed(blog: Blog, *, chosen_only: bool = False) -> ListedBlog:
    """With `chosen_only`, it leaves out the details that only follow the feed."""
    details = {name: getattr(blog, name) for name in (blog.chosen if chosen_only else Blog.DETAILS)}
    entry: ListEntry | None = getattr(blog, "list_entry", None)
    return ListedBlog(
        blog.feed_url,
        groups=tuple(group.name for group in blog.groups.all()),
        handle=blog.handle,
        key=entry.key if entry else "",
        filter=blog.filter,
        exclude=blog.exclude,
        only_tags=tuple(blog.only_tags),
        excerpt_only=blog.excerpt_only or None,
        paused=Blog.Status.PAUSED in (blog.status, *blog.earlier_statuses) or None,
        **details,
    )


def members(*, chosen_only: bool = False) -> Iterator[ListedBlog]:
    """For staff: with all that `apply` looks after."""
    blogs = Blog.objects.public().select_related("list_entry").prefetch_related("groups").order_by("sort_name", "pk")
    with one_moment():
        yield from (as_listed(blog, chosen_only=chosen_only) for blog in blogs.iterator(1000))


def public_members() -> Iterator[ListedBlog]:
    """For a reader to subscribe to, so a blog whose feed address is withheld is left out."""
    blogs = Blog.objects.public().only("name", "url", *Blog.FEED_COLUMNS).order_by("sort_name", "pk", "groups__key")
    for blog in blogs.annotate(group=F("groups__name")):
        group = blog.group  # type: ignore[attr-defined]
        if feed_url := blog.public_feed_url:
            yield ListedBlog(feed_url, blog.name, blog.url, (group,) if group else ())
