"""Defines `@endpoint`, which gives a handler the signed-in reader and the request's parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from aggregator.core.errors import Unidentified
from aggregator.models import Reader
from aggregator.people.readers import app_passwords
from aggregator.queries.listings.public_fields import to_json
from api.gateway.error_formats import problem_as_text
from api.greader.parameters import read_parameters
from api.origin import origin_of
from api.policies import Policy, Rate, ViewFunction, Work, served_with

# Apps take a refused request for an empty answer, and some ask about each of a thousand feeds. So there is no limit on
# their number. The fair queue still slows a client that takes more than its share.
POLICY = Policy(
    cors=True,
    work=lambda method, body: Work.SYNC,
    rate=Rate.UNLIMITED,
    max_body_bytes=2 * 1024 * 1024,  # This holds 30,000 ids in their longest form.
    write_problem=problem_as_text,  # Fluent Reader would read an error in JSON as an empty list, and drop its stars.
)
READS = ("GET", "HEAD", "POST")
WRITES = ("POST",)


@dataclass(frozen=True)
class Call:
    request: HttpRequest
    reader: Reader
    parameters: MultiValueDict[str, str]

    @property
    def origin(self) -> str:
        return origin_of(self.request)


def endpoint(*methods: str) -> Callable[[Callable[..., HttpResponse]], ViewFunction]:
    """Returns a decorator that makes a view of a handler, which takes a `Call`.

    The header alone says who is calling. The form's token `T` guarded against forged requests when Google Reader took
    cookies, which this API does not.
    """

    def decorate(handler: Callable[..., HttpResponse]) -> ViewFunction:
        def view(request: HttpRequest, **path_parts: str) -> HttpResponse:
            token = request.headers.get("Authorization", "").partition("auth=")[2]
            try:
                reader = app_passwords.reader_with(token)
            except Unidentified:
                return sign_in_refused("Unauthorized")
            return handler(Call(request, reader, read_parameters(request)), **path_parts)

        return open_view(view, *methods)

    return decorate


def open_view(view: ViewFunction, *methods: str) -> ViewFunction:
    return served_with(POLICY)(csrf_exempt(require_http_methods(list(methods))(view)))


def sign_in_refused(text: str) -> HttpResponse:
    """Returns the one answer that makes an app ask for the password again."""
    headers = {"X-Reader-Google-Bad-Token": "true", "Google-Bad-Token": "true"}
    return HttpResponse(text, "text/plain; charset=utf-8", 401, headers=headers)


def text_response(text: str = "OK") -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8")


def json_response(value: Any) -> HttpResponse:
    return HttpResponse(to_json(value), "application/json")
