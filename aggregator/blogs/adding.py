"""Adding blogs: by an address, whose feed is found, or from a list, with nothing fetched."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from aggregator.blogrolls.results import ListedBlog
from aggregator.blogs import saving
from aggregator.blogs.editing import change, edit
from aggregator.blogs.lookup import blog_with_feed
from aggregator.changelog.recording import Recorder, Type, recording
from aggregator.core.addresses import address_key, checked_address, host_of
from aggregator.core.bulk_rows import save_fields
from aggregator.core.errors import Invalid
from aggregator.core.steps import run
from aggregator.fetching import finding
from aggregator.models import Address, Blog, ListEntry, QueueState
from aggregator.sandbox.lanes import Cost
from aggregator.site.mirror import refuse_on_mirror


def add_by_address(typed: str) -> tuple[Blog, bool]:
    """The blog whose home page or feed is at this address, and whether it is new."""
    refuse_on_mirror()  # before anything is fetched
    url = checked_address("url", typed)
    if known := blog_with_feed(url):
        return _approve_if_pending(known)
    try:
        feed_url, final_url, feed = run(finding.find_feed(url, Cost()))
    except finding.NoFeed as error:
        raise Invalid("url", str(error)) from None
    if known := blog_with_feed(feed_url) or blog_with_feed(final_url):
        return _approve_if_pending(known)
    with recording() as log:
        fields = {"name": feed.title, "description": feed.description, "url": feed.site_url}
        blog, is_new = create(feed_url, log, queue_state=QueueState.ORDERED, **fields)
        save_fields(blog.health, address_is_untried=False)
        Address.objects.get_or_create(key=address_key(url), defaults={"blog": blog})
    return blog, is_new


def add_listed(listed: Iterable[ListedBlog], state: str = ListEntry.State.ADDED) -> Iterator[bool]:
    """Adds each in turn, and says whether it was new. A known blog only gains the list's groups."""
    for entry in listed:
        with recording() as log:
            said = entry.said()
            fields = {name: it for name, it in said.items() if name not in ("feed_url", "groups", "key", "paused")}
            chosen = [name for name in Blog.DETAILS if name in said]
            blog, is_new = create(entry.feed_url, log, QueueState.NEW, chosen=chosen, **fields)
            if is_new:
                blog.groups.add(*saving.groups_named(entry.groups))
                ListEntry.objects.create(blog=blog, state=state, key=entry.key, said=said)
                if entry.paused:
                    change(blog, log, status=Blog.Status.PAUSED)
            elif entry.groups:
                blog = Blog.objects.locked().get(pk=blog.pk)
                saving.save_changes(blog, log, groups=[*entry.groups, *(group.name for group in blog.groups.all())])
        yield is_new or _approve_if_pending(blog)[1]


def create(feed_url: str, log: Recorder, queue_state: QueueState, **fields: Any) -> tuple[Blog, bool]:
    if known := blog_with_feed(feed_url):
        return known, False
    blog = Blog(feed_url=feed_url, **fields)
    blog.name = (blog.name or host_of(feed_url))[:300]
    try:
        with transaction.atomic():
            saving.insert(blog, state=queue_state, due_at=timezone.now())
            Address.objects.create(key=address_key(feed_url), blog=blog)
    except IntegrityError:  # someone else added it at the same moment
        return Blog.objects.get(addresses__key=address_key(feed_url)), False
    if blog.is_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
    return blog, True


def _approve_if_pending(blog: Blog) -> tuple[Blog, bool]:
    """A stranger had proposed it, and the admin's adding it settles that."""
    if blog.status == Blog.Status.PENDING:
        return edit(blog.pk, status=Blog.Status.ACTIVE), True
    return blog, False
