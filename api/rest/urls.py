from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularSwaggerView

from api.freshness import Lifetime, kept
from api.rest import blogs, posts, readers, stats, sync


@cache
def openapi_json() -> bytes:
    schema: Any = SchemaGenerator().get_schema(public=True)
    return OpenApiJsonRenderer().render(schema, renderer_context={"indent": 1}) + b"\n"


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return kept(HttpResponse(openapi_json(), "application/json"), Lifetime.LONG)


FORM = r"\.(?P<form>atom|rss|json)$"

urlpatterns = [
    path("posts/", posts.Posts.as_view(), name="posts"),
    path("posts/<int:id>/", posts.OnePost.as_view()),
    re_path(f"^posts{FORM}", posts.PostsFeed.as_view()),
    path("blogs/", blogs.Blogs.as_view()),
    path("blogs/<int:id>/", blogs.OneBlog.as_view()),
    path("blogs/<int:id>/refresh/", blogs.Refresh.as_view()),
    path("blogs/<int:id>/polls/", blogs.Polls.as_view()),
    path("submissions/", blogs.Submissions.as_view()),
    path("submissions/<slug:key>/", blogs.OneSubmission.as_view()),
    path("categories/", stats.Categories.as_view()),
    path("languages/", stats.Languages.as_view()),
    path("groups/", stats.Groups.as_view()),
    path("stats/", stats.Totals.as_view()),
    path("stats/timeseries/", stats.Timeseries.as_view()),
    path("stats/topics/", stats.Topics.as_view()),
    path("changes/", sync.Changes.as_view()),
    path("changes/stream/", sync.Stream.as_view()),
    path("snapshot/", sync.Snapshot.as_view()),
    path("webhooks/", sync.Webhooks.as_view()),
    path("webhooks/<int:id>/", sync.OneWebhook.as_view()),
    path("readers/", readers.Readers.as_view()),
    path("me/", readers.Me.as_view()),
    path("me/read/", readers.Read.as_view()),
    path("me/unread/", readers.Unread.as_view()),
    path("lists/", readers.Lists.as_view()),
    path("lists/<int:id>/", readers.OneList.as_view()),
    re_path(f"^lists/(?P<key>[-_a-zA-Z0-9]+){FORM}", posts.ListFeed.as_view()),
    path("schema/", schema, name="schema"),
    path("docs/", SpectacularSwaggerView.as_view(url_name="schema"), name="docs"),
]
