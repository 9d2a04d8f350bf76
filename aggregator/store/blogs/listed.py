"""Describes stored blogs as the entries of a list of blogs, for exports and for comparing with a list."""

from collections.abc import Iterator

from django.db.models import F

from aggregator.core.db.long_reads import read_only_transaction
from aggregator.models import Blog, ListEntry
from aggregator.rules.blogrolls.results import ListedBlog

BLOGS_PER_CHUNK = 1000


def as_listed(blog: Blog, *, chosen_only: bool = False) -> ListedBlog:
    """Returns a blog as a list would give it. `chosen_only` leaves out the details that only follow the feed."""
    details = {name: getattr(blog, name) for name in (blog.chosen if chosen_only else Blog.DETAILS)}
    entry: ListEntry | None = getattr(blog, "list_entry", None)
    is_paused = Blog.Status.PAUSED in (blog.status, *blog.earlier_statuses)
    return ListedBlog(
        blog.feed_url,
        groups=tuple(group.name for group in blog.groups.all()),
        handle=blog.handle,
        key=entry.key if entry else "",
        filter=blog.filter,
        exclude=blog.exclude,
        only_tags=tuple(blog.only_tags),
        # None leaves a flag out of the list, where False would be written.
        excerpt_only=True if blog.excerpt_only else None,
        paused=True if is_paused else None,
        **details,
    )


def members(*, chosen_only: bool = False) -> Iterator[ListedBlog]:
    """Yields every public blog with all that `apply` looks after. Only staff may see this: it has secret addresses."""
    blogs = Blog.objects.public().select_related("list_entry").prefetch_related("groups").order_by("sort_name", "pk")
    with read_only_transaction():
        for blog in blogs.iterator(BLOGS_PER_CHUNK):
            yield as_listed(blog, chosen_only=chosen_only)


def public_members() -> Iterator[ListedBlog]:
    """Yields the blogs that a reader can subscribe to, once for each of their groups.

    A blog whose feed address is withheld is left out.
    """
    blogs = Blog.objects.public().only("name", "url", *Blog.FEED_COLUMNS).order_by("sort_name", "pk", "groups__key")
    for blog in blogs.annotate(group=F("groups__name")):
        group = blog.group  # type: ignore[attr-defined]
        if feed_url := blog.public_feed_url:
            yield ListedBlog(feed_url, blog.name, blog.url, (group,) if group else ())
