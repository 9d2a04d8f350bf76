"""A refusal as a page, for a person who is not using an API."""

import orjson
from django.template.loader import render_to_string

from api.gateway.messages import Response


def as_page(response: Response) -> Response:
    if (b"content-type", b"application/problem+json") not in response.headers:
        return response
    problem = orjson.loads(response.body)
    kept = [(name, value) for name, value in response.headers if name not in (b"content-type", b"content-length")]
    body = render_to_string("admin/blogwire/problem.html", problem).encode()
    return Response(response.status, [*kept, (b"content-type", b"text/html; charset=utf-8")], body)
