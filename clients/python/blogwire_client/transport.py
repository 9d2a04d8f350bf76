"""One request, and how long to wait before the next."""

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

LONGEST_BACKOFF = 60


@contextmanager
def send(method: str, url: str, headers: Mapping[str, str], body: object, timeout: float) -> Iterator[HTTPResponse]:
    """A failure while the caller reads the body is `Unavailable` too."""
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
            raise _explained(error) from None
    except (OSError, HTTPException) as error:
        raise Unavailable(f"{url}: {error}") from error


def pause(failures: int, error: Unavailable) -> float:
    """Doubles with each failure. Chance keeps the clients of one outage from all coming back at once."""
    return max(error.retry_after, min(2 ** (failures - 1), LONGEST_BACKOFF) * random.uniform(0.5, 1))


def _explained(error: HTTPError) -> BlogwireError:
    detail, parameter = f"{error.code} {error.reason}", None
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError):  # a proxy's errors are not ours
        problem = json.load(error)
        detail, parameter = problem["detail"], problem.get("parameter")
    if error.code in (408, 429) or error.code >= 500:
        return Unavailable(detail, _retry_after(error.headers.get("Retry-After", "")))
    return {410: Expired, 412: Stale}.get(error.code, Refused)(error.code, detail, parameter)


def _retry_after(value: str) -> float:
    try:
        return int(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
