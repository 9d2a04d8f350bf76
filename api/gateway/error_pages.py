"""Shows an error as an HTML page, for a person who is not using an API."""

import orjson
from django.template.loader import render_to_string

from api.gateway.messages import GatewayResponse, without_headers


def as_error_page(response: GatewayResponse) -> GatewayResponse:
    """Returns a problem document as a page, and any other response unchanged."""
    if (b"content-type", b"application/problem+json") not in response.headers:
        return response
    problem = orjson.loads(response.body)
    body = render_to_string("admin/blogwire/problem.html", problem).encode()
    headers = without_headers(response.headers, b"content-type", b"content-length")
    headers.append((b"content-type", b"text/html; charset=utf-8"))
    return GatewayResponse(response.status, headers, body)
