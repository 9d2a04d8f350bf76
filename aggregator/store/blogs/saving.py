"""Writes a blog's row, with all that follows for its posts, its addresses, its owners and the change log."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings

from aggregator.core.addresses import address_key, platform_of
from aggregator.core.db.bulk_rows import insert_rows
from aggregator.core.db.fields import assign_changed
from aggregator.core.text import clean_line
from aggregator.core.words import fold_label
from aggregator.feeds.topic_filters import TOPIC_RULE_NAMES
from aggregator.models import Address, Blog, BlogSite, BlogWork, FeedMemory, Group, PollHealth, PostPage, QueueEntry
from aggregator.store.blogs import claims
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.posts import blog_work, indexing

# A blog is sorted and found by these fields.
SEARCHED_FIELDS = {"name", "description", "language", "url", "feed_url"}
# A change to one of these decides anew which of the blog's posts are shown, or how much of them.
FILTERING_FIELDS = {*TOPIC_RULE_NAMES, "excerpt_only"}
# Every post carries these fields of its blog.
FIELDS_ON_POSTS = {"name", "url", "excerpt_only"}
# Every post also carries the address of its blog's icon, which follows these.
ICON_FIELDS = {"image_url", "image_is_dead"}
# These decide which site is the blog's own, and whether its home page is needed.
SITE_FIELDS = {"url", "feed_url", "chosen"}

MAX_GROUP_NAME_CHARACTERS = 200
MAX_PLATFORM_CHARACTERS = 255


def insert(blogs: Sequence[Blog], **queue_fields: Any) -> None:
    """Inserts new blogs, each with its three rows of polling state.

    With `bulk_create` here and for a list's other rows, adding a list takes nearly twice as long on PostgreSQL.
    """
    for blog in blogs:
        assign_changed(blog, **indexing.blog_fields(blog))
    insert_rows(blogs)
    insert_rows([QueueEntry(blog=blog, platform=_platform(blog), **queue_fields) for blog in blogs])
    insert_rows([PollHealth(blog=blog) for blog in blogs])
    insert_rows([FeedMemory(blog=blog) for blog in blogs])


def save_changes(
    blog: Blog, log: Recorder, *, groups: Iterable[str] | None = None, by_redirect: bool = False, **fields: Any
) -> None:
    """Saves the fields that differ on a locked blog, logs what the public can see of that, and updates its posts.

    `by_redirect` says that a new `feed_url` comes from the feed's server, and not from a person.
    Every poll that reads a feed calls this, so it makes no query when no field differs.
    """
    was_public = blog.is_public
    old_feed_url = blog.feed_url
    changed = _save_row(blog, fields)
    if groups is not None and _set_groups(blog, groups):
        changed.add("groups")

    if changed & {"feed_url", "status"}:
        blog.queue.save(update_fields=assign_changed(blog.queue, platform=_platform(blog)))
    if "feed_url" in changed:
        Address.objects.get_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
        claims.follow_move(blog, old_feed_url, by_redirect=by_redirect)
    if "status" in changed and blog.status == Blog.Status.HELD:  # The blog may have changed hands.
        blog.ownerships.all().delete()
    if changed & FILTERING_FIELDS and not blog.is_mirrored:
        blog_work.begin(blog, BlogWork.Kind.REFILTER, log)
    if "excerpt_only" in changed and not blog.is_mirrored:
        blog_work.begin(blog, BlogWork.Kind.REINDEX_PAGES, log)
    if changed & SITE_FIELDS and blog.health.last_read_at:
        _look_at_site_again(blog, changed)

    # A blog is logged before its posts when it comes into view, and after them when it leaves.
    if blog.is_public and not was_public:
        log.blog(Type.BLOG_CREATED, blog.pk)
        blog_work.begin(blog, BlogWork.Kind.SHOW, log)
    elif was_public and not blog.is_public:
        blog_work.begin(blog, BlogWork.Kind.SHOW, log)
        log.blog(Type.BLOG_REMOVED, blog.pk)
    elif blog.is_public and any(Blog.is_logged(name) for name in changed):
        log.blog(Type.BLOG_UPDATED, blog.pk)
    if changed & FIELDS_ON_POSTS and blog.posts.exists():
        blog_work.begin(blog, BlogWork.Kind.RENAME, log)
    elif changed & ICON_FIELDS and settings.THUMBNAILS and blog.posts.exists():
        blog_work.begin(blog, BlogWork.Kind.CHANGE_ICON, log)


def groups_named(names: Iterable[str]) -> list[Group]:
    """Returns the groups with these names, creating the missing ones under the first spelling that is given."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if key := fold_label(name):
            spellings.setdefault(key, clean_line(name)[:MAX_GROUP_NAME_CHARACTERS])
    groups = []
    for key, name in sorted(spellings.items()):
        group, _ = Group.objects.get_or_create(key=key, defaults={"name": name})
        groups.append(group)
    return groups


def _save_row(blog: Blog, fields: dict[str, Any]) -> set[str]:
    """Writes the fields that differ and those that follow from them in one UPDATE, and returns their names."""
    was_public = blog.is_public
    changed = assign_changed(blog, **fields)
    has_new_icon = "image_url" in changed or ("url" in changed and not blog.image_url)  # The site gives a favicon.
    if has_new_icon and "image_is_dead" not in fields:
        changed |= assign_changed(blog, image_is_dead=False)
    if changed & SEARCHED_FIELDS:
        changed |= assign_changed(blog, **indexing.blog_fields(blog))
    if was_public and not blog.is_public:
        changed |= assign_changed(blog, is_withdrawing=True)
    blog.save(update_fields=changed)
    return changed


def _set_groups(blog: Blog, names: Iterable[str]) -> bool:
    """Puts the blog in exactly these groups, and returns whether that changed anything."""
    wanted = groups_named(names)
    if set(wanted) == set(blog.groups.all()):
        return False
    blog.groups.set(wanted)
    return True


def _look_at_site_again(blog: Blog, changed: set[str]) -> None:
    site = BlogSite.objects.filter(blog=blog)
    site.end_visits()
    site.update(platform="")
    if changed & {"url", "feed_url"} or "url" in blog.chosen:
        # A page that redirected away from the blog's site may lead to it now, so the review will queue it again.
        PostPage.objects.filter(post__blog=blog, has_more=None, post__page_due_at=None).delete()
    if "url" in changed:  # What another site's home page said is not about this one.
        blog.memory.save(update_fields=assign_changed(blog.memory, home_details={}))


def _platform(blog: Blog) -> str:
    """Returns the name under which polls of the blog share a platform's rate limit.

    Blogs that have only asked to join queue under a name of their own, so that they cannot delay the members.
    """
    prefix = "?" if blog.status == Blog.Status.PENDING else ""
    return (prefix + platform_of(blog.feed_url))[:MAX_PLATFORM_CHARACTERS]
