"""Deleting a blog, with its posts."""

from aggregator.blogs.editing import restart_polling
from aggregator.blogs.saving import save_changes
from aggregator.blogs.status import apply_event
from aggregator.changelog.recording import Recorder, Type, recording
from aggregator.models import Blog, Submission
from aggregator.models.transitions import Event
from aggregator.posts import visibility


def remove(blog_id: int) -> None:
    with recording() as log:
        for blog in Blog.objects.locked().filter(pk=blog_id):
            erase(blog, log)


def erase(blog: Blog, log: Recorder) -> None:
    """A locked blog."""
    visibility.delete(blog, blog.posts.values_list("pk", flat=True), log)
    if blog.is_public:
        log.blog(Type.BLOG_REMOVED, blog.pk)
    blog.submissions.filter(status=Submission.Status.PENDING).update(status=Submission.Status.REFUSED)
    blog.delete()


def merge_into(newcomer: Blog, owner: Blog, log: Recorder) -> None:
    """A blog that was never read has turned out to be another's feed, under a second address."""
    owner = Blog.objects.locked().get(pk=owner.pk)
    if owner.status == Blog.Status.PENDING and newcomer.is_public:
        apply_event(owner, Event.APPROVE, log)
        restart_polling(owner, Blog.Status.PENDING)
    newcomer.addresses.update(blog=owner)
    if owner.is_public:
        newcomer.submissions.update(status=Submission.Status.APPROVED)
    newcomer.submissions.update(blog=owner)
    save_changes(owner, log, groups=[group.name for blog in (owner, newcomer) for group in blog.groups.all()])
    erase(newcomer, log)
