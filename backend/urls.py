from django.conf import settings
from django.urls import include, path, re_path

from api import metrics, problems, views
from api.admin import admin_urls
from api.email_page import email_page
from api.graphql.view import graphql
from api.ping import ping

urlpatterns = [
    path("api/v1/", include("api.rest.urls")),
    path("graphql/", graphql, name="graphql"),
    path("graphql", graphql),  # Most GraphQL tools leave out the slash, and a POST cannot be redirected.
    path("", include("api.greader.urls")),
    path("", include("api.site.urls")),
    path("go/<int:pk>/", views.go),
    re_path(
        r"^thumbnails/(?P<kind>post|blog)/(?P<pk>[0-9]{1,18})/(?P<key>[0-9a-f]+)-(?P<size>[a-z]+)\.webp$",
        views.thumbnail,
    ),
    path("websub/<slug:key>/", views.websub),
    re_path(r"^ping/?$", ping),
    path("email/<slug:key>/", email_page),
    path("healthz", views.healthz),
    path("metrics", metrics.metrics),
    path("admin/", admin_urls()),
    path(f"{settings.STATIC_URL.lstrip('/')}<path:name>", views.static_file),
    path("", views.index),
]
handler400 = problems.bad_request
handler404 = problems.not_found
handler500 = problems.server_error
