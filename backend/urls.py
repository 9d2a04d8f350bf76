from django.urls import include, path, re_path

from aggregator import admin
from api import metrics, problems, views
from api.graphql.view import graphql
from api.ping import ping

urlpatterns = [
    path("api/v1/", include("api.rest.urls")),
    path("graphql/", graphql, name="graphql"),
    path("go/<int:pk>/", views.go),
    re_path(
        r"^thumbnails/(?P<kind>post|blog)/(?P<pk>[0-9]{1,18})/(?P<key>[0-9a-f]+)-(?P<size>[a-z]+)\.webp$",
        views.thumbnail,
    ),
    path("websub/<slug:key>/", views.websub),
    re_path(r"^ping/?$", ping),
    path("healthz", views.healthz),
    path("metrics", metrics.metrics),
    path("admin/", admin.site.urls),
    path("", views.index),
]

handler400 = problems.bad_request
handler404 = problems.not_found
handler500 = problems.server_error
