"""Sends part of a file, so that a download can be resumed (RFC 9110)."""

import re
from collections.abc import Callable
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.utils.cache import get_conditional_response

from api.problems import problem

ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})", re.IGNORECASE)


def download(
    request: HttpRequest, name: str, etag: str, size: int, open_range: Callable[[int, int], IO[bytes]]
) -> HttpResponseBase:
    """Returns the file, or the part of it that the request asks for. `open_range` takes a start and an end."""
    response: HttpResponseBase | None = get_conditional_response(request, etag)
    if response is None:
        response = _file_response(_requested_range(request, etag, size), name, size, open_range)
    response["ETag"] = etag
    response["Accept-Ranges"] = "bytes"
    return response


def _file_response(
    requested: range | None, name: str, size: int, open_range: Callable[[int, int], IO[bytes]]
) -> HttpResponseBase:
    if requested is not None and len(requested) == 0:
        refusal = problem(416, f"The file has {size} bytes.")
        refusal["Content-Range"] = f"bytes */{size}"
        return refusal
    sent = requested or range(size)
    response = FileResponse(open_range(sent.start, sent.stop), as_attachment=True, filename=name)
    response["Content-Length"] = len(sent)
    if requested:
        response.status_code = 206
        response["Content-Range"] = f"bytes {sent.start}-{sent.stop - 1}/{size}"
    return response


def _requested_range(request: HttpRequest, etag: str, size: int) -> range | None:
    """Returns None if the whole file is to be sent, as it is for several ranges or a malformed one."""
    match = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not match or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = match.groups()
    if not first and not last:
        return None
    if not first:  # The request is for so many bytes from the end.
        return range(max(size - int(last), 0), size)
    if not last:
        return range(int(first), size)
    if int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size))
