"""What the API says of itself."""

import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.queries.listings.public_fields import to_json
from api import landing_pages, media_types
from api.policies import Lifetime
from api.rest.base import View, operation
from api.rest.deriving import of
from api.rest.examples import with_examples
from api.rest.openapi import openapi_json


@extend_schema(tags=["about"])
class Root(View):
    permission_classes = [AllowAny]

    @operation("getSite", "The site's name and addresses", {200: of(landing_pages.Site)})
    def get(self, request: Request) -> HttpResponse:
        if media_types.accepts_a_page(media_types.header_of(request)):
            return landing_pages.signpost(self.origin)
        return Response(landing_pages.Site.at(self.origin))


@extend_schema(exclude=True)
class Schema(View):
    permission_classes = [AllowAny]

    @operation("getSchema", "This API in OpenAPI's terms", {}, lifetime=Lifetime.LONG)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(to_json(with_examples(orjson.loads(openapi_json()))), "application/json")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return landing_pages.rest_explorer()
