"""Turns errors into RFC 9457 problem documents."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from aggregator.core import errors
from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.core.error_codes import Code
from aggregator.core.files import StorageFailed
from aggregator.queries.listings.public_fields import to_json
from api.deadlines import was_stopped

NOTHING_HERE = "There is nothing at this address."
RETRY_OUTAGE_SECONDS = 5
RETRY_TOO_SLOW_SECONDS = 10


class TooLarge(errors.Refusal):
    """The request's body is larger than its view allows."""

    code = Code.BODY_TOO_LARGE


class TooSlow(errors.Refusal):
    """The request was stopped at its deadline."""

    code = Code.TIMED_OUT


# Any other refusal is a 400.
STATUSES = {
    errors.Unidentified: 401,
    errors.Forbidden: 403,
    errors.Missing: 404,
    errors.Conflict: 409,
    errors.Expired: 410,
    errors.Stale: 412,
    TooLarge: 413,
    errors.TooSoon: 429,
    TooSlow: 503,
}
# Django and DRF raise errors that have only a status. Any other such error is a `bad_request`.
CODES_BY_STATUS = {
    401: Code.TOKEN_REQUIRED,
    403: Code.FORBIDDEN,
    404: Code.NOT_FOUND,
    405: Code.METHOD_NOT_ALLOWED,
    406: Code.NOT_ACCEPTABLE,
    408: Code.TIMED_OUT,
    410: Code.NOT_FOUND,
    412: Code.CHANGED_MEANWHILE,
    415: Code.UNSUPPORTED_MEDIA_TYPE,
    416: Code.RANGE_NOT_SATISFIABLE,
    500: Code.SERVER_ERROR,
    503: Code.UNAVAILABLE,
}


@contextmanager
def not_found_if_gone(named: QuerySet[Any]) -> Iterator[None]:
    """Turns a failed lookup inside the block into a 404, but only if the row that the request names does not exist.

    `named` selects that row. If the row is there, the lookup was of something else that should have been there too.
    That is a bug, so the error goes on to become a logged 500.
    """
    try:
        yield
    except ObjectDoesNotExist:
        if named.exists():
            raise
        raise errors.Missing(NOTHING_HERE) from None


def problem(status: int, detail: str, code: Code | None = None, parameter: str | None = None) -> HttpResponse:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code or CODES_BY_STATUS.get(status, Code.BAD_REQUEST),
        "detail": detail.encode(errors="replace").decode(),  # It may quote a lone surrogate that a client sent.
    }
    if parameter:
        body["parameter"] = parameter
    return HttpResponse(to_json(body), "application/problem+json", status)


def problem_for(error: BaseException) -> HttpResponse | None:
    """Returns the response to a refusal or to an outage. Returns None for any other error, which is a bug."""
    if isinstance(error, errors.Refusal):
        return refusal_problem(error)
    if isinstance(error, StorageFailed):
        return _outage_problem("storage of files")
    if isinstance(error, DATABASE_DOWN):
        return _outage_problem("database")
    return None


def _outage_problem(service: str) -> HttpResponse:
    response = problem(503, f"The {service} is not answering, or cannot be written to. Try again shortly.")
    response["Retry-After"] = RETRY_OUTAGE_SECONDS
    return response


def refusal_problem(error: errors.Refusal) -> HttpResponse:
    status = STATUSES.get(type(error), 400)
    response = problem(status, str(error), error.code, getattr(error, "parameter", None))
    if isinstance(error, errors.TooSoon):
        response["Retry-After"] = error.seconds
    if isinstance(error, TooSlow):
        response["Retry-After"] = RETRY_TOO_SLOW_SECONDS
    if isinstance(error, errors.Unidentified):
        response["WWW-Authenticate"] = "Bearer"
    return response


class ProblemMiddleware:
    """Answers with a problem document when any view raises a refusal, meets an outage or gives a bare error status."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code >= 400 and not response.streaming and not response.content:
            described = problem(response.status_code, f"{HTTPStatus(response.status_code).description}.")
            response.content = described.content
            response["Content-Type"] = described["Content-Type"]
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if was_stopped():  # Nobody is waiting for this response, and nothing has gone wrong.
            return problem(408, "The request was stopped.")
        if isinstance(error, DATABASE_DOWN):
            connection.close()
        return problem_for(error)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(400, "The request is malformed.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(404, NOTHING_HERE)


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(500, "Blogwire failed. The cause is in its log.")
