"""Deleting a blog, with its posts."""

from aggregator.core.db.bulk_rows import save_fields
from aggregator.models import Blog, BlogWork, ListEntry, QueueState, Submission
from aggregator.models.transitions import Event
from aggregator.store.blogs.editing import restart_polling
from aggregator.store.blogs.saving import save_changes
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, Type, recording
from aggregator.store.posts import blog_work, takedowns


def remove(blog_id: int) -> None:
    with recording() as log:
        for blog in Blog.objects.locked().filter(pk=blog_id):
            erase(blog, log)
    blog_work.catch_up(blog_id)


def erase(blog: Blog, log: Recorder) -> None:
    """A locked blog leaves view, and frees its addresses, at once. Its row goes with the last of its posts."""
    was_public = blog.is_public
    save_fields(blog, status=Blog.REMOVED, is_withdrawing=True, url="")
    save_fields(blog.queue, state=QueueState.SCHEDULED, due_at=None, lease=0)
    blog.submissions.filter(status=Submission.Status.PENDING).update(status=Submission.Status.REFUSED)
    blog.submissions.update(blog=None)
    takedowns.outlive(blog)
    for rows in (blog.addresses.all(), blog.ownerships.all(), blog.work.all(), ListEntry.objects.filter(blog=blog)):
        rows.delete()
    blog_work.begin(blog, BlogWork.Kind.REMOVE, log)
    if was_public:
        log.blog(Type.BLOG_REMOVED, blog.pk)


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
