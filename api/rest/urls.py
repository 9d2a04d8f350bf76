from django.http import HttpResponse
from django.urls import path, re_path
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerView
from rest_framework.permissions import AllowAny
from rest_framework.request import Request

from aggregator.models import Pick
from api.policies import Lifetime
from api.rest import blogs, discovery, lists, members, posts, readers, stats, sync
from api.rest.base import View, operation
from api.rest.openapi import openapi_json


@extend_schema(exclude=True)
class Schema(View):
    permission_classes = [AllowAny]

    @operation("getSchema", "This API in OpenAPI's terms", {}, lifetime=Lifetime.LONG)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(openapi_json(), "application/json")


FORM = r"\.(?P<form>atom|rss|json)$"

urlpatterns = [
    path("posts/", posts.Posts.as_view(), name="posts"),
    path("posts/<int:id>/", posts.OnePost.as_view()),
    path("posts/<int:id>/related/", discovery.Related.as_view()),
    path("posts/<int:id>/mentions/", discovery.Mentions.as_view()),
    path("posts/random/", discovery.Random.as_view()),
    path("stories/", discovery.Stories.as_view()),
    re_path(f"^posts{FORM}", posts.PostsFeed.as_view()),
    path("blogs/", blogs.Blogs.as_view()),
    path("blogs.opml", blogs.BlogsOpml.as_view()),
    path("blogs/<int:id>/", blogs.OneBlog.as_view()),
    path("blogs/<int:id>/refresh/", blogs.Refresh.as_view()),
    path("blogs/<int:id>/polls/", blogs.Polls.as_view()),
    path("submissions/", blogs.Submissions.as_view()),
    path("submissions/<slug:key>/", blogs.OneSubmission.as_view()),
    path("categories/", stats.Categories.as_view(), name="categories"),
    path("languages/", stats.Languages.as_view(), name="languages"),
    path("tags/", stats.Tags.as_view()),
    path("archive/", stats.Archive.as_view()),
    path("groups/", stats.Groups.as_view()),
    path("stats/", stats.Totals.as_view(), name="stats"),
    path("stats/timeseries/", stats.Timeseries.as_view()),
    path("stats/topics/", stats.Topics.as_view(), name="topics"),
    path("changes/", sync.Changes.as_view()),
    path("changes/stream/", sync.Stream.as_view()),
    path("snapshot/", sync.Snapshot.as_view()),
    path("webhooks/", sync.Webhooks.as_view()),
    path("webhooks/<int:id>/", sync.OneWebhook.as_view()),
    path("readers/", readers.Readers.as_view()),
    path("me/", readers.Me.as_view()),
    path("me/read/", readers.Read.as_view()),
    path("me/unread/", readers.Unread.as_view()),
    *(each for kind in Pick.Kind for each in readers.pick_paths(kind)),
    path("me/devices/", readers.Devices.as_view()),
    path("me/blogs/", members.OwnBlogs.as_view()),
    path("me/blogs/<int:id>/", members.OneOwnBlog.as_view()),
    path("me/blogs/<int:id>/posts/", members.OwnPosts.as_view()),
    path("lists/", lists.Lists.as_view()),
    path("lists/<int:id>/", lists.OneList.as_view()),
    re_path(f"^lists/(?P<key>[-_a-zA-Z0-9]+){FORM}", posts.ListFeed.as_view()),
    path("schema/", Schema.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerView.as_view(url_name="schema"), name="docs"),
]
