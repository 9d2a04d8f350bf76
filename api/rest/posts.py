"""Serves listings of posts and single posts, and lets staff and owners moderate them."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Q
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.parameters import Parameters, choice, parameter
from aggregator.models import Post, Reader
from aggregator.operations.moderation import erasing
from aggregator.queries.listings import about_a_page, counts, posts
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.public_fields import Json, post_json
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from api.membership import access, bodies
from api.membership.posts import edit
from api.policies import Lifetime, lifetime_of_posts, with_lifetime
from api.problems import not_found_if_gone
from api.rest import serializers
from api.rest.access import IsStaffOrOwnerOrReadOnly
from api.rest.base import View, operation
from api.rest.paging import Paging

CHANGE_CURSOR = OpenApiParameter(
    "Blogwire-Cursor",
    location=OpenApiParameter.HEADER,
    description="Where to follow `changes/` from, and the `up_to` that marks this page read. Not for staff",
    response=[200],
)


class Include(StrEnum):
    CONTENT = "content"
    COUNT = "count"


INCLUDE_HELP = "`content` adds `content_html`, which one post and a feed always have. `count` counts a listing"


@dataclass(frozen=True)
class IncludeOption(Parameters):
    include: tuple[Include, ...] = parameter(choice(Include), INCLUDE_HELP, default=(), many=True)


@dataclass(frozen=True)
class PostQuery(PostFilter, Paging, IncludeOption):
    pass


class PostListView(View):
    permission_classes = [AllowAny]

    @operation(
        "listPosts",
        "List posts",
        {200: serializers.PostListing},
        query=PostQuery,
        lifetime=Lifetime.LONG,
        also_described=[CHANGE_CURSOR],
    )
    def get(self, request: Request, query: PostQuery) -> Response:
        return page_of_posts(self, query, query)


def page_of_posts(view: View, post_filter: PostFilter, query: PostQuery) -> Response:
    """Returns the posts that `post_filter` selects, paged as `query` says and with links that repeat `query`."""
    headers = {}
    if isinstance(view.caller, Reader):  # The gateway's cache adds this header to an anonymous response.
        headers["Blogwire-Cursor"] = cursors.head_of(current_log())
    with_content = Include.CONTENT in query.include
    page = posts.list_posts(
        post_filter, query.cursor, query.limit, view.caller, with_content, with_snippets=True, with_partial_matches=True
    )
    origin = view.origin
    results = [post_json(post, origin) for post in page.items]
    data = query.page_json(view.address, page, results)
    if Include.COUNT in query.include:
        data["count"], data["count_is_exact"] = counts.of_posts(post_filter, page, view.caller)
    if post_filter.q:
        data["suggestion"] = about_a_page.suggestion(post_filter, page, view.caller)
    return with_lifetime(Response(data, headers=headers), lifetime_of_posts(post_filter, page))


def whole_post(view: View, post_id: int | None) -> Response:
    """Returns a public post with its content, or raises Http404."""
    public_posts = posts.with_content_size(posts.public_posts(view.caller))
    post = get_object_or_404(public_posts, pk=post_id)
    posts.load_content([post])
    return Response(post_json(post, view.origin))


class PostView(View):
    permission_classes = [IsStaffOrOwnerOrReadOnly]

    def acting_on(self) -> Q:
        if self.request.method == "DELETE":  # Owning the blog gives no right to erase a post.
            return access.NO_BLOG
        return access.the_blog_of_post(self.kwargs["id"])

    @operation(
        "getPost",
        "Get a post, with its content",
        {200: serializers.Post},
        query=IncludeOption,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, id: int, query: IncludeOption) -> Response:
        return whole_post(self, id)

    @operation(
        "editPost",
        "Hide or restore a post or correct its language (staff, or its blog's owner), or its categories (staff)",
        {200: serializers.PostState},
        body=bodies.PostEdit,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        return Response(edit(self.caller, id, body))

    @operation("erasePost", "Erase a post's text for good, and hide its copies (staff)", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        post = get_object_or_404(Post.objects.only("pk"), pk=id)
        with not_found_if_gone(Post.objects.filter(pk=id)):
            erasing.erase(post.pk)
        return Response(status=204)
