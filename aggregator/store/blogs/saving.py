"""Writing a blog's row, with all that follows for its posts, its addresses and the change log."""

from collections.abc import Iterable, Sequence
from typing import Any

from aggregator.core.addresses import address_key, on_same_host, platform_of
from aggregator.core.db.bulk_rows import insert_rows, save_fields
from aggregator.core.db.prepared import exists
from aggregator.core.text import clean_line
from aggregator.core.words import label
from aggregator.feeds.topic_filters import RULES
from aggregator.models import Address, Blog, BlogWork, FeedMemory, Group, PollHealth, Post, QueueEntry
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.posts import blog_work, indexing

SEARCHED_FIELDS = {"name", "description", "url", "feed_url"}
SIFTING_FIELDS = {*RULES, "excerpt_only"}
LOGGED_FIELDS = {
    *Blog.DETAILS,
    *SIFTING_FIELDS,
    "feed_url",
    "handle",
    "image_is_dead",
    "status",
    "groups",
    "categories",
    "chosen",
}


def insert(blogs: Sequence[Blog], **queue_fields: Any) -> None:
    """New blogs, with their polling state."""
    for blog in blogs:
        for name, value in indexing.blog_fields(blog).items():
            setattr(blog, name, value)
    insert_rows(blogs)
    insert_rows([QueueEntry(blog=blog, platform=_platform(blog), **queue_fields) for blog in blogs])
    insert_rows([PollHealth(blog=blog) for blog in blogs])
    insert_rows([FeedMemory(blog=blog) for blog in blogs])


def save_changes(blog: Blog, log: Recorder, *, groups: Iterable[str] | None = None, **fields: Any) -> None:
    """Saves what differs on a locked blog, and records what the public can see of it."""
    was_public, old_feed_url = blog.is_public, blog.feed_url
    if fields.get("image_url", blog.image_url) != blog.image_url:
        fields.setdefault("image_is_dead", False)
    changed = save_fields(blog, **fields)
    if changed & SEARCHED_FIELDS:
        save_fields(blog, **indexing.blog_fields(blog))
    if changed & {"feed_url", "status"}:
        save_fields(blog.queue, platform=_platform(blog))
    if "feed_url" in changed:
        Address.objects.get_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
    is_held = "status" in changed and blog.status == Blog.Status.HELD
    if is_held or ("feed_url" in changed and not on_same_host(old_feed_url, blog.feed_url)):
        blog.ownerships.all().delete()  # whoever proved it theirs may no longer be its author
    if changed & SIFTING_FIELDS and not blog.is_mirrored:
        blog_work.begin(blog, BlogWork.Kind.REFILTER, log)
    if groups is not None and set(wanted := groups_named(groups)) != set(blog.groups.all()):
        blog.groups.set(wanted)
        changed.add("groups")

    if blog.is_public and not was_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
        blog_work.begin(blog, BlogWork.Kind.SHOW, log)
    elif was_public and not blog.is_public:
        save_fields(blog, is_withdrawing=True)
        blog_work.begin(blog, BlogWork.Kind.SHOW, log)
        log.blog(Type.BLOG_REMOVED, blog.pk)
    elif blog.is_public and changed & LOGGED_FIELDS:
        log.blog(Type.BLOG_UPDATED, blog.pk)
    if changed & {"name", "url"} and exists(Post, blog=blog.pk):
        blog_work.begin(blog, BlogWork.Kind.RENAME, log)


def groups_named(names: Iterable[str]) -> list[Group]:
    wanted = {label(name): clean_line(name)[:200] for name in reversed(dict.fromkeys(names)) if label(name)}
    return [Group.objects.get_or_create(key=key, defaults={"name": name})[0] for key, name in sorted(wanted.items())]


def _platform(blog: Blog) -> str:
    """Blogs that only ask to join queue apart, so they take none of the members' turns on a platform."""
    prefix = "?" if blog.status == Blog.Status.PENDING else ""
    return (prefix + platform_of(blog.feed_url))[:255]
