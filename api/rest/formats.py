"""Reads and writes JSON, and turns DRF's errors into problem documents. The settings make these DRF's defaults."""

from typing import Any

import orjson
from django.http import Http404, HttpResponse
from rest_framework import exceptions, negotiation, parsers, renderers
from rest_framework.request import Request

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.queries.listings.public_fields import to_json
from api.problems import NOTHING_HERE, problem


class JsonRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else to_json(data)


class JsonParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise Invalid("body", f"this is not JSON: {error}", Code.INVALID_JSON) from None


class OneFormat(negotiation.DefaultContentNegotiation):
    """Chooses JSON whatever the Accept header says, so that a cached response suits every caller."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def handle_exception(error: Exception, context: Any) -> HttpResponse | None:
    """Returns a problem document for Http404 and for DRF's own errors, and None for any other, which DRF then raises.

    The domain's refusals thus reach `ProblemMiddleware`, as they do from any other view. A model's DoesNotExist is a
    500, unless the view has caught it with `not_found_if_gone`.
    """
    if isinstance(error, Http404):
        return problem(404, NOTHING_HERE)
    if not isinstance(error, exceptions.APIException):
        return None
    code = error.get_codes()  # DRF's own codes are plain strings, and the status then decides ours.
    response = problem(error.status_code, str(error.detail), code if isinstance(code, Code) else None)
    if scheme := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = scheme
    return response
