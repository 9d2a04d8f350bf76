"""Defines `View` and `@operation`, which give a handler its checked input, its OpenAPI text and its caching."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, NoReturn

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.parameters import MAX_ID, Parameters, read_query_string, refuse_unknown
from aggregator.models import Ownership, Reader
from aggregator.people.members import owning
from api import limits
from api.origin import origin_of
from api.policies import Lifetime, Negotiator, Policy, Work, with_lifetime, work_by_method
from api.rest import openapi

Handler = Callable[..., Any]

CODES_BY_DRF_CODE = {"blank": Code.EMPTY_VALUE, "max_length": Code.TOO_LONG}


@dataclass(frozen=True)
class Operation:
    """Records what `@operation` declared of a handler, from which its view's policy is made."""

    query: type[Parameters]
    lifetime: Lifetime
    work: Work | None

    def canonicalise(self, query: str, body: bytes | None) -> tuple[str, bytes]:
        return self.query.parse(read_query_string(query)).query_string(), b""


def operation(
    name: str,
    summary: str,
    responses: dict[Any, Any],
    *,
    query: type[Parameters] = Parameters,
    body: type[Serializer[Any]] | None = None,
    lifetime: Lifetime = Lifetime.NEVER,
    work: Work | None = None,
    also_described: Sequence[OpenApiParameter] = (),
) -> Callable[[Handler], Handler]:
    """Returns a decorator that declares a view's handler as an operation of the API.

    The handler is given `query` and `body`, checked, where they are named here. Any other input is refused.

    With a `lifetime`, the responses to anonymous GETs are cached. A handler may shorten it with `with_lifetime`.
    """

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def checked(view: "View", request: Request, **arguments: Any) -> Any:
            parsed = query.parse(read_query_string(request.META.get("QUERY_STRING", "")))
            if query is not Parameters:
                arguments["query"] = parsed
            if body:
                arguments["body"] = _checked_body(request, body)
            elif isinstance(request.data, Mapping):
                refuse_unknown(request.data, (), "field")
            _limit_owners_write(view, request)
            response = handler(view, request, **arguments)
            handlers_lifetime = getattr(response, "lifetime", lifetime)
            return with_lifetime(response, min(lifetime, handlers_lifetime))

        checked.operation = Operation(query, lifetime, work)  # type: ignore[attr-defined]
        return openapi.describe(name, summary, responses, query, body, also_described)(checked)

    return decorate


# Each handler must be an `@operation`. (A docstring here would describe every operation in the schema.)
class View(APIView):
    negotiate: Negotiator | None = None
    # A reader's write is limited as an owner's, unless the view says here that owning a blog has no part in it.
    is_for_any_reader = False

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        methods = [method for method in ("get", "post", "put", "patch", "delete") if hasattr(cls, method)]
        operations: dict[str, Operation] = {method.upper(): getattr(cls, method).operation for method in methods}

        def work(method: str, body: bytes) -> Work:
            declared = operations.get("GET" if method == "HEAD" else method)
            if declared and declared.work:
                return declared.work
            return work_by_method(method, body)

        get = operations.get("GET")
        canonicalise = get.canonicalise if get and get.lifetime > Lifetime.NEVER else None
        view: Any = super().as_view(**options)
        view.policy = Policy(canonicalise, cors=True, work=work, negotiate=cls.negotiate)
        return view

    @property
    def caller(self) -> Any:
        """Returns a `Reader`, a `StaffToken` or None, as far as the view's permission classes allow."""
        return self.request.auth

    @property
    def origin(self) -> str:
        return origin_of(self.request)

    @property
    def address(self) -> str:
        return self.origin + self.request.path

    def ownerships_used(self, ownerships: QuerySet[Ownership]) -> QuerySet[Ownership]:
        """Narrows the caller's ownerships to those that this request acts on. A write counts against their blogs."""
        return ownerships

    def check_permissions(self, request: Request) -> None:
        if self.kwargs.get("id", 0) > MAX_ID:  # SQLite could not even look for such an id.
            raise Http404
        if request.method in self.allowed_methods:  # Any other method is refused to everyone, with 405.
            super().check_permissions(request)

    def permission_denied(self, request: Request, message: str | None = None, code: str | None = None) -> NoReturn:
        """Refuses with the permission's message, because DRF's own 401 would not say which token is needed."""
        if request.auth:
            raise exceptions.PermissionDenied(message, code)
        raise exceptions.NotAuthenticated(message)


def _limit_owners_write(view: View, request: Request) -> None:
    """Counts a reader's write against the limits on owners: the client's, and each affected blog's.

    Only a proved claim counts against its blog, or a stranger could use up what its owner is allowed.
    """
    if request.method in SAFE_METHODS or view.is_for_any_reader or not isinstance(view.caller, Reader):
        return
    limits.spend(limits.OWNERS_WRITES, request)
    ownerships = view.ownerships_used(owning.verified_ownerships(view.caller))
    for blog_id in ownerships.values_list("blog", flat=True):
        limits.spend_for_blog(limits.OWNERS_WRITES, blog_id)


def _checked_body(request: Request, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    checked = serializer(data=request.data, partial=request.method == "PATCH")
    if isinstance(request.data, Mapping):
        writable = [name for name, field in checked.fields.items() if not field.read_only]
        refuse_unknown(request.data, writable, "field")
    if not checked.is_valid():
        name, reasons = next(iter(checked.errors.items()))
        reason = _first_message(reasons)
        raise Invalid("body" if name == "non_field_errors" else name, reason, CODES_BY_DRF_CODE.get(reason.code))
    return checked.validated_data


def _first_message(errors: Any) -> Any:
    """Returns the first message in DRF's nested lists and dictionaries of errors."""
    if isinstance(errors, str):
        return errors
    inner = list(errors.values()) if isinstance(errors, dict) else errors
    return _first_message(inner[0])
