"""Serves a reader's claims to own blogs. An owner edits a blog or a post at the same addresses as staff do."""

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.people.members import owning
from aggregator.queries.listings.paging import MAX_LIMIT
from aggregator.queries.listings.public_fields import Json
from api.membership import access, bodies, claims
from api.policies import Work
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import page_of, serializer_for
from api.rest.paging import ShortPaging


class OwnBlogListView(View):
    permission_classes = [IsReader]

    def acting_on(self) -> Q:
        return access.NO_BLOG  # Anyone may claim a blog, so checking for a proof has a limit of its own.

    @operation(
        "listOwnBlogs",
        "The blogs that this reader has claimed",
        {200: page_of(serializer_for(owning.OwnBlog))},
        query=ShortPaging,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, owning.own_blogs(self.caller)))

    @operation(
        "claimBlog",
        "Claim a blog and get its proof (201), or have the proof looked for (200)",
        {201: serializers.OwnBlogWithDetail, 200: serializers.OwnBlogWithDetail},
        body=serializers.NewClaim,
        work=Work.SLOW,
    )
    def post(self, request: Request, body: Json) -> Response:
        claim, is_new = claims.claim(request, self.caller, body["blog"])
        return Response(claim, 201 if is_new else 200)


class OwnBlogView(View):
    permission_classes = [IsReader]

    def acting_on(self) -> Q:
        return access.the_blog(self.kwargs["id"])

    @operation("getOwnBlog", "Get a claim", {200: serializer_for(owning.OwnBlog)})
    def get(self, request: Request, id: int) -> Response:
        ownership = get_object_or_404(self.caller.ownerships, blog=id)
        return Response(owning.own_blog(ownership))

    @operation(
        "editOwnBlog",
        "Give an address for emails about the feed, or withdraw a move",
        {200: serializer_for(owning.OwnBlog)},
        body=bodies.OwnBlogEdit,
        work=Work.SLOW,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        return Response(claims.edit(request, self.caller, id, body))

    @operation("removeOwnBlog", "Give up a claim. The blog stays", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        claims.give_up(self.caller, id)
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
        ownership = owning.verified_ownership(self.caller, id)
        posts = owning.own_posts(ownership.blog_id, query.cursor, limit + 1)
        return Response(query.page_json_from_cursor(self.address, posts, limit))
