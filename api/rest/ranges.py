"""Sending part of a file, so that a download can be resumed (RFC 9110)."""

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
    response: HttpResponseBase | None = get_conditional_response(request, etag)
    wanted = _range(request, etag, size)
    if not response and wanted is not None and not wanted:
        response = problem(416, f"The file has {size} bytes.")
        response["Content-Range"] = f"bytes */{size}"
    elif not response:
        sent = wanted or range(size)
        response = FileResponse(open_range(sent.start, sent.stop), as_attachment=True, filename=name)
        response["Content-Length"] = len(sent)
        if wanted:
            response.status_code, response["Content-Range"] = 206, f"bytes {sent.start}-{sent.stop - 1}/{size}"
    response["ETag"], response["Accept-Ranges"] = etag, "bytes"
    return response


def _range(request: HttpRequest, etag: str, size: int) -> range | None:
    """None where the whole file is to be sent, as it is for several ranges or a malformed one."""
    found = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not found or found[0][6:] == "-" or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)
