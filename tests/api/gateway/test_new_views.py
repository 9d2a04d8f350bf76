"""A view that the gateway has never heard of works in public as its author would expect. This module is a URL root."""

from dataclasses import dataclass

import pytest
from django.core.signals import request_finished, request_started
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path
from rest_framework.permissions import AllowAny
from rest_framework.response import Response
from rest_framework.views import APIView

from aggregator.core.parameters import Parameters, parameter, text
from aggregator.models import Category
from api.policies import Lifetime
from api.rest.base import View, operation

pytestmark = pytest.mark.urls(__name__)


@dataclass(frozen=True)
class Colour(Parameters):
    colour: str = parameter(text(str.lower), "Any", default="")


class Cached(View):
    permission_classes = [AllowAny]

    @operation("cached", "", {}, query=Colour, lifetime=Lifetime.LONG)
    def get(self, request, query):
        return Response({"colour": query.colour, "asked": request.META["QUERY_STRING"]})


class Forgetful(APIView):
    def get(self, request):
        return Response("secret")


def slugs(request):
    return StreamingHttpResponse(f"{category.slug}\n" for category in Category.objects.iterator())


def counting(request):
    async def numbers():
        for number in range(3):
            yield str(number)

    return StreamingHttpResponse(numbers())


urlpatterns = [
    path("api/v1/cached/", Cached.as_view()),
    path("api/v1/forgetful/", Forgetful.as_view()),
    path("api/v1/plain/", lambda request: JsonResponse(request.GET.dict())),
    path("slugs", slugs),
    path("counting", counting),
]


def test_a_view_that_says_nothing_gets_its_query_and_is_not_cached(api):
    response = api.call("GET", "plain/?any=Thing")
    assert response.json() == {"any": "Thing"}
    assert "X-Cache" not in response


def test_a_view_that_declares_a_lifetime_is_cached_under_its_parameters_one_spelling(api, reader):
    response = api.call("GET", "cached/?utm_source=a&colour=RED")
    assert response.json() == {"colour": "red", "asked": "colour=red"}
    assert response["X-Cache"] == "miss"
    assert "X-Cache" not in reader.call("GET", "cached/?colour=red")


def test_a_view_that_names_no_permission_is_for_staff_alone(api, reader, staff):
    assert [caller.call("GET", "forgetful/").status_code for caller in (api, reader, staff)] == [401, 403, 200]
    assert api.call("GET", "forgetful/")["WWW-Authenticate"] == "Bearer"


def test_streaming_responses_arrive_whole(api):
    Category.objects.get_or_create(slug="tea")
    assert api.call("GET", "/slugs").text.split() == list(Category.objects.values_list("slug", flat=True))
    assert api.call("GET", "/counting").text == "012"
    assert api.call("HEAD", "/counting").text == ""


@pytest.mark.parametrize("address", ["plain/", "/slugs", "/counting", "/static/admin/css/base.css", "/nothing"])
def test_djangos_request_signals_are_sent(api, cleanup, address):
    heard = []

    def listen(signal, **sent):
        heard.append(signal)

    for signal in (request_started, request_finished):
        signal.connect(listen)
        cleanup.callback(signal.disconnect, listen)
    api.call("GET", address)
    assert heard == [request_started, request_finished]
