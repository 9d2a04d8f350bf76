"""Serves the sitemap and robots.txt."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from aggregator.outputs.publishing import sitemaps
from aggregator.outputs.site.locations import site_locations
from aggregator.store.origin import serves_site, site_address
from api.origin import origin_of
from api.policies import Lifetime, Policy, served_with, with_lifetime
from api.site.pages import origin_of_the_site

# The rest of the API stays open, since a search engine that runs the site's scripts needs it.
CLOSED_PATHS = ("/admin/", "/email/", "/go/", "/graphql", "/api/v1/changes/", "/api/v1/snapshot")
CACHED_WHATEVER_THE_QUERY = Policy(canonicalise=lambda query, body: ("", b""))


@served_with(CACHED_WHATEVER_THE_QUERY)
@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    origin = origin_of(request)
    content = sitemaps.write_robots(f"{origin}/sitemap.xml" if serves_site(origin) else "", CLOSED_PATHS)
    return with_lifetime(HttpResponse(content, "text/plain; charset=utf-8"), Lifetime.LONG)


@served_with(CACHED_WHATEVER_THE_QUERY)
@require_safe
def sitemap(request: HttpRequest, part: int | None = None) -> HttpResponse:
    origin = origin_of_the_site(request)
    locations = site_locations(site_address(origin))
    if part is None:
        content = sitemaps.write_sitemap(locations, origin + "/")
    elif part in sitemaps.part_numbers(locations):
        content = sitemaps.write_part(locations, part)
    else:
        raise Http404
    return with_lifetime(HttpResponse(content, "application/xml; charset=utf-8"), Lifetime.LONG)
