"""Decides who may change a blog or a post, and counts an owner's writes.

A write says what it is `acting_on` with a condition on the caller's ownerships.
"""

from django.db.models import Q
from django.http import HttpRequest

from aggregator.core.error_codes import Code
from aggregator.core.errors import Forbidden, Unidentified
from aggregator.models import Caller, Reader, StaffToken
from aggregator.people.members import owning
from api import limits

EVERY_BLOG = Q()
NO_BLOG = Q(pk__in=[])


def the_blog(blog_id: int) -> Q:
    return Q(blog=blog_id)


def the_blog_of_post(post_id: int) -> Q:
    return Q(blog__posts=post_id)


def as_staff_or_owner(caller: Caller, acting_on: Q) -> Reader | StaffToken:
    if caller is None:
        raise Unidentified(owning.NEEDS_OWNER)
    if isinstance(caller, Reader) and not owning.verified_ownerships(caller).filter(acting_on).exists():
        raise Forbidden(owning.NEEDS_OWNER, Code.NOT_OWNER)
    return caller


def count_write(request: HttpRequest, caller: Caller, acting_on: Q) -> None:
    """Counts a reader's write against the limits on owners: the client's, and each affected blog's.

    Only a proved claim counts against its blog, or a stranger could use up what its owner is allowed.
    """
    if not isinstance(caller, Reader):
        return
    limits.spend(limits.OWNERS_WRITES, request)
    for blog_id in owning.verified_ownerships(caller).filter(acting_on).values_list("blog", flat=True):
        limits.spend_for_blog(limits.OWNERS_WRITES, blog_id)
