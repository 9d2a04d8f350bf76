"""Adds blogs: by an address, whose feed is looked for at once, or from a list, with nothing fetched."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from aggregator.core.addresses import address_key, checked_address, host_of
from aggregator.core.db.bulk_rows import insert_rows
from aggregator.core.db.lookups import among
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.steps import run
from aggregator.core.words import fold_label
from aggregator.intake.fetching import finding
from aggregator.models import Address, Blog, ListEntry, PollHealth, QueueState
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.blogs import saving
from aggregator.store.blogs.editing import edit, edit_locked
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.changelog.recording import Recorder, Type, recording
from aggregator.store.mirror import refuse_on_mirror

MAX_BLOGS_PER_TRANSACTION = 200
# A list may say these of a blog, but they are not columns of its row.
NOT_COLUMNS = ("groups", "key", "paused")


def add_by_address(typed: str) -> tuple[Blog, bool]:
    """Returns the blog whose home page or feed is at this address, and whether it is new.

    Raises `Invalid` if no feed is found there.
    """
    # A mirror is refused before anything is fetched.
    refuse_on_mirror()
    url = checked_address("url", typed)
    if known := blog_with_feed(url):
        return _approve_if_pending(known)
    try:
        feed_url, final_url, feed = run(finding.find_feed(url, SandboxUsage()))
    except finding.NoFeed as error:
        raise Invalid("url", str(error), Code.NO_FEED) from None
    if known := blog_with_feed(feed_url) or blog_with_feed(final_url):
        return _approve_if_pending(known)
    with recording() as log:
        fields = {"name": feed.title, "description": feed.description, "url": feed.site_url}
        blog, is_new = create(feed_url, log, queue_state=QueueState.ORDERED, **fields)
        PollHealth.objects.filter(blog=blog).update(address_is_untried=False)
        Address.objects.get_or_create(key=address_key(url), defaults={"blog": blog})
    return blog, is_new


def add_listed(listed: Iterable[ListedBlog], state: str = ListEntry.State.ADDED) -> int:
    """Adds a list's blogs, and returns how many were new. A blog that is known only joins the list's groups."""
    added = 0
    remaining = iter(listed)
    while entries := list(islice(remaining, MAX_BLOGS_PER_TRANSACTION)):
        try:
            known = _add_new(entries, state)
        except IntegrityError:
            # Someone else added one of them at the same moment. The second try finds that one known.
            known = _add_new(entries, state)
        added += len(entries) - len(known)
        for entry in known:
            if _add_known(entry):
                added += 1
    return added


def _add_new(entries: list[ListedBlog], state: str) -> list[ListedBlog]:
    """Adds the blogs whose addresses are new, in one transaction, and returns the other entries."""
    keys = [address_key(entry.feed_url) for entry in entries]
    new: dict[int, ListedBlog] = {}
    known = []
    with recording() as log:
        taken = set(Address.objects.filter(among(keys)).values_list("pk", flat=True))
        for key, entry in zip(keys, entries, strict=True):
            if key in taken or key in new:
                known.append(entry)
            else:
                new[key] = entry
        _insert_listed(new, state, log)
    return known


def _insert_listed(entries: dict[int, ListedBlog], state: str, log: Recorder) -> None:
    """Inserts a blog for each entry, given under the key of its address, with a few statements for them all."""
    blogs = {key: _blog_from_entry(entry) for key, entry in entries.items()}
    saving.insert(list(blogs.values()), state=QueueState.NEW, due_at=timezone.now())
    insert_rows([Address(key=key, blog=blog) for key, blog in blogs.items()])
    insert_rows(
        [ListEntry(blog=blogs[key], state=state, key=entry.key, said=entry.said()) for key, entry in entries.items()]
    )

    group_names = [name for entry in entries.values() for name in entry.groups]
    groups = {group.key: group for group in saving.groups_named(group_names)}
    memberships = []
    for key, entry in entries.items():
        for group_key in {fold_label(name) for name in entry.groups} & groups.keys():
            memberships.append(Blog.groups.through(blog=blogs[key], group=groups[group_key]))
    insert_rows(memberships)

    for key, entry in entries.items():
        log.blog(Type.BLOG_CREATED, blogs[key].pk)
        if entry.paused:
            edit_locked(blogs[key], log, status=Blog.Status.PAUSED)


def _blog_from_entry(entry: ListedBlog) -> Blog:
    fields = {name: value for name, value in entry.said().items() if name not in NOT_COLUMNS}
    return _new_blog(chosen=[name for name in Blog.DETAILS if name in fields], **fields)


def _new_blog(**fields: Any) -> Blog:
    """Returns an unsaved blog. One that has no name is named after its feed's host."""
    blog = Blog(**fields)
    blog.name = (blog.name or host_of(blog.feed_url))[: Blog.MAX_NAME_LENGTH]
    return blog


def _add_known(entry: ListedBlog) -> bool:
    """Puts a known blog in the entry's groups too, and returns whether listing it has made it a member."""
    blog = blog_with_feed(entry.feed_url)
    if blog is None:
        return False
    if entry.groups:
        with recording() as log:
            if locked := Blog.objects.locked().filter(pk=blog.pk).first():
                present = [group.name for group in locked.groups.all()]
                saving.save_changes(locked, log, groups=[*entry.groups, *present])
    _, has_joined = _approve_if_pending(blog)
    return has_joined


def create(feed_url: str, log: Recorder, queue_state: QueueState, **fields: Any) -> tuple[Blog, bool]:
    """Returns the blog with this feed address, which is created if there is none, and whether it is new."""
    if known := blog_with_feed(feed_url):
        return known, False
    blog = _new_blog(feed_url=feed_url, **fields)
    try:
        with transaction.atomic():
            saving.insert([blog], state=queue_state, due_at=timezone.now())
            Address.objects.create(key=address_key(feed_url), blog=blog)
    except IntegrityError:
        # Someone else added the blog at the same moment.
        return Blog.objects.get(addresses__key=address_key(feed_url)), False
    if blog.is_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
    return blog, True


def _approve_if_pending(blog: Blog) -> tuple[Blog, bool]:
    """Returns a known blog, and whether it has just joined. Adding a blog that a stranger proposed approves it."""
    if blog.status != Blog.Status.PENDING:
        return blog, False
    try:
        return edit(blog.pk, status=Blog.Status.ACTIVE), True
    except Blog.DoesNotExist:
        raise Conflict("This blog's request to join was removed meanwhile. Add it again.") from None
