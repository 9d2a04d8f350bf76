from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.blogs import adding, editing, submissions
from aggregator.listings import blogs
from aggregator.listings.filters import BlogFilter
from aggregator.listings.public_fields import Json, blog_json
from aggregator.models import Blog, StaffToken, Submission
from aggregator.poll_queue import requesting
from aggregator.site.credentials import as_staff
from api import limits
from api.freshness import Lifetime
from api.rest import openapi, serializers
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import Paging, whole


class Blogs(View):
    @operation(
        "listBlogs", "List blogs", {200: serializers.page_of(serializers.Blog)}, [*openapi.BLOG_FILTER, *openapi.PAGING]
    )
    def get(self, request: Request) -> Response:
        asked, paging = BlogFilter.parse(self.given), Paging.parse(self.given)
        page = blogs.list_blogs(asked, paging.cursor, paging.limit, self.caller)
        links = paging.links(page, self.origin + request.path, asked.spelt())
        return self.answer({**links, "results": [_blog(it, self) for it in page.items]}, Lifetime.BRIEFLY)

    @operation(
        "addBlog",
        "Add a blog (staff); 200 if it is already here",
        {201: serializers.Blog, 200: serializers.Blog},
        body=serializers.NewBlog,
        needs_token=True,
    )
    def post(self, request: Request) -> Response:
        as_staff(self.caller)
        blog, new = adding.add_by_address(self.body(serializers.NewBlog)["url"])
        location = {"Location": f"{self.origin}{request.path}{blog.pk}/"}
        return Response(_blog(blog, self), 201 if new else 200, headers=location)


class OneBlog(View):
    @operation("getBlog", "Get a blog", {200: serializers.Blog})
    def get(self, request: Request, id: int) -> Response:
        return self.answer(_blog(get_object_or_404(blogs.visible(self.caller), pk=id), self), Lifetime.BRIEFLY)

    @operation(
        "editBlog",
        "Edit, pause, hide, release or approve a blog (staff)",
        {200: serializers.Blog},
        body=serializers.BlogEdit,
        needs_token=True,
    )
    def patch(self, request: Request, id: int) -> Response:
        as_staff(self.caller)
        return Response(_blog(editing.edit(id, **self.body(serializers.BlogEdit, partial=True)), self))

    @operation("removeBlog", "Remove a blog and its posts (staff)", {204: None}, needs_token=True)
    def delete(self, request: Request, id: int) -> Response:
        editing.remove(get_object_or_404(blogs.visible(as_staff(self.caller)), pk=id).pk)
        return Response(status=204)


class Refresh(View):
    @operation("refreshBlog", "Poll a blog now: once in five minutes, or always for staff", {202: None})
    def post(self, request: Request, id: int) -> Response:
        blog = get_object_or_404(blogs.visible(self.caller), pk=id)
        requesting.refresh(blog, by_staff=isinstance(self.caller, StaffToken))
        return Response(status=202)


class Polls(View):
    @operation("listPolls", "A blog's last polls", {200: serializers.page_of(serializers.of(blogs.PollRecord))})
    def get(self, request: Request, id: int) -> Response:
        return self.answer(
            whole(blogs.poll_log(get_object_or_404(blogs.visible(self.caller), pk=id))), Lifetime.BRIEFLY
        )


class Submissions(View):
    @operation("submitBlog", "Ask to join", {201: serializers.Submission}, body=serializers.NewSubmission)
    def post(self, request: Request) -> Response:
        given = self.body(serializers.NewSubmission)
        editing.checked_address("url", given["url"])  # a slip of the finger does not use up a turn
        limits.spend(limits.SUBMISSIONS, request)
        document = _submission(submissions.submit(given["url"], given.get("contact", "")), self.origin)
        return Response(document, 201, headers={"Location": document["status_url"]})


class OneSubmission(View):
    @operation("getSubmission", "Whether a request to join has been answered", {200: serializers.Submission})
    def get(self, request: Request, key: str) -> Response:
        return Response(_submission(get_object_or_404(Submission, key=key), self.origin))


def _blog(blog: Blog, view: View) -> Json:
    return blog_json(blog, view.origin, for_staff=isinstance(view.caller, StaffToken))


def _submission(submission: Submission, origin: str) -> Json:
    return {
        "url": submission.url,
        "status": submission.status,
        "status_url": f"{origin}/api/v1/submissions/{submission.key}/",
        "blog": submission.blog_id if submission.status == Submission.Status.APPROVED else None,
    }
