"""Describes requests to join to an admin, and approves or refuses them."""

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from aggregator.core.text import clean_line
from aggregator.models import Blog, ListEntry, Submission
from aggregator.models.transitions import Event, can_happen
from aggregator.operations.moderation.post_previews import prefetch_preview, quoted_titles
from aggregator.store.blogs import answering, editing, removing

PENDING = Q(status=Submission.Status.PENDING)
MAX_REASON_LENGTH = 500


def with_previews(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Returns the submissions with all that `preview_in_words` needs prefetched."""
    blogs = Prefetch("blog", Blog.objects.select_related("health"))
    return submissions.prefetch_related(blogs, prefetch_preview("blog__posts"))


def preview_in_words(blog: Blog | None) -> str:
    """Returns the titles of a submitted blog's newest posts, or says why there are none."""
    if not blog:
        return ""
    if titles := quoted_titles(blog):
        return titles
    if not blog.health.last_polled_at:
        return "Its feed has not been read yet."
    return blog.health.last_error or "Its feed has no posts."


def one_for_each_blog(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Leaves out each pending request that repeats an earlier pending request for the same blog."""
    earlier = Submission.objects.filter(PENDING, blog=OuterRef("blog"), pk__lt=OuterRef("pk"))
    return submissions.exclude(PENDING & Q(Exists(earlier)))


def is_for_hidden_blog(submission: Submission) -> bool:
    return submission.blog is not None and submission.blog.status == Blog.Status.HIDDEN


def why_hidden(blog: Blog | None) -> str:
    """Returns a sentence that says who hid a blog, or "" if it is not hidden."""
    if not blog or blog.status != Blog.Status.HIDDEN:
        return ""
    if blog.has_left:
        return "Its owner took this blog off the site."
    if ListEntry.objects.filter(blog=blog, state=ListEntry.State.DROPPED).exists():
        return "This blog was hidden when it left the community's list."
    return "An admin hid this blog earlier."


def told_in_words(submission: Submission) -> str:
    """Says whether the applicant has been emailed the answer, and if not, why."""
    if submission.email_state == Submission.EmailState.SENT:
        return "Emailed"
    if submission.email_state == Submission.EmailState.FAILED:
        return "No: the email could not be sent"
    if submission.email_state == Submission.EmailState.DUE:
        return "Not yet: the email will be tried again" if submission.email_attempts else "About to be emailed"
    if not answering.email_in(submission.contact):
        return "No email address"
    if submission.status == Submission.Status.PENDING:
        return "Not answered yet"
    return "Not emailed"


def approve(submission: Submission) -> None:
    """Makes the submitted blog public, restoring it first if it was hidden."""
    for event in (Event.RESTORE, Event.APPROVE):
        blog = Blog.objects.filter(submissions=submission).first()
        if blog and can_happen(event, blog):
            editing.decide(blog.pk, event)
    _answer_all_requests(submission, Submission.Status.APPROVED if submission.blog else Submission.Status.REFUSED)


def refuse(submission: Submission, reason: str = "") -> None:
    """Refuses a request and removes its pending blog. With no reason, the feed's last error is given as the reason.

    A blog that was hidden before it was submitted stays, so that no import brings it back.
    """
    blog = Blog.objects.select_related("health").filter(submissions=submission, status=Blog.Status.PENDING).first()
    reason = clean_line(reason)
    reason_code = ""
    if blog and not reason and blog.health.problem_code:
        reason = blog.health.last_error
        reason_code = blog.health.problem_code
    _answer_all_requests(submission, Submission.Status.REFUSED, reason[:MAX_REASON_LENGTH], reason_code)
    if blog:
        removing.remove(blog.pk)


def _answer_all_requests(submission: Submission, status: str, reason: str = "", reason_code: str = "") -> None:
    """Gives the same answer to this request and to every other pending request for its blog."""
    same_request = Q(pk=submission.pk)
    if submission.blog_id:
        same_request |= Q(blog=submission.blog_id)
    requests = Submission.objects.filter(same_request)
    answering.answer(requests, status, by_staff=True, reason=reason, reason_code=reason_code)
