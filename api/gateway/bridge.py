"""Handing a request to Django, and taking its response."""

from functools import cache
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.http.request import split_domain_port, validate_host

from api.gateway.messages import Request, Response
from api.limits import CLIENT_KEY

IN_MEMORY = 200_000


def render(request: Request) -> Response:
    """On one of the pools' threads."""
    rendered = _handler()(_environ(request), lambda *start: None)  # type: ignore[arg-type]
    response = Response.of(rendered)
    if isinstance(rendered, FileResponse) and rendered.file_to_stream:
        response.file = rendered.file_to_stream
        request_finished.send(sender=WSGIHandler)  # closing the response would close its file too
    else:
        try:
            _take_stream(rendered, response)
        finally:
            rendered.close()
    if not response.stream:
        vars(rendered).clear()  # it refers to itself, so its body would wait for the cycle collector
    return response


def _take_stream(rendered: HttpResponseBase, response: Response) -> None:
    """An asynchronous one is left to the event loop. Any other may need this thread's connection, so it runs now."""
    if not isinstance(rendered, StreamingHttpResponse):
        return
    if rendered.is_async:
        response.stream = rendered.streaming_content  # type: ignore[assignment]
        return
    response.file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  It is closed once it is sent.
    for chunk in rendered:
        response.file.write(chunk)
    response.file.seek(0)


def _environ(request: Request) -> dict[str, Any]:
    headers = {
        # A name with an underscore could pass for the one with a hyphen, which a proxy would have vetted.
        f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}": value.decode("latin-1")
        for name, value in request.headers.items()
        if b"_" not in name
    }
    return {
        **headers,
        "REQUEST_METHOD": request.method,
        "PATH_INFO": request.path.encode().decode("latin-1"),
        "QUERY_STRING": request.query,
        "CONTENT_TYPE": request.header(b"content-type"),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_HOST": _trusted_host(request.host),
        "REMOTE_ADDR": request.client,
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "wsgi.url_scheme": request.scheme,
        "wsgi.input": BytesIO(request.body),
        CLIENT_KEY: request.client_key,
    }


def _trusted_host(host: str) -> str:
    """Load balancers and monitors call by an IP address or a container's name, which Django would refuse.

    Such a request is taken as one for the public host, so the name that it gave cannot get into a link or a redirect.
    """
    domain, _ = split_domain_port(host)
    if settings.PUBLIC_URL and not validate_host(domain, settings.ALLOWED_HOSTS):
        return urlsplit(settings.PUBLIC_URL).netloc
    return host


@cache
def _handler() -> WSGIHandler:
    return WSGIHandler()
