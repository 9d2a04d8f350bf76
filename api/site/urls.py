"""Maps the site's paths to their views."""

from django.urls import path

from api.site import assets, crawlers, pages

urlpatterns = [
    path("site/", pages.page),
    path("site/index.html", pages.page),
    path("site/<path:name>", assets.asset),
    path("robots.txt", crawlers.robots),
    path("sitemap.xml", crawlers.sitemap),
    path("sitemap-part-<int:part>.xml", crawlers.sitemap),
]
