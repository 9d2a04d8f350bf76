"""Handing a request to Django."""

from functools import cache
from io import BytesIO

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest

from api.front.messages import Request, Response


def render(ask: Request) -> Response:
    environ = {
        # A name with an underscore could pass for the one with a hyphen, which a proxy would have vetted.
        f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}": value.decode("latin-1")
        for name, value in ask.headers.items()
        if b"_" not in name
    }
    request = WSGIRequest(
        {
            **environ,
            "REQUEST_METHOD": ask.method,
            "PATH_INFO": ask.path.encode().decode("latin-1"),
            "QUERY_STRING": ask.query,
            "CONTENT_TYPE": ask.header(b"content-type"),
            "CONTENT_LENGTH": str(len(ask.body)),
            "HTTP_HOST": ask.host,
            "REMOTE_ADDR": ask.client,
            "SERVER_NAME": "localhost",
            "SERVER_PORT": "80",
            "wsgi.url_scheme": ask.scheme,
            "wsgi.input": BytesIO(ask.body),
            "blogwire.client_key": ask.client_key,
            "blogwire.may_fetch": False,
        }
    )
    try:
        response = _handler().get_response(request)
    finally:
        request.close()
    answer = Response.of(response)
    vars(response).clear()  # it refers to itself, so its body would wait for the cycle collector
    return answer


@cache
def _handler() -> WSGIHandler:
    return WSGIHandler()
