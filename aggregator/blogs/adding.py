"""Adding blogs: by an address, whose feed is found, or from a list, with nothing fetched."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from aggregator import site
from aggregator.blogs import finding
from aggregator.blogs.addresses import address_key, host_of
from aggregator.blogs.editing import amend, checked_address, derive, edit, groups_named, known_blog
from aggregator.errors import Invalid
from aggregator.feeds.subscriptions import ListedBlog
from aggregator.models import Address, Blog
from aggregator.polling.lines import ORDERED
from aggregator.sandbox.lanes import Account
from aggregator.steps import run
from aggregator.sync.changes import Recorder, Type, recording


def add_by_address(typed: str) -> tuple[Blog, bool]:
    """The blog whose home page or feed is at this address, and whether it is new."""
    site.refuse_if_mirror()
    url = checked_address("url", typed)
    if not (blog := known_blog(url)):
        try:
            feed_url, final_url, feed = run(finding.find_feed(url, Account()))
        except finding.NoFeed as error:
            raise Invalid("url", str(error)) from None
        if not (blog := known_blog(feed_url) or known_blog(final_url)):
            with recording() as log:
                fields = {"name": feed.title, "description": feed.description, "url": feed.site_url}
                blog, new = create(feed_url, log, line=ORDERED, address_is_untried=False, **fields)
                Address.objects.get_or_create(key=address_key(url), defaults={"blog": blog})
            return blog, new
    if blog.status == Blog.Status.PENDING:
        return edit(blog.pk, status=Blog.Status.ACTIVE), True
    return blog, False


def add_listed(listed: Iterable[ListedBlog]) -> Iterator[bool]:
    """Adds each in turn, and says whether it was new. A known blog only gains the list's groups."""
    site.refuse_if_mirror()
    for entry in listed:
        with recording() as log:
            fields = {"name": entry.name, "name_is_fixed": bool(entry.name), "url": entry.site_url}
            blog, new = create(entry.feed_url, log, **fields)
            if new:
                blog.groups.add(*groups_named(entry.groups))
            elif entry.groups:
                blog = Blog.objects.select_for_update().get(pk=blog.pk)
                amend(blog, log, groups=[*entry.groups, *(group.name for group in blog.groups.all())])
        if blog.status == Blog.Status.PENDING:  # a stranger had proposed it, and the admin's list settles that
            edit(blog.pk, status=Blog.Status.ACTIVE)
            new = True
        yield new


def as_listed() -> Iterator[ListedBlog]:
    blogs = Blog.objects.public().order_by("sort_name", "pk", "groups__key")
    rows = blogs.values_list("feed_url", "name", "url", "groups__name").iterator(1000)
    for (feed_url, name, url), memberships in groupby(rows, lambda row: row[:3]):
        yield ListedBlog(feed_url, name, url, tuple(group for *_, group in memberships if group))


def create(feed_url: str, log: Recorder, **fields: Any) -> tuple[Blog, bool]:
    if known := known_blog(feed_url):
        return known, False
    blog = Blog(feed_url=feed_url, next_poll_at=timezone.now(), **fields)
    blog.name = (blog.name or host_of(feed_url))[:300]
    derive(blog)
    try:
        with transaction.atomic():
            blog.save()
            Address.objects.create(key=address_key(feed_url), blog=blog)
    except IntegrityError:  # someone else added it at the same moment
        return Blog.objects.get(addresses__key=address_key(feed_url)), False
    if blog.is_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
    return blog, True
