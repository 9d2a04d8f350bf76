"""Defines `View` and `@operation`, which give a handler its checked input, its OpenAPI text and its caching."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, NoReturn

from django.db.models import Q
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from aggregator.core.parameters import MAX_ID, Parameters, read_query_string, refuse_unknown
from api.membership import access
from api.origin import origin_of
from api.policies import Lifetime, Negotiator, Policy, Work, with_lifetime, work_by_method
from api.rest import openapi
from api.validating import checked_body

Handler = Callable[..., Any]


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
                arguments["body"] = checked_body(request.data, body, partial=request.method == "PATCH")
            elif isinstance(request.data, Mapping):
                refuse_unknown(request.data, (), "field")
            if request.method not in SAFE_METHODS and not view.is_for_any_reader:
                access.count_write(request, view.caller, view.acting_on())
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

    def acting_on(self) -> Q:
        """Selects the caller's ownerships that this request acts on. A write counts against their blogs."""
        return access.EVERY_BLOG

    def check_permissions(self, request: Request) -> None:
        if self.kwargs.get("id", 0) > MAX_ID:  # SQLite could not even look for such an id.
            raise Http404
        if request.method in self.allowed_methods:  # Any other method is refused to everyone, with 405.
            super().check_permissions(request)

    def permission_denied(self, request: Request, message: str | None = None, code: str | None = None) -> NoReturn:
        """Refuses with the permission's message, because DRF's own 401 would not say which token is needed."""
        if request.auth:
            raise exceptions.PermissionDenied(message)
        raise exceptions.NotAuthenticated(message)
