"""Errors as RFC 9457 problem documents."""

from collections.abc import Callable
from http import HTTPStatus

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse

from aggregator.core import errors
from aggregator.core.files import StorageFailed
from aggregator.queries.listings.public_fields import to_json
from api.deadlines import was_stopped

DATABASE_DOWN = (OperationalError, InterfaceError)


class TooLarge(errors.Refusal):
    pass


class TooSlow(errors.Refusal):
    pass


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


def problem(status: int, detail: str, parameter: str | None = None) -> HttpResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    body["detail"] = detail.encode(errors="replace").decode()
    return HttpResponse(
        to_json(body | ({"parameter": parameter} if parameter else {})), "application/problem+json", status
    )


def problem_for(error: BaseException) -> HttpResponse | None:
    """The response to a refusal or to an absent server; None for anything else, which is a bug."""
    if isinstance(error, (*DATABASE_DOWN, StorageFailed)):
        which = "storage of files" if isinstance(error, StorageFailed) else "database"
        response = problem(503, f"The {which} is not answering, or cannot be written to. Try again shortly.")
        response["Retry-After"] = 5
        return response
    return refusal_problem(error) if isinstance(error, errors.Refusal) else None


def refusal_problem(error: errors.Refusal) -> HttpResponse:
    response = problem(STATUSES.get(type(error), 400), str(error), getattr(error, "parameter", None))
    if isinstance(error, errors.TooSoon):
        response["Retry-After"] = error.seconds
    if isinstance(error, TooSlow):
        response["Retry-After"] = 10
    if isinstance(error, errors.Unidentified):
        response["WWW-Authenticate"] = "Bearer"
    return response


class ProblemMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if was_stopped():  # nobody waits for this answer, and nothing has gone wrong
            return problem(408, "The request was stopped.")
        if isinstance(error, DATABASE_DOWN):
            connection.close()
        return problem_for(error)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(400, "The request is malformed.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(404, "There is nothing at this address.")


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(500, "Blogwire failed. The cause is in its log.")
