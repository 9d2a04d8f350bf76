"""A reader's own blogs. What an owner changes of a blog or a post goes to the same addresses as staff's changes."""

from dataclasses import asdict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Forbidden
from aggregator.models import Ownership, Reader
from aggregator.people.members import emails, owning, proving
from aggregator.queries.listings.paging import MOST_LIMIT
from aggregator.queries.listings.public_fields import Json
from api import limits
from api.policies import Work
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import of, page_of
from api.rest.paging import ShortPaging


class OwnBlogs(View):
    permission_classes = [IsReader]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.none()  # anyone may claim a blog, so looks at it have a limit of their own

    @operation(
        "listOwnBlogs", "The blogs that this reader has claimed", {200: page_of(of(owning.OwnBlog))}, query=ShortPaging
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        claims = self.caller.ownerships.order_by("pk")
        return Response(query.page_json(self.address, list(map(owning.own_blog, claims))))

    @operation(
        "claimBlog",
        "Claim a blog and get its proof (201), or have the proof looked for (200)",
        {201: serializers.Claim, 200: serializers.Claim},
        body=serializers.NewClaim,
        work=Work.SLOW,
    )
    def post(self, request: Request, body: Json) -> Response:
        ownership, is_new = proving.claim(self.caller, body["blog"])
        if is_new:
            detail = proving.HOW.format(ownership.proof)
        else:
            limits.spend(limits.LOOKS_FOR_PROOF, request)
            limits.spend_for_blog(limits.LOOKS_AT_A_BLOG, ownership.blog_id)
            detail = proving.look_for_proof(ownership)
        return Response(asdict(owning.own_blog(ownership)) | {"detail": detail}, 201 if is_new else 200)


class OneOwnBlog(View):
    permission_classes = [IsReader]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.filter(blog=self.kwargs["id"])

    @operation("getOwnBlog", "Get a claim", {200: of(owning.OwnBlog)})
    def get(self, request: Request, id: int) -> Response:
        return Response(owning.own_blog(get_object_or_404(self.caller.ownerships, blog=id)))

    @operation(
        "editOwnBlog",
        "Give an address at which to hear of a broken feed",
        {200: of(owning.OwnBlog)},
        body=serializers.OwnBlogEdit,
        work=Work.SLOW,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        ownership = _verified(self.caller, id)
        if "email" in body:
            if address := emails.checked_email(body["email"] or ""):
                limits.spend(limits.EMAILS, request)
                limits.spend_for_blog(limits.EMAILS, id)
            emails.set_email(ownership, address)
        return Response(owning.own_blog(ownership))

    @operation("removeOwnBlog", "Give up a claim. The blog stays", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(self.caller.ownerships, blog=id).delete()
        return Response(status=204)


class OwnPosts(View):
    permission_classes = [IsReader]

    @operation(
        "listOwnPosts",
        "A blog's posts for its owner, with their clicks, and those that are out of view",
        {200: page_of(of(owning.OwnPost))},
        query=ShortPaging,
    )
    def get(self, request: Request, id: int, query: ShortPaging) -> Response:
        limit = query.limit or MOST_LIMIT
        posts = owning.own_posts(_verified(self.caller, id).blog_id, query.cursor, limit + 1)
        return Response(query.rest_json(self.address, posts, limit))


def _verified(reader: Reader, blog_id: int) -> Ownership:
    if not (ownership := owning.verified(reader).filter(blog=blog_id).first()):
        raise Forbidden("Prove the blog yours first, by POST me/blogs/.")
    return ownership
