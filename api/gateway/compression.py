"""Compresses responses for the clients that accept gzip."""

import re

from isal import igzip

from api.gateway.bridge import render
from api.gateway.messages import GatewayRequest, GatewayResponse, without_headers
from api.media_types import GRAPHQL_RESPONSE

ACCEPTS_GZIP = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
MAX_ACCEPT_ENCODING_BYTES = 200
JSON_HEADERS = [(b"content-type", b"application/json"), (b"content-type", GRAPHQL_RESPONSE.encode())]
GZIP_HEADER = (b"content-encoding", b"gzip")
# The result is sent only once, so speed matters more than size. ISA-L takes about half the time of zlib-ng, which
# compresses what is cached, and its result is 4% larger.
GZIP_LEVEL = 2
COMPRESS_ABOVE_BYTES = 1000


def accepts_gzip(request: GatewayRequest) -> bool:
    return allows_gzip(request.headers.get(b"accept-encoding", b""))


def allows_gzip(accept_encoding: bytes) -> bool:
    return bool(ACCEPTS_GZIP.search(accept_encoding[:MAX_ACCEPT_ENCODING_BYTES]))


def render_compressed(request: GatewayRequest) -> GatewayResponse:
    """Renders a response that will not be cached.

    Only JSON is compressed, because the admin's pages hold secrets that their compressed size could betray.
    """
    response = render(request)
    is_json = any(header in response.headers for header in JSON_HEADERS)
    if is_json and len(response.body) > COMPRESS_ABOVE_BYTES and accepts_gzip(request):
        response.headers = [*without_headers(response.headers, b"content-length"), GZIP_HEADER]
        response.body = igzip.compress(response.body, GZIP_LEVEL)
    return response
