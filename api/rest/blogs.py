"""Serves blogs, their polls, and requests to join."""

from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.parameters import choice, parameter
from aggregator.intake.joining import adding, submissions
from aggregator.models import Blog, StaffToken, Submission
from aggregator.queries.listings import blogs, counts
from aggregator.queries.listings.filters import BlogFilter
from aggregator.queries.listings.public_fields import Json, blog_json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs.listed import public_members
from aggregator.store.poll_queue import requesting
from api.membership import access, bodies
from api.membership.blogs import edit, remove, submit
from api.policies import Lifetime, Work
from api.problems import not_found_if_gone
from api.rest import serializers
from api.rest.access import IsStaffOrOwnerOrReadOnly, IsStaffOrReadOnly
from api.rest.base import View, operation
from api.rest.deriving import page_of, serializer_for
from api.rest.paging import Paging, ShortPaging

OPML = "text/x-opml"


class BlogInclude(StrEnum):
    COUNT = "count"


@dataclass(frozen=True)
class BlogQuery(BlogFilter, Paging):
    include: tuple[BlogInclude, ...] = parameter(
        choice(BlogInclude), "`count` counts the listing", default=(), many=True
    )


class BlogListView(View):
    permission_classes = [IsStaffOrReadOnly]

    @operation(
        "listBlogs",
        "List blogs",
        {200: serializers.BlogListing},
        query=BlogQuery,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, query: BlogQuery) -> Response:
        page = blogs.list_blogs(query, query.cursor, query.limit, self.caller)
        results = [_blog_json(blog, self) for blog in page.items]
        data = query.page_json(self.address, page, results)
        if BlogInclude.COUNT in query.include:
            data["count"], data["count_is_exact"] = counts.of_blogs(query, page, self.caller)
        return Response(data)

    @operation(
        "addBlog",
        "Add a blog (staff); 200 if it is already here",
        {201: serializers.Blog, 200: serializers.Blog},
        body=bodies.NewBlog,
        work=Work.SLOW,
    )
    def post(self, request: Request, body: Json) -> Response:
        blog, is_new = adding.add_by_address(body["url"])
        location = {"Location": f"{self.address}{blog.pk}/"}
        return Response(_blog_json(blog, self), 201 if is_new else 200, headers=location)


class OpmlView(View):
    permission_classes = [AllowAny]

    @operation("getOpml", "The members as OPML", {(200, OPML): OpenApiTypes.ANY}, lifetime=Lifetime.UNTIL_A_CHANGE)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(write_opml(public_members(), settings.SITE_NAME), f"{OPML}; charset=utf-8")


class BlogView(View):
    permission_classes = [IsStaffOrOwnerOrReadOnly]

    def acting_on(self) -> Q:
        return access.the_blog(self.kwargs["id"])

    @operation("getBlog", "Get a blog", {200: serializers.Blog}, lifetime=Lifetime.BRIEFLY)
    def get(self, request: Request, id: int) -> Response:
        blog = get_object_or_404(blogs.load_public_fields(blogs.blogs_for(self.caller)), pk=id)
        return Response(_blog_json(blog, self))

    @operation(
        "editBlog",
        "Edit, pause, hide, hold, release or approve a blog (staff), or edit one's own; 202 if its move must wait",
        {200: serializers.Blog, 202: serializers.Blog},
        body=bodies.BlogEdit,
        work=Work.SLOW,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        blog, must_wait = edit(request, self.caller, id, body)
        return Response(_blog_json(blog, self), 202 if must_wait else 200)

    @operation(
        "removeBlog",
        "Remove a blog and its posts (staff), or leave, which hides one's own",
        {204: None},
        work=Work.SLOW,
    )
    def delete(self, request: Request, id: int) -> Response:
        remove(self.caller, id)
        return Response(status=204)


class RefreshView(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation("refreshBlog", "Poll a blog now: once in five minutes, or always for staff", {202: None})
    def post(self, request: Request, id: int) -> Response:
        named = blogs.blogs_for(self.caller).filter(pk=id)
        with not_found_if_gone(named):
            requesting.refresh(named.get(), by_staff=isinstance(self.caller, StaffToken))
        return Response(status=202)


class PollListView(View):
    permission_classes = [AllowAny]

    @operation(
        "listPolls",
        "A blog's last polls",
        {200: page_of(serializer_for(blogs.PollRecord))},
        query=ShortPaging,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, id: int, query: ShortPaging) -> Response:
        blog = get_object_or_404(blogs.blogs_for(self.caller), pk=id)
        return Response(query.page_json(self.address, blogs.poll_log(blog)))


class SubmissionListView(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation("submitBlog", "Ask to join", {201: serializers.Submission}, body=bodies.NewSubmission)
    def post(self, request: Request, body: Json) -> Response:
        data = _submission_json(submit(request, body), self.origin)
        return Response(data, 201, headers={"Location": data["status_url"]})


class SubmissionView(View):
    permission_classes = [AllowAny]  # The key in the URL is the secret.

    @operation(
        "getSubmission",
        "What was found at the address of a request to join, and its answer",
        {200: serializers.Submission},
    )
    def get(self, request: Request, key: str) -> Response:
        submission = get_object_or_404(Submission, key=key)
        return Response(_submission_json(submissions.state_of(submission), self.origin))


def _blog_json(blog: Blog, view: View) -> Json:
    return blog_json(blog, view.origin, view.caller)


def _submission_json(state: submissions.SubmissionState, origin: str) -> Json:
    data = dict(vars(state))
    key = data.pop("key")
    return data | {"status_url": f"{origin}/api/v1/submissions/{key}/"}
