"""Sends one request, and works out how long to wait after a failure."""

import json
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from blogwire_client.errors import BlogwireError, Expired, Refused, Stale, Unavailable

MAX_BACKOFF_SECONDS = 60


@contextmanager
def send(method: str, url: str, headers: Mapping[str, str], body: object, timeout: float) -> Iterator[HTTPResponse]:
    """Yields the open response. A failure while the caller reads its body raises `Unavailable` too."""
    request = Request(url, method=method)
    if body is not None:
        request.data = json.dumps(body).encode()
        request.add_header("Content-Type", "application/json")
    for name, value in headers.items():
        request.add_unredirected_header(name, value)  # a redirect must not carry the token to another host
    try:
        with urlopen(request, timeout=timeout) as response:
            if response.status == 202 and method == "GET":
                raise Unavailable(f"{url} is not ready yet", _retry_after(response.headers.get("Retry-After", "")))
            yield response
    except HTTPError as error:
        with error:
            raise _as_client_error(error) from None
    except (OSError, HTTPException) as error:
        raise Unavailable(f"{url}: {error}") from error


def pause(failures: int, error: Unavailable) -> float:
    """Returns the seconds to wait, which double with each failure.

    A random factor keeps the clients of one outage from all coming back at once.
    """
    backoff = min(2 ** (failures - 1), MAX_BACKOFF_SECONDS)
    return max(error.retry_after, backoff * random.uniform(0.5, 1))


def _as_client_error(error: HTTPError) -> BlogwireError:
    detail = f"{error.code} {error.reason}"
    parameter = None
    code = None
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError):  # a proxy's errors are not ours
        problem = json.load(error)
        detail = problem["detail"]
        parameter = problem.get("parameter")
        code = problem.get("code")
    if error.code in (408, 429) or error.code >= 500:
        return Unavailable(detail, _retry_after(error.headers.get("Retry-After", "")), code)
    refusal = {410: Expired, 412: Stale}.get(error.code, Refused)
    return refusal(error.code, detail, parameter, code)


def _retry_after(value: str) -> float:
    try:
        if value.isdecimal():
            return int(value)
        return parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
