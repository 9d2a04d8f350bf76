"""Renames, merges and deletes groups. Each of their public blogs is logged as changed."""

from aggregator.core.text import clean_line
from aggregator.core.words import fold_label
from aggregator.models import Blog, Group
from aggregator.store.changelog.recording import Recorder, Type, recording


def rename(group: Group, typed: str) -> Group:
    """Renames a group and returns it. Given another group's name, it is merged into that group, which is returned."""
    key = fold_label(typed)
    with recording() as log:
        members = _log_members(group, log)
        if other := Group.objects.filter(key=key).exclude(pk=group.pk).first():
            other.blogs.add(*members)
            Group.objects.filter(pk=group.pk).delete()
            return other
        group.key = key
        group.name = clean_line(typed)
        Group.objects.filter(pk=group.pk).update(key=group.key, name=group.name)
    return group


def delete(group: Group) -> None:
    with recording() as log:
        _log_members(group, log)
        Group.objects.filter(pk=group.pk).delete()


def _log_members(group: Group, log: Recorder) -> list[Blog]:
    """Locks the group's blogs, logs the public ones as updated, and returns them all."""
    blogs = Blog.objects.select_for_update().filter(pk__in=group.blogs.values("pk"))
    members = list(blogs.only("status").order_by("pk"))
    for blog in members:
        if blog.is_public:
            log.blog(Type.BLOG_UPDATED, blog.pk)
    return members
