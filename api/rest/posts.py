from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.listings import posts
from aggregator.listings.filters import PostFilter
from aggregator.listings.public_fields import post_json
from aggregator.readers import lists
from api import freshness
from api.freshness import Lifetime
from api.rest import openapi, serializers, syndication
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import Paging

FORM = OpenApiParameter("form", str, OpenApiParameter.PATH, enum=list(syndication.TYPES))
FEED = {(200, *syndication.TYPES.values()): OpenApiTypes.ANY}


class Posts(View):
    @operation(
        "listPosts",
        "List posts",
        {200: serializers.page_of(serializers.Post)},
        [*openapi.POST_FILTER, *openapi.PAGING, openapi.INCLUDE, openapi.CHANGE_CURSOR],
    )
    def get(self, request: Request) -> Response:
        asked, paging = PostFilter.parse(self.given), Paging.parse(self.given)
        page = posts.list_posts(asked, paging.cursor, paging.limit, self.caller, content=bool(paging.include))
        links = paging.links(page, self.origin + request.path, asked.spelt())
        results = [post_json(post, self.origin) for post in page.items]
        return self.answer({**links, "results": results}, freshness.for_posts(asked))


class OnePost(View):
    @operation("getPost", "Get a post, with its content", {200: serializers.Post})
    def get(self, request: Request, id: int) -> Response:
        post = get_object_or_404(posts.visible(self.caller, content=True), pk=id)
        return self.answer(post_json(post, self.origin), Lifetime.BRIEFLY)


class PostsFeed(View):
    @operation("getFeed", "List posts as Atom, RSS or JSON Feed", FEED, [FORM, *openapi.POST_FILTER, *openapi.PAGING])
    def get(self, request: Request, form: str) -> HttpResponse:
        asked = PostFilter.parse(self.given)
        return freshness.kept(_feed(self, asked, asked.spelt(), form), freshness.for_posts(asked))


class ListFeed(View):
    @operation("getListFeed", "A saved list as a feed", FEED, [FORM, *openapi.PAGING])
    def get(self, request: Request, key: str, form: str) -> HttpResponse:
        if not (saved := lists.with_feed(key)):
            raise Http404
        self.caller = saved.reader
        return _feed(self, PostFilter.parse(saved.filter), {}, form)


def _feed(view: View, asked: PostFilter, in_links: dict[str, str], form: str) -> HttpResponse:
    paging, address = Paging.parse(view.given), view.origin + view.request.path
    page = posts.list_posts(asked, paging.cursor, paging.limit, view.caller, content=True)
    channel = syndication.Channel.of(
        asked, view.origin, address, in_links, paging.links(page, address, in_links)["next"]
    )
    return HttpResponse(syndication.write(form, channel, page.items), f"{syndication.TYPES[form]}; charset=utf-8")
