"""Adding blogs: by an address, whose feed is found, or from a list, with nothing fetched."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from aggregator.core.addresses import address_key, checked_address, host_of
from aggregator.core.db.bulk_rows import insert_rows, save_fields
from aggregator.core.db.lookups import among
from aggregator.core.errors import Invalid
from aggregator.core.steps import run
from aggregator.core.words import label
from aggregator.intake.fetching import finding
from aggregator.models import Address, Blog, ListEntry, QueueState
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.blogs import saving
from aggregator.store.blogs.editing import change, edit
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.changelog.recording import Recorder, Type, recording
from aggregator.store.mirror import refuse_on_mirror

AT_ONCE = 200  # blogs of a list, to a transaction


def add_by_address(typed: str) -> tuple[Blog, bool]:
    """The blog whose home page or feed is at this address, and whether it is new."""
    refuse_on_mirror()  # before anything is fetched
    url = checked_address("url", typed)
    if known := blog_with_feed(url):
        return _approve_if_pending(known)
    try:
        feed_url, final_url, feed = run(finding.find_feed(url, SandboxUsage()))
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


def add_listed(listed: Iterable[ListedBlog], state: str = ListEntry.State.ADDED) -> int:
    """Gives how many were new. A known blog only gains the list's groups."""
    added, entries = 0, iter(listed)
    while some := list(islice(entries, AT_ONCE)):
        try:
            known = _add_new(some, state)
        except IntegrityError:  # someone else added one of them at the same moment
            known = _add_new(some, state)
        added += len(some) - len(known) + sum(map(_add_known, known))
    return added


def _add_new(entries: list[ListedBlog], state: str) -> list[ListedBlog]:
    """Gives the rest."""
    keys, new, known = [address_key(entry.feed_url) for entry in entries], dict[int, ListedBlog](), []
    with recording() as log:
        taken = set(Address.objects.filter(among(keys)).values_list("pk", flat=True))
        for key, entry in zip(keys, entries, strict=True):
            if key in taken or new.setdefault(key, entry) is not entry:
                known.append(entry)
        blogs = [(_as_blog(entry), entry) for entry in new.values()]
        saving.insert([blog for blog, _ in blogs], state=QueueState.NEW, due_at=timezone.now())
        insert_rows([Address(key=key, blog=blog) for key, (blog, _) in zip(new, blogs, strict=True)])
        insert_rows([ListEntry(blog=blog, state=state, key=entry.key, said=entry.said()) for blog, entry in blogs])
        groups = {it.key: it for it in saving.groups_named(name for entry in new.values() for name in entry.groups)}
        members = [(blog, groups.get(key)) for blog, entry in blogs for key in set(map(label, entry.groups))]
        insert_rows([Blog.groups.through(blog=blog, group=group) for blog, group in members if group])
        for blog, entry in blogs:
            log.blog(Type.BLOG_CREATED, blog.pk)
            if entry.paused:
                change(blog, log, status=Blog.Status.PAUSED)
    return known


def _as_blog(entry: ListedBlog) -> Blog:
    fields = {name: it for name, it in entry.said().items() if name not in ("groups", "key", "paused")}
    return _named(Blog(chosen=[name for name in Blog.DETAILS if name in fields], **fields))


def _named(blog: Blog) -> Blog:
    blog.name = (blog.name or host_of(blog.feed_url))[:300]
    return blog


def _add_known(entry: ListedBlog) -> bool:
    if not (blog := blog_with_feed(entry.feed_url)):
        return False
    if entry.groups:
        with recording() as log:
            for it in Blog.objects.locked().filter(pk=blog.pk):
                saving.save_changes(it, log, groups=[*entry.groups, *(group.name for group in it.groups.all())])
    return _approve_if_pending(blog)[1]


def create(feed_url: str, log: Recorder, queue_state: QueueState, **fields: Any) -> tuple[Blog, bool]:
    if known := blog_with_feed(feed_url):
        return known, False
    blog = _named(Blog(feed_url=feed_url, **fields))
    try:
        with transaction.atomic():
            saving.insert([blog], state=queue_state, due_at=timezone.now())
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
