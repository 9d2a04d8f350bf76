from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Forbidden
from aggregator.core.parameters import Parameters, choice, parameter
from aggregator.models import Ownership, Post, Reader
from aggregator.models.transitions import Event
from aggregator.operations.moderation import erasing
from aggregator.outputs.publishing import syndication
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.people.members import owning
from aggregator.people.readers import lists
from aggregator.queries.listings import posts
from aggregator.queries.listings.conditions import with_saved_list
from aggregator.queries.listings.filters import PostFilter, SavableFilter
from aggregator.queries.listings.public_fields import Json, post_json
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from aggregator.store.posts import categories, moderating
from api import landing_pages, media_types
from api.policies import Lifetime, lifetime_of_posts, with_lifetime
from api.rest import serializers
from api.rest.access import IsStaffOrOwnerOrReadOnly
from api.rest.base import View, operation
from api.rest.deriving import page_of
from api.rest.paging import Paging

FORM = OpenApiParameter("form", str, OpenApiParameter.PATH, enum=list(syndication.TYPES))
FEED = {(200, *syndication.TYPES.values()): OpenApiTypes.ANY}
CHANGE_CURSOR = OpenApiParameter(
    "Blogwire-Cursor",
    location=OpenApiParameter.HEADER,
    description="Where to follow `changes/` from, and the `up_to` that marks this page read. Not for staff",
    response=[200],
)


class Include(StrEnum):
    CONTENT = "content"


@dataclass(frozen=True)
class Including(Parameters):
    include: Include | None = parameter(choice(Include), "Adds `content_html`, which one post and a feed always have")


@dataclass(frozen=True)
class PostQuery(PostFilter, Paging, Including):
    pass


@dataclass(frozen=True)
class ListFeedQuery(Paging, Including):
    pass


class Posts(View):
    permission_classes = [AllowAny]

    @operation(
        "listPosts",
        "List posts",
        {200: page_of(serializers.Post)},
        query=PostQuery,
        lifetime=Lifetime.LONG,
        also_described=[CHANGE_CURSOR],
    )
    def get(self, request: Request, query: PostQuery) -> Response:
        return page_of_posts(self, query, query)


def page_of_posts(view: View, asked: PostFilter, query: PostQuery) -> Response:
    # The cache gives the same header to a response that has no caller.
    headers = {"Blogwire-Cursor": cursors.head_of(current_log())} if isinstance(view.caller, Reader) else None
    page = posts.list_posts(asked, query.cursor, query.limit, view.caller, bool(query.include), with_snippets=True)
    origin = view.origin
    data = query.page_json(view.address, page, [post_json(post, origin) for post in page.items])
    return with_lifetime(Response(data, headers=headers), lifetime_of_posts(asked))


def whole_post(view: View, post_id: int | None) -> Response:
    post = get_object_or_404(posts.with_content_size(posts.public_posts(view.caller)), pk=post_id)
    posts.load_content([post])
    return Response(post_json(post, view.origin))


class OnePost(View):
    permission_classes = [IsStaffOrOwnerOrReadOnly]

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        return ownerships.filter(blog__posts=self.kwargs["id"])

    def owns(self, ownerships: QuerySet[Ownership]) -> bool:
        return self.request.method == "PATCH" and self.ownerships_used(ownerships).exists()

    @operation(
        "getPost", "Get a post, with its content", {200: serializers.Post}, query=Including, lifetime=Lifetime.BRIEFLY
    )
    def get(self, request: Request, id: int, query: Including) -> Response:
        return whole_post(self, id)

    @operation(
        "editPost",
        "Hide or restore a post (staff, or its blog's owner), or correct its categories (staff)",
        {200: serializers.PostState},
        body=serializers.PostEdit,
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        post = get_object_or_404(Post.objects.only("blog_id", "state"), pk=id)
        if isinstance(self.caller, Reader):
            if "categories" in body:
                raise Forbidden("Only staff may correct a post's categories.")
            if "hidden" in body:
                owning.set_hidden(self.caller, post, body["hidden"])
        else:
            if "categories" in body:
                categories.correct(id, body["categories"])
            if "hidden" in body:
                showing = Event.REINSTATE if post.state == Post.State.RETRACTED else Event.RESTORE
                moderating.apply_to_post(id, Event.HIDE if body["hidden"] else showing)
        post.refresh_from_db(fields=["state", "set_aside", "takedown_id", "categories"])
        is_hidden = post.shown_state in (Post.State.HIDDEN, Post.State.RETRACTED, Post.State.ERASED)
        return Response({"id": id, "hidden": is_hidden, "state": post.shown_state, "categories": post.categories})

    @operation("erasePost", "Erase a post's text for good, and hide its copies (staff)", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        erasing.erase(get_object_or_404(Post.objects.only("pk"), pk=id).pk)
        return Response(status=204)


class Feed(View):
    permission_classes = [AllowAny]
    media_type = staticmethod(media_types.of_a_feed)

    def respond(self, form: str, channel: FeedHeader, found: list[Post], lifetime: Lifetime) -> HttpResponse:
        if media_types.of_a_feed(media_types.header_of(self.request)):
            # Never kept, since a CDN that ignores Vary would give it to subscribers.
            return with_lifetime(landing_pages.feed_page(channel, found), Lifetime.NEVER)
        content_type = f"{syndication.TYPES[form]}; charset=utf-8"
        return with_lifetime(HttpResponse(syndication.write_feed(form, channel, found), content_type), lifetime)


class PostsFeed(Feed):
    @operation(
        "getFeed",
        "List posts as Atom, RSS or JSON Feed",
        FEED,
        query=PostQuery,
        lifetime=Lifetime.LONG,
        also_described=[FORM],
    )
    def get(self, request: Request, form: str, query: PostQuery) -> HttpResponse:
        page = posts.list_posts(query, query.cursor, query.limit, self.caller, True, syndication.load_for_feed)
        filters = query.query_string(among=PostFilter)
        own_url = f"{self.address}?{filters}" if filters else self.address
        channel = FeedHeader.of(
            with_saved_list(query, self.caller), self.origin, own_url, query.link(self.address, page.next)
        )
        return self.respond(form, channel, page.items, lifetime_of_posts(query))


class ListFeed(Feed):  # its address is the secret
    @operation(
        "getListFeed",
        "A saved list as a feed",
        FEED,
        query=ListFeedQuery,
        lifetime=Lifetime.BRIEFLY,
        also_described=[FORM],
    )
    def get(self, request: Request, key: str, form: str, query: ListFeedQuery) -> HttpResponse:
        if not (saved := lists.with_feed(key)):
            raise Http404
        asked = SavableFilter.parse(saved.filter)
        page = posts.list_posts(asked, query.cursor, query.limit, saved.reader, True, syndication.load_for_feed)
        channel = FeedHeader.of([asked], self.origin, self.address, query.link(self.address, page.next), saved.name)
        return self.respond(form, channel, page.items, Lifetime.NEVER if asked.personal else Lifetime.BRIEFLY)
