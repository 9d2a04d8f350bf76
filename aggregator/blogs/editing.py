"""Changing and removing blogs, with all that follows for their posts, their polls and the change log."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from aggregator.changelog.recording import Recorder, Type, recording
from aggregator.core.addresses import address_key, host_of, platform_of
from aggregator.core.bulk_rows import update_rows
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.text import clean_line
from aggregator.core.urls import typed_address
from aggregator.core.words import fold, label, searchable
from aggregator.models import Address, Blog, Group, Post, Submission, Subscription
from aggregator.poll_queue.requesting import ORDERED
from aggregator.posts import indexing, visibility
from aggregator.site import mirror

PUBLIC_FIELDS = {"name", "description", "url", "feed_url", "image_url", "image_is_dead", "language", "status", "groups"}
FRESH_START = {"etag": "", "last_modified": "", "body_digest": 0, "failures": 0, "failing_since": None, "moved_to": ""}


def edit(blog_id: int, *, groups: Iterable[str] | None = None, **fields: Any) -> Blog:
    """An admin's edit of name, description, url, feed_url, status or groups."""
    mirror.refuse()
    with recording() as log:
        blog = Blog.objects.select_for_update().get(pk=blog_id)
        fields = {name: value for name, value in _cleaned(fields).items() if value != getattr(blog, name)}
        if "name" in fields:
            fields.setdefault("name_is_fixed", bool(fields["name"]))
            fields["name"] = fields["name"] or blog.feed_title or host_of(blog.feed_url)
        if "feed_url" in fields:
            if (owner := blog_with_feed(fields["feed_url"])) and owner != blog:
                raise Conflict(f"That feed already belongs to {owner.name} (blog {owner.pk}).")
            # The admin vouches for whatever the feed calls itself.
            fields |= {"line": ORDERED, "feed_title": "", "renamed_at": None, "address_is_untried": True}
            if blog.status == Blog.Status.GONE:
                fields.setdefault("status", Blog.Status.ACTIVE)
        status = fields.get("status", blog.status)
        if "feed_url" in fields or "status" in fields:
            # A poll in flight loses its lease, and with it the right to store what it finds.
            due = None if status in Blog.UNPOLLED else timezone.now()
            fields = {**FRESH_START, "lease": 0, "line": blog.tier, "next_poll_at": due, **fields}
        if blog.status in Blog.UNPOLLED and status not in Blog.UNPOLLED:  # its hub was told 410 meanwhile
            fields["pushed_until"] = None
            Subscription.objects.filter(blog=blog).update(request_at=timezone.now(), expires_at=None)
        if blog.status == Blog.Status.PENDING != status:
            verdict = Submission.Status.REFUSED if status == Blog.Status.HIDDEN else Submission.Status.APPROVED
            blog.submissions.update(status=verdict)
        save_changes(blog, log, groups=groups, **fields)
        if fields.get("status") == Blog.Status.ACTIVE:
            blog.posts.filter(state=Post.State.HELD).update(state=Post.State.PUBLIC)
            visibility.publish(blog, log)
    return blog


def save_changes(blog: Blog, log: Recorder, *, groups: Iterable[str] | None = None, **fields: Any) -> None:
    """Saves what differs on a locked blog, and records what the public can see of it."""
    was_public = blog.is_public
    if blog.status == Blog.Status.PENDING and fields.get("status", blog.status) != blog.status:
        # It has had only a preview, so its first import is still to come.
        due = {"lease": 0, "line": blog.tier, "next_poll_at": timezone.now()}
        fields = {**FRESH_START, **due, "last_read_at": None, **fields}
    changed = {name for name, value in fields.items() if getattr(blog, name) != value}
    for name in changed:
        setattr(blog, name, fields[name])
    if changed & {"name", "description", "url", "feed_url", "status"}:
        changed |= set_derived_fields(blog)
    update_rows([blog] if changed else [], sorted(changed))
    if groups is not None and set(wanted := groups_named(groups)) != set(blog.groups.all()):
        blog.groups.set(wanted)
        changed.add("groups")
    if "feed_url" in changed:
        Address.objects.get_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
    if "name" in changed:
        indexing.index_new_name(blog)

    if blog.is_public and not was_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
        visibility.publish(blog, log)
    elif was_public and not blog.is_public:
        visibility.publish(blog, log)
        log.blog(Type.BLOG_REMOVED, blog.pk)
    elif blog.is_public and changed & PUBLIC_FIELDS:
        log.blog(Type.BLOG_UPDATED, blog.pk)
        if changed & {"name", "url"}:  # each post carries these two
            log.posts(Type.POST_UPDATED, blog.pk, blog.posts.filter(visible=True).values_list("pk", flat=True))


def set_derived_fields(blog: Blog) -> set[str]:
    """Sets the fields that follow from others, and names them."""
    blog.sort_name = fold(blog.name)[:300]
    blog.words = searchable(blog.name, blog.description, host_of(blog.url), host_of(blog.feed_url))
    # Blogs that only ask to join queue apart, so they take none of the members' turns on a platform.
    blog.platform = (("?" if blog.status == Blog.Status.PENDING else "") + platform_of(blog.feed_url))[:255]
    return {"sort_name", "words", "platform"}


def remove(blog_id: int) -> None:
    mirror.refuse()
    with recording() as log:
        for blog in Blog.objects.select_for_update().filter(pk=blog_id):
            erase(blog, log)


def erase(blog: Blog, log: Recorder) -> None:
    visibility.delete(blog, blog.posts.values_list("pk", flat=True), log)
    if blog.is_public:
        log.blog(Type.BLOG_REMOVED, blog.pk)
    blog.submissions.filter(status=Submission.Status.PENDING).update(status=Submission.Status.REFUSED)
    blog.delete()


def merge_into(newcomer: Blog, owner: Blog, log: Recorder) -> None:
    """A blog that was never read has turned out to be another's feed, under a second address."""
    owner = Blog.objects.select_for_update().get(pk=owner.pk)
    if owner.status == Blog.Status.PENDING and newcomer.is_public:
        owner.submissions.update(status=Submission.Status.APPROVED)
        save_changes(owner, log, status=Blog.Status.ACTIVE)
    newcomer.addresses.update(blog=owner)
    newcomer.submissions.update(blog=owner, **({"status": Submission.Status.APPROVED} if owner.is_public else {}))
    save_changes(owner, log, groups=[group.name for blog in (owner, newcomer) for group in blog.groups.all()])
    erase(newcomer, log)


def blog_with_feed(feed_url: str) -> Blog | None:
    return Blog.objects.filter(addresses__key=address_key(feed_url)).first()


def groups_named(names: Iterable[str]) -> list[Group]:
    wanted = {label(name): clean_line(name)[:200] for name in names if label(name)}
    return [Group.objects.get_or_create(key=key, defaults={"name": name})[0] for key, name in wanted.items()]


def checked_address(parameter: str, typed: str) -> str:
    try:
        return typed_address(typed)
    except ValueError as error:
        raise Invalid(parameter, str(error)) from None


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    cleaned = fields | {name: clean_line(fields[name]) for name in ("name", "description") if name in fields}
    if fields.get("url"):
        cleaned["url"] = checked_address("url", fields["url"])
    if "feed_url" in fields:
        cleaned["feed_url"] = checked_address("feed_url", fields["feed_url"])
    return cleaned
