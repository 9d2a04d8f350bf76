"""Serves the ways of finding posts other than by a filter: suggestions, related posts, mentions, stories and chance."""

from dataclasses import replace

from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Invalid
from aggregator.models import Post
from aggregator.queries import related, stories, suggestions
from aggregator.queries.listings.at_random import random_id
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.public_fields import Json, blog_json, post_json
from api.policies import Lifetime
from api.rest import serializers
from api.rest.base import View, operation
from api.rest.deriving import page_of
from api.rest.paging import only_page
from api.rest.posts import PostQuery, page_of_posts, whole_post


class SuggestionsView(View):
    permission_classes = [AllowAny]

    @operation(
        "getSuggestions",
        "Words, tags and blogs for a search box as it is typed in",
        {200: serializers.Suggestions},
        query=suggestions.SuggestionFilter,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, query: suggestions.SuggestionFilter) -> Response:
        found = suggestions.suggestions(query, self.caller)
        blogs = [blog_json(blog, self.origin, self.caller) for blog in found.blogs]
        return Response({**vars(found), "blogs": blogs})


class RelatedPostsView(View):
    permission_classes = [AllowAny]

    @operation(
        "listRelatedPosts",
        "Posts of other blogs that are like this one",
        {200: serializers.PostListing},
        query=related.RelatedFilter,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, id: int, query: related.RelatedFilter) -> Response:
        found = related.related_posts(id, query, self.caller)
        if found is None:
            raise Http404
        return Response(only_page([post_json(post, self.origin) for post in found]))


class MentionsView(View):
    permission_classes = [AllowAny]

    @operation(
        "listMentions",
        "Posts of other blogs that link to this one",
        {200: serializers.PostListing},
        query=PostQuery,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, id: int, query: PostQuery) -> Response:
        if query.mentioning is not None:
            raise Invalid("mentioning", "the path already names the post")
        get_object_or_404(Post.objects.public().only("pk"), pk=id)
        return page_of_posts(self, replace(query, mentioning=id), query)


class RandomPostView(View):
    permission_classes = [AllowAny]

    @operation("getRandomPost", "Get a post at random, within any filter", {200: serializers.Post}, query=PostFilter)
    def get(self, request: Request, query: PostFilter) -> Response:
        return whole_post(self, random_id(query, self.caller))


class StoryListView(View):
    permission_classes = [AllowAny]

    @operation(
        "listStories",
        "What several blogs are talking about",
        {200: page_of(serializers.Story)},
        query=stories.StoryFilter,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, query: stories.StoryFilter) -> Response:
        results = [_story_json(story, self.origin) for story in stories.stories(query, self.caller)]
        return Response(only_page(results))


class StoryView(View):
    permission_classes = [AllowAny]

    @operation("getStory", "Get a story with all its posts", {200: serializers.Story}, lifetime=Lifetime.BRIEFLY)
    def get(self, request: Request, id: int) -> Response:
        found = stories.story(id, self.caller)
        if found is None:
            raise Http404
        return Response(_story_json(found, self.origin))


def _story_json(story: stories.Story, origin: str) -> Json:
    return {**vars(story), "posts": [post_json(post, origin) for post in story.posts]}
