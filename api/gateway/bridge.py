"""Hands a request to Django's WSGI handler, and converts the response for the gateway."""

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

from api.gateway.messages import GatewayRequest, GatewayResponse
from api.limits import CLIENT_KEY

MAX_SPOOLED_IN_MEMORY_BYTES = 200_000


def render(request: GatewayRequest) -> GatewayResponse:
    """Returns Django's response to the request. It blocks, so it must not be called on the event loop."""
    rendered = _handler()(_environ(request), lambda *start: None)  # type: ignore[arg-type]
    response = GatewayResponse.from_django(rendered)
    if isinstance(rendered, FileResponse) and rendered.file_to_stream:
        response.file = rendered.file_to_stream
        request_finished.send(sender=WSGIHandler)  # Closing the response would close its file too.
    else:
        try:
            _take_stream(rendered, response)
        finally:
            rendered.close()
    if not response.stream:
        vars(rendered).clear()  # The response refers to itself, so its body would wait for the cycle collector.
    return response


def _take_stream(rendered: HttpResponseBase, response: GatewayResponse) -> None:
    """Moves the content of a streaming response into `response`.

    An asynchronous stream is left to the event loop. Any other may need this thread's database connection, so it is
    read to its end here.
    """
    if not isinstance(rendered, StreamingHttpResponse):
        return
    if rendered.is_async:
        response.stream = rendered.streaming_content  # type: ignore[assignment]
        return
    response.file = SpooledTemporaryFile(MAX_SPOOLED_IN_MEMORY_BYTES)  # noqa: SIM115  It is closed once it is sent.
    for chunk in rendered:
        response.file.write(chunk)
    response.file.seek(0)


def _environ(request: GatewayRequest) -> dict[str, Any]:
    headers = {}
    for name, value in request.headers.items():
        # A name with an underscore could pass for the one with a hyphen, which a proxy would have vetted.
        if b"_" not in name:
            wsgi_name = "HTTP_" + name.decode("latin-1").upper().replace("-", "_")
            headers[wsgi_name] = value.decode("latin-1")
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
    """Returns the public host in place of a host that Django would refuse.

    Load balancers and monitors call by an IP address or a container's name. Their requests are answered, but the name
    that they gave cannot get into a link or a redirect.
    """
    domain, _ = split_domain_port(host)
    if settings.PUBLIC_URL and not validate_host(domain, settings.ALLOWED_HOSTS):
        return urlsplit(settings.PUBLIC_URL).netloc
    return host


@cache
def _handler() -> WSGIHandler:
    return WSGIHandler()
