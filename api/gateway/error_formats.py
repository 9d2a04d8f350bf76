"""Rewrites a problem document for a caller who expects errors in another form, such as a person in a browser."""

import orjson
from django.template.loader import render_to_string

from aggregator.queries.listings.public_fields import Json
from api.gateway.messages import GatewayRequest, GatewayResponse, without_headers
from api.media_types import HeaderReader
from api.policies import ProblemWriter


def problem_as_page(problem: Json, header: HeaderReader) -> tuple[str, bytes]:
    return "text/html; charset=utf-8", render_to_string("admin/blogwire/problem.html", problem).encode()


def problem_as_text(problem: Json, header: HeaderReader) -> tuple[str, bytes]:
    return "text/plain; charset=utf-8", problem["detail"].encode()


def rewritten(response: GatewayResponse, request: GatewayRequest, write: ProblemWriter) -> GatewayResponse:
    """Returns a problem document in the writer's form, and any other response unchanged."""
    if (b"content-type", b"application/problem+json") not in response.headers:
        return response
    media_type, body = write(orjson.loads(response.body), lambda name: request.header(name.encode()))
    headers = without_headers(response.headers, b"content-type", b"content-length")
    headers.append((b"content-type", media_type.encode()))
    return GatewayResponse(response.status, headers, body)
