"""Serves a reader's claims to own blogs. An owner edits a blog or a post at the same addresses as staff do."""

from dataclasses import asdict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.error_codes import Code
from aggregator.core.errors import Forbidden
from aggregator.models import Blog, Ownership, Reader
from aggregator.people.members import emails, owning, proving
from aggregator.queries.listings.paging import MAX_LIMIT
from aggregator.queries.listings.public_fields import Json
from api import limits
from api.policies import Work
from api.problems import not_found_if_gone
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import page_of, serializer_for
from api.rest.paging import ShortPaging


class OwnBlogListView(View):
    permission_classes = [IsReader]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.none()  # Anyone may claim a blog, so checking for a proof has a limit of its own.

    @operation(
        "listOwnBlogs",
        "The blogs that this reader has claimed",
        {200: page_of(serializer_for(owning.OwnBlog))},
        query=ShortPaging,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        claims = self.caller.ownerships.order_by("pk")
        results = [owning.own_blog(claim) for claim in claims]
        return Response(query.page_json(self.address, results))

    @operation(
        "claimBlog",
        "Claim a blog and get its proof (201), or have the proof looked for (200)",
        {201: serializers.OwnBlogWithDetail, 200: serializers.OwnBlogWithDetail},
        body=serializers.NewClaim,
        work=Work.SLOW,
    )
    def post(self, request: Request, body: Json) -> Response:
        with not_found_if_gone(Reader.objects.filter(pk=self.caller.pk)):
            ownership, is_new = proving.claim(self.caller, body["blog"])
        if is_new:
            detail = proving.PROOF_INSTRUCTIONS.format(ownership.proof)
        else:
            limits.spend(limits.PROOF_CHECKS, request)
            limits.spend_for_blog(limits.PROOF_CHECKS_PER_BLOG, ownership.blog_id)
            with not_found_if_gone(Blog.objects.filter(pk=ownership.blog_id)):
                detail = proving.look_for_proof(ownership)
        data = {**asdict(owning.own_blog(ownership)), "detail": detail}
        return Response(data, 201 if is_new else 200)


class OwnBlogView(View):
    permission_classes = [IsReader]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.filter(blog=self.kwargs["id"])

    @operation("getOwnBlog", "Get a claim", {200: serializer_for(owning.OwnBlog)})
    def get(self, request: Request, id: int) -> Response:
        ownership = get_object_or_404(self.caller.ownerships, blog=id)
        return Response(owning.own_blog(ownership))

    @operation(
        "editOwnBlog",
        "Give an address at which to hear of a broken feed",
        {200: serializer_for(owning.OwnBlog)},
        body=serializers.OwnBlogEdit,
        work=Work.SLOW,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        ownership = _verified_ownership(self.caller, id)
        if "email" in body:
            if address := emails.checked_email(body["email"] or ""):
                limits.spend(limits.EMAILS, request)
                limits.spend_for_blog(limits.EMAILS, id)
            with not_found_if_gone(Blog.objects.filter(pk=id)):
                emails.set_email(ownership, address)
        return Response(owning.own_blog(ownership))

    @operation("removeOwnBlog", "Give up a claim. The blog stays", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(self.caller.ownerships, blog=id).delete()
        return Response(status=204)


class OwnPostListView(View):
    permission_classes = [IsReader]

    @operation(
        "listOwnPosts",
        "A blog's posts for its owner, with their clicks, and those that are out of view",
        {200: page_of(serializer_for(owning.OwnPost))},
        query=ShortPaging,
    )
    def get(self, request: Request, id: int, query: ShortPaging) -> Response:
        limit = query.limit or MAX_LIMIT
        ownership = _verified_ownership(self.caller, id)
        posts = owning.own_posts(ownership.blog_id, query.cursor, limit + 1)
        return Response(query.page_json_from_cursor(self.address, posts, limit))


def _verified_ownership(reader: Reader, blog_id: int) -> Ownership:
    ownership = owning.verified_ownerships(reader).filter(blog=blog_id).first()
    if ownership is None:
        raise Forbidden("Prove the blog yours first, by POST me/blogs/.", Code.NOT_OWNER)
    return ownership
