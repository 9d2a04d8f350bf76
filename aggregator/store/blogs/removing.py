"""Deletes a blog with its posts, or merges it into another."""

from aggregator.models import Blog, BlogWork, ListEntry, QueueState, Submission
from aggregator.models.transitions import Event
from aggregator.store.blogs.editing import restart_polling
from aggregator.store.blogs.saving import save_changes
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, Type, recording
from aggregator.store.posts import blog_work, takedowns


def remove(blog_id: int) -> None:
    """Removes a blog, if it exists. A large blog's posts may still be being deleted when this returns."""
    with recording() as log:
        for blog in Blog.objects.locked().filter(pk=blog_id):
            remove_locked(blog, log)
    blog_work.catch_up(blog_id)


def remove_locked(blog: Blog, log: Recorder) -> None:
    """Removes a locked blog. It leaves view and frees its addresses at once, and its row goes with its last post."""
    was_public = blog.is_public
    blog.status = Blog.REMOVED
    blog.is_withdrawing = True
    blog.url = ""
    blog.save(update_fields=["status", "is_withdrawing", "url"])

    blog.queue.state = QueueState.SCHEDULED
    blog.queue.due_at = None
    blog.queue.lease = 0
    blog.queue.save(update_fields=["state", "due_at", "lease"])

    blog.submissions.filter(status=Submission.Status.PENDING).update(status=Submission.Status.REFUSED)
    blog.submissions.update(blog=None)
    takedowns.keep_addresses(blog)
    blog.addresses.all().delete()
    blog.ownerships.all().delete()
    blog.work.all().delete()
    ListEntry.objects.filter(blog=blog).delete()

    blog_work.begin(blog, BlogWork.Kind.REMOVE, log)
    if was_public:
        log.blog(Type.BLOG_REMOVED, blog.pk)


def merge_into(newcomer: Blog, known: Blog, log: Recorder) -> None:
    """Merges a locked blog that was never read into the known blog whose feed it has proved to be.

    The known blog gets the newcomer's addresses, groups and requests to join, and the newcomer is removed.
    """
    known = Blog.objects.locked().get(pk=known.pk)
    if known.status == Blog.Status.PENDING and newcomer.is_public:
        apply_event(known, Event.APPROVE, log)
        restart_polling(known, Blog.Status.PENDING)
    newcomer.addresses.update(blog=known)
    if known.is_public:
        newcomer.submissions.update(status=Submission.Status.APPROVED)
    newcomer.submissions.update(blog=known)
    groups = [*known.groups.all(), *newcomer.groups.all()]
    save_changes(known, log, groups=[group.name for group in groups])
    remove_locked(newcomer, log)
