"""Takes a request to join, and edits or removes a blog for staff or for its owner."""

from django.http import HttpRequest

from aggregator.core.addresses import checked_address
from aggregator.intake.joining import submissions
from aggregator.models import Blog, Reader, StaffToken
from aggregator.people.members import checking, owning
from aggregator.queries.listings.public_fields import Json
from aggregator.store.blogs import editing, removing
from api import limits
from api.problems import not_found_if_gone


def submit(request: HttpRequest, body: Json) -> submissions.SubmissionState:
    # The checks come first, so that a mistake does not use up the limit.
    checked_address("url", body["url"])
    language = editing.checked_email_language(body.get("language") or "")
    limits.spend(limits.SUBMISSIONS, request)
    submission = submissions.submit(body["url"], body.get("contact", ""), language)
    return submissions.state_of(submission)


def edit(request: HttpRequest, caller: Reader | StaffToken, blog_id: int, changes: Json) -> tuple[Blog, bool]:
    """Returns the edited blog, and whether its new feed address must wait for an admin."""
    named = Blog.objects.exclude(status=Blog.REMOVED).filter(pk=blog_id)
    changes = dict(changes)
    with not_found_if_gone(named):
        if changes.pop("check", False):
            changes |= _checked_addresses(request, caller, named.select_related("queue").get(), changes)
        if isinstance(caller, StaffToken):
            return editing.edit(blog_id, **changes), False
        must_wait = owning.edit(caller, blog_id, **changes)
        return Blog.objects.get(pk=blog_id), must_wait


def _checked_addresses(request: HttpRequest, caller: Reader | StaffToken, blog: Blog, changes: Json) -> dict[str, str]:
    addresses = checking.addresses_to_check(blog, changes)
    if addresses and isinstance(caller, Reader):
        limits.spend(limits.ADDRESS_CHECKS, request)
        limits.spend_for_blog(limits.ADDRESS_CHECKS, blog.pk)
    return checking.check(blog, addresses)


def remove(caller: Reader | StaffToken, blog_id: int) -> None:
    """Removes a blog and its posts for staff. An owner leaves instead, which only hides the blog."""
    if isinstance(caller, Reader):
        owning.leave(caller, blog_id)
        return
    named = Blog.objects.filter(pk=blog_id)
    with not_found_if_gone(named):
        removing.remove(named.get().pk)
