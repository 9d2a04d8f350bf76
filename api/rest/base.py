"""`View` and `@operation`, from which a handler gets its checked input, its OpenAPI text and its caching."""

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

from aggregator.core.errors import Invalid
from aggregator.core.parameters import LARGEST_ID, Parameters, read_query_string, refuse_unknown
from aggregator.models import Ownership, Reader
from aggregator.people.members import owning
from api import limits
from api.origin import origin_of
from api.policies import Lifetime, Negotiation, Policy, Work, with_lifetime, work_by_method
from api.rest import openapi

Handler = Callable[..., Any]


@dataclass(frozen=True)
class Operation:
    query: type[Parameters]
    lifetime: Lifetime
    work: Work | None

    def canonical(self, query: str, body: bytes | None) -> tuple[str, bytes]:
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
    """The handler is given `query` and `body`, checked, where they are named here. Any other input is refused.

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
            return with_lifetime(response, min(lifetime, getattr(response, "lifetime", lifetime)))

        checked.operation = Operation(query, lifetime, work)  # type: ignore[attr-defined]
        return openapi.describe(name, summary, responses, query, body, also_described)(checked)

    return decorate


# Each handler must be an `@operation`. (A docstring here would describe every operation in the schema.)
class View(APIView):
    media_type: Negotiation | None = None
    # A reader's write is limited as an owner's, unless the view says here that owning a blog has no part in it.
    is_for_any_reader = False

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        methods = [method for method in ("get", "post", "put", "patch", "delete") if hasattr(cls, method)]
        operations: dict[str, Operation] = {method.upper(): getattr(cls, method).operation for method in methods}

        def work(method: str, body: bytes) -> Work:
            declared = operations.get("GET" if method == "HEAD" else method)
            return (declared and declared.work) or work_by_method(method, body)

        get = operations.get("GET")
        view: Any = super().as_view(**options)
        view.policy = Policy(
            get.canonical if get and get.lifetime else None, cors=True, work=work, media_type=cls.media_type
        )
        return view

    @property
    def caller(self) -> Any:
        """A `Reader`, a `StaffToken` or None, as far as the view's permission classes allow."""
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
        if self.kwargs.get("id", 0) > LARGEST_ID:  # which SQLite could not even look for
            raise Http404
        if request.method in self.allowed_methods:  # any other is refused to everyone, with 405
            super().check_permissions(request)

    def permission_denied(self, request: Request, message: str | None = None, code: str | None = None) -> NoReturn:
        """DRF's own 401 would not say which token is needed."""
        raise exceptions.PermissionDenied(message) if request.auth else exceptions.NotAuthenticated(message)


def _limit_owners_write(view: View, request: Request) -> None:
    """Only a proved claim counts against its blog, or a stranger could use up what its owner is allowed."""
    if request.method in SAFE_METHODS or view.is_for_any_reader or not isinstance(view.caller, Reader):
        return
    limits.spend(limits.OWNERS_WRITES, request)
    for blog_id in view.ownerships_used(owning.verified(view.caller)).values_list("blog", flat=True):
        limits.spend_for_blog(limits.OWNERS_WRITES, blog_id)


def _checked_body(request: Request, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    checked = serializer(data=request.data, partial=request.method == "PATCH")
    if isinstance(request.data, Mapping):
        refuse_unknown(request.data, [name for name, it in checked.fields.items() if not it.read_only], "field")
    if not checked.is_valid():
        name, reasons = next(iter(checked.errors.items()))
        while not isinstance(reasons, str):
            reasons = next(iter(reasons.values() if isinstance(reasons, dict) else reasons))
        raise Invalid("body" if name == "non_field_errors" else name, reasons)
    return checked.validated_data
