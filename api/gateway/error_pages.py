"""Rewrites a problem document for those who cannot use JSON: a person in a browser, or a feed reader app."""

from collections.abc import Callable
from typing import Any

import orjson
from django.template.loader import render_to_string

from api.gateway.messages import GatewayResponse, without_headers


def as_error_page(response: GatewayResponse) -> GatewayResponse:
    return _rewritten(response, b"text/html", lambda problem: render_to_string("admin/blogwire/problem.html", problem))


def as_plain_error(response: GatewayResponse) -> GatewayResponse:
    return _rewritten(response, b"text/plain", lambda problem: problem["detail"])


def _rewritten(response: GatewayResponse, media_type: bytes, write: Callable[[dict[str, Any]], str]) -> GatewayResponse:
    """Returns a problem document as `write` puts it, and any other response unchanged."""
    if (b"content-type", b"application/problem+json") not in response.headers:
        return response
    body = write(orjson.loads(response.body)).encode()
    headers = without_headers(response.headers, b"content-type", b"content-length")
    headers.append((b"content-type", media_type + b"; charset=utf-8"))
    return GatewayResponse(response.status, headers, body)
