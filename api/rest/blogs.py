from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.addresses import checked_address
from aggregator.intake.joining import adding, submissions
from aggregator.models import Blog, Ownership, StaffToken, Submission
from aggregator.people.members import owning
from aggregator.queries.listings import blogs
from aggregator.queries.listings.filters import BlogFilter
from aggregator.queries.listings.public_fields import Json, blog_json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs import editing, removing
from aggregator.store.blogs.listed import public_members
from aggregator.store.poll_queue import requesting
from api import limits
from api.policies import Lifetime, Work
from api.rest import serializers
from api.rest.access import IsStaffOrOwnerOrReadOnly, IsStaffOrReadOnly
from api.rest.base import View, operation
from api.rest.deriving import of, page_of
from api.rest.paging import Paging, ShortPaging

OPML = "text/x-opml"


@dataclass(frozen=True)
class BlogQuery(BlogFilter, Paging):
    pass


class Blogs(View):
    permission_classes = [IsStaffOrReadOnly]

    @operation(
        "listBlogs",
        "List blogs",
        {200: page_of(serializers.Blog)},
        query=BlogQuery,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, query: BlogQuery) -> Response:
        page = blogs.list_blogs(query, query.cursor, query.limit, self.caller)
        return Response(query.page_json(self.address, page, [_blog_json(blog, self) for blog in page.items]))

    @operation(
        "addBlog",
        "Add a blog (staff); 200 if it is already here",
        {201: serializers.Blog, 200: serializers.Blog},
        body=serializers.NewBlog,
        work=Work.SLOW,
    )
    def post(self, request: Request, body: Json) -> Response:
        blog, is_new = adding.add_by_address(body["url"])
        location = {"Location": f"{self.address}{blog.pk}/"}
        return Response(_blog_json(blog, self), 201 if is_new else 200, headers=location)


class BlogsOpml(View):
    permission_classes = [AllowAny]

    @operation("getOpml", "The members as OPML", {(200, OPML): OpenApiTypes.ANY}, lifetime=Lifetime.UNTIL_A_CHANGE)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(write_opml(public_members(), settings.SITE_NAME), f"{OPML}; charset=utf-8")


class OneBlog(View):
    permission_classes = [IsStaffOrOwnerOrReadOnly]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.filter(blog=self.kwargs["id"])

    def owns(self, ownerships: QuerySet[Ownership]) -> bool:
        return self.ownerships_used(ownerships).exists()

    @operation("getBlog", "Get a blog", {200: serializers.Blog}, lifetime=Lifetime.BRIEFLY)
    def get(self, request: Request, id: int) -> Response:
        blog = get_object_or_404(blogs.load_public_fields(blogs.blogs_for(self.caller)), pk=id)
        return Response(_blog_json(blog, self))

    @operation(
        "editBlog",
        "Edit, pause, hide, hold, release or approve a blog (staff), or edit one's own; 202 if its move must wait",
        {200: serializers.Blog, 202: serializers.Blog},
        body=serializers.BlogEdit,
        work=Work.SLOW,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        if isinstance(self.caller, StaffToken):
            return Response(_blog_json(editing.edit(id, **body), self))
        must_wait = owning.edit(self.caller, id, **body)
        return Response(_blog_json(Blog.objects.get(pk=id), self), 202 if must_wait else 200)

    @operation(
        "removeBlog",
        "Remove a blog and its posts (staff), or leave, which hides one's own",
        {204: None},
        work=Work.SLOW,
    )
    def delete(self, request: Request, id: int) -> Response:
        if isinstance(self.caller, StaffToken):
            removing.remove(get_object_or_404(Blog, pk=id).pk)
        else:
            owning.leave(self.caller, id)
        return Response(status=204)


class Refresh(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation("refreshBlog", "Poll a blog now: once in five minutes, or always for staff", {202: None})
    def post(self, request: Request, id: int) -> Response:
        blog = get_object_or_404(blogs.blogs_for(self.caller), pk=id)
        requesting.refresh(blog, by_staff=isinstance(self.caller, StaffToken))
        return Response(status=202)


class Polls(View):
    permission_classes = [AllowAny]

    @operation(
        "listPolls",
        "A blog's last polls",
        {200: page_of(of(blogs.PollRecord))},
        query=ShortPaging,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, id: int, query: ShortPaging) -> Response:
        blog = get_object_or_404(blogs.blogs_for(self.caller), pk=id)
        return Response(query.page_json(self.address, blogs.poll_log(blog)))


class Submissions(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation("submitBlog", "Ask to join", {201: serializers.Submission}, body=serializers.NewSubmission)
    def post(self, request: Request, body: Json) -> Response:
        checked_address("url", body["url"])  # a slip of the finger does not use up a turn
        limits.spend(limits.SUBMISSIONS, request)
        data = _submission_json(submissions.submit(body["url"], body.get("contact", "")), self.origin)
        return Response(data, 201, headers={"Location": data["status_url"]})


class OneSubmission(View):
    permission_classes = [AllowAny]  # its address is the secret

    @operation(
        "getSubmission",
        "What was found at the address of a request to join, and its answer",
        {200: serializers.Submission},
    )
    def get(self, request: Request, key: str) -> Response:
        return Response(_submission_json(get_object_or_404(Submission, key=key), self.origin))


def _blog_json(blog: Blog, view: View) -> Json:
    return blog_json(blog, view.origin, view.caller)


def _submission_json(submission: Submission, origin: str) -> Json:
    return {
        "url": submission.url,
        "status": submission.status,
        "status_url": f"{origin}/api/v1/submissions/{submission.key}/",
        "blog": submission.blog_id if submission.status == Submission.Status.APPROVED else None,
        "found": submissions.found_for(submission),
        "reason": (submission.reason or None) if submission.status == Submission.Status.REFUSED else None,
    }
