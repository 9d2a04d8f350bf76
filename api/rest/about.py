"""Serves what describes the site and its API: the index, the About page, the OpenAPI schema and the explorer."""

import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.queries.about import About, AboutQuery, about_page
from aggregator.queries.listings.public_fields import to_json
from api import landing_pages, media_types
from api.policies import Lifetime
from api.rest.base import View, operation
from api.rest.deriving import serializer_for
from api.rest.examples import with_examples
from api.rest.openapi import openapi_json


@extend_schema(tags=["about"])
class IndexView(View):
    permission_classes = [AllowAny]

    @operation("getSite", "The site's name and addresses", {200: serializer_for(landing_pages.Site)})
    def get(self, request: Request) -> HttpResponse:
        if media_types.accepts_a_page(media_types.header_reader(request)):
            return landing_pages.index_page(self.origin)
        return Response(landing_pages.Site.at(self.origin))


class AboutView(View):
    permission_classes = [AllowAny]

    @operation("getAbout", "The About page", {200: serializer_for(About)}, query=AboutQuery, lifetime=Lifetime.BRIEFLY)
    def get(self, request: Request, query: AboutQuery) -> Response:
        return Response(about_page(query.language) or About())


@extend_schema(exclude=True)
class SchemaView(View):
    permission_classes = [AllowAny]

    @operation("getSchema", "This API in OpenAPI's terms", {}, lifetime=Lifetime.LONG)
    def get(self, request: Request) -> HttpResponse:
        schema = with_examples(orjson.loads(openapi_json()))
        return HttpResponse(to_json(schema), "application/json")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return landing_pages.rest_explorer()
