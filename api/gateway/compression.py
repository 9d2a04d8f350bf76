"""gzip, for the clients that take it."""

import re
from functools import lru_cache

from zlib_ng import gzip_ng

from api.gateway.bridge import render
from api.gateway.messages import Request, Response
from api.media_types import GRAPHQL_RESPONSE

GZIP = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
JSON = [(b"content-type", name.encode()) for name in ("application/json", GRAPHQL_RESPONSE)]
GZIPPED = (b"content-encoding", b"gzip")


def takes_gzip(request: Request) -> bool:
    return _names_gzip(request.headers.get(b"accept-encoding", b"")[:200])


def render_compressed(request: Request) -> Response:
    """For what is never cached. Only JSON is compressed: admin's pages hold secrets that their size could betray."""
    response = render(request)
    is_json = any(line in response.headers for line in JSON)
    if is_json and len(response.body) > 1000 and takes_gzip(request):
        response.headers = [*(line for line in response.headers if line[0] != b"content-length"), GZIPPED]
        response.body = gzip_ng.compress(response.body, 2)
    return response


@lru_cache(maxsize=100)
def _names_gzip(accept_encoding: bytes) -> bool:
    return bool(GZIP.search(accept_encoding))
