"""Serves listings of posts and single posts, and lets staff and owners moderate them."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.error_codes import Code
from aggregator.core.errors import Forbidden
from aggregator.core.parameters import Parameters, choice, parameter
from aggregator.models import Ownership, Post, Reader
from aggregator.models.transitions import Event
from aggregator.operations.moderation import erasing
from aggregator.people.members import owning
from aggregator.queries.listings import about_a_page, posts
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.public_fields import Json, post_json
from aggregator.store.blogs import editing
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from aggregator.store.posts import categories, completing, moderating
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
        data["count"], data["count_is_exact"] = about_a_page.count(post_filter, page, view.caller)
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

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.filter(blog__posts=self.kwargs["id"])

    def allows_owner(self, ownerships: QuerySet[Ownership]) -> bool:
        return self.request.method == "PATCH" and self.ownerships_used(ownerships).exists()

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
        body=serializers.PostEdit,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        if "language" in body:
            body["language"] = editing.checked_language(body["language"])
        named = Post.objects.filter(pk=id)
        with not_found_if_gone(named):
            post = named.only("blog_id", "state").get()
            if isinstance(self.caller, Reader):
                _edit_as_owner(self.caller, post, body)
            else:
                _edit_as_staff(post, body)
            post.refresh_from_db(fields=[*Post.VISIBILITY_FIELDS, "categories", "language"])
        is_hidden = post.shown_state in (Post.State.HIDDEN, Post.State.RETRACTED, Post.State.ERASED)
        state = {"id": id, "hidden": is_hidden, "state": post.shown_state}
        return Response(state | {"categories": post.categories, "language": post.language or None})

    @operation("erasePost", "Erase a post's text for good, and hide its copies (staff)", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        post = get_object_or_404(Post.objects.only("pk"), pk=id)
        with not_found_if_gone(Post.objects.filter(pk=id)):
            erasing.erase(post.pk)
        return Response(status=204)


def _edit_as_owner(reader: Reader, post: Post, changes: Json) -> None:
    if "categories" in changes:
        raise Forbidden("Only staff may correct a post's categories.", Code.STAFF_ONLY_FIELD)
    if "language" in changes:
        owning.correct_language(reader, post, changes["language"])
    if "hidden" in changes:
        owning.set_hidden(reader, post, changes["hidden"])


def _edit_as_staff(post: Post, changes: Json) -> None:
    if "categories" in changes:
        categories.correct(post.pk, changes["categories"])
    if "language" in changes:
        completing.correct_language(post.pk, changes["language"])
    if "hidden" not in changes:
        return
    if changes["hidden"]:
        event = Event.HIDE
    elif post.state == Post.State.RETRACTED:
        event = Event.REINSTATE
    else:
        event = Event.RESTORE
    moderating.apply_to_post(post.pk, event)
