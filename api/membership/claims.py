"""Makes, checks, edits and ends a reader's claims to own blogs."""

from dataclasses import dataclass

from django.http import HttpRequest

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.models import Blog, Reader
from aggregator.people.members import emails, owning, proving
from aggregator.queries.listings.public_fields import Json
from aggregator.store.blogs.editing import checked_email_language
from api import limits
from api.problems import not_found_if_gone


@dataclass(frozen=True)
class Claim(owning.OwnBlog):
    detail: str
    code: Code | None  # This says why a proof that was looked for was not found.


def claim(request: HttpRequest, reader: Reader, blog_id: int) -> tuple[Claim, bool]:
    """Claims a blog, or looks for the proof if the reader has claimed it already. Also returns whether it is new."""
    with not_found_if_gone(Reader.objects.filter(pk=reader.pk)):
        ownership, is_new = proving.claim(reader, blog_id)
    if is_new:
        outcome = proving.Outcome(proving.PROOF_INSTRUCTIONS.format(ownership.proof))
    else:
        limits.spend(limits.PROOF_CHECKS, request)
        limits.spend_for_blog(limits.PROOF_CHECKS_PER_BLOG, blog_id)
        with not_found_if_gone(Blog.objects.filter(pk=blog_id)):
            outcome = proving.look_for_proof(ownership)
    return Claim(**vars(owning.own_blog(ownership)), detail=outcome.detail, code=outcome.code), is_new


def edit(request: HttpRequest, reader: Reader, blog_id: int, changes: Json) -> owning.OwnBlog:
    ownership = owning.verified_ownership(reader, blog_id)
    if changes.get("wanted_feed_url"):
        raise Invalid("wanted_feed_url", "give an empty one to withdraw a move. Ask for one with the blog's feed_url")
    address = emails.checked_email(changes.get("email") or "")
    language = checked_email_language(changes.get("language") or "")
    if emails.needs_confirming(ownership, address):
        limits.spend(limits.EMAILS, request)
        limits.spend_for_blog(limits.EMAILS, blog_id)
    if "language" in changes:
        emails.set_language(ownership, language)
    if "email" in changes:
        with not_found_if_gone(Blog.objects.filter(pk=blog_id)):
            emails.set_email(ownership, address)
    if "wanted_feed_url" in changes:
        owning.withdraw_move(ownership)
    return owning.own_blog(ownership)


def give_up(reader: Reader, blog_id: int) -> None:
    named = reader.ownerships.filter(blog=blog_id)
    with not_found_if_gone(named):
        named.get().delete()
