"""GraphQL over HTTP. Strawberry's own view would answer every refusal with 200, and has no cache key to offer."""

import re
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from graphql import GraphQLError
from strawberry.exceptions import MissingQueryError
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from aggregator.core.errors import Invalid, Refusal
from aggregator.core.parameters import read_query_string, refuse_unknown
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.credentials import identify
from api import landing_pages, media_types
from api.graphql.context import Context
from api.graphql.schema import schema
from api.origin import origin_of
from api.policies import Policy, Work, served_with, with_lifetime
from api.problems import problem_for

JSON = "application/json"
MUTATION = re.compile(rb"mutation\b")  # not mutationType, which introspection asks for
KEYS = ("query", "variables", "operationName", "extensions")  # clients send the last unasked, and it means nothing here


class Operation(NamedTuple):
    query: str
    variables: dict[str, Any] | None
    name: str | None

    def selection_key(self) -> bytes:
        """Of the variables, only those that `@skip` and `@include` can take bear on what is selected."""
        switches = {name: value for name, value in (self.variables or {}).items() if isinstance(value, bool)}
        return sha256(_sorted_json([self.query, self.name, switches])).digest()


def _operation(query_string: str, body: bytes | None) -> Operation:
    given: Any = read_query_string(query_string)
    try:
        if body is None:
            given["variables"] = orjson.loads(given.get("variables") or "null")
        else:
            refuse_unknown(given, (), "parameter")
            given = orjson.loads(body)
    except orjson.JSONDecodeError:
        given = None
    if not isinstance(given, dict):
        raise Invalid("body", "give a JSON object with query, and optionally variables and operationName")
    refuse_unknown(given, KEYS, "parameter" if body is None else "field")
    query, variables, name = given.get("query"), given.get("variables"), given.get("operationName")
    if not (isinstance(query, str) and isinstance(variables, dict | None) and isinstance(name, str | None)):
        raise Invalid("query", "give a query as text, and variables as an object. The schema is open to introspection")
    if body is not None and not isinstance(given.get("extensions"), dict | None):
        raise Invalid("extensions", "give an object")
    return Operation(query, variables or None, name or None)


def _canonical(query_string: str, body: bytes | None) -> tuple[str, bytes]:
    query, variables, name = _operation(query_string, body)
    try:
        if body is None:
            return urlencode({"query": query, "variables": _sorted_json(variables), "operationName": name or ""}), b""
        return "", _sorted_json({"query": query, "variables": variables, "operationName": name})
    except orjson.JSONEncodeError:
        raise Invalid("variables", "they are nested too deeply") from None


def _sorted_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _work(method: str, body: bytes) -> Work:
    is_read = method in ("GET", "HEAD") or (method == "POST" and not MUTATION.search(body))
    return Work.READ if is_read else Work.WRITE


@served_with(Policy(_canonical, cors=True, work=_work, media_type=media_types.of_graphql))
@csrf_exempt  # it takes no cookie
@require_http_methods(["GET", "HEAD", "POST"])
def graphql(request: HttpRequest) -> HttpResponse:
    """A response with no data has the status that REST would give, so that proxies and logs can tell."""
    is_post, header = request.method == "POST", media_types.header_of(request)
    if not is_post and "query" not in request.GET and media_types.accepts_a_page(header):
        return landing_pages.graphiql()
    media_type = media_types.of_graphql(header) or JSON
    allowed = [OperationType.QUERY, OperationType.MUTATION] if is_post else [OperationType.QUERY]
    try:
        caller = identify(request.headers.get("Authorization", ""))
        query, variables, name = asked = _operation(
            request.META.get("QUERY_STRING", ""), request.body if is_post else None
        )
        context = Context(request, caller, origin_of(request), asked.selection_key())
        result = schema.execute_sync(query, variables, context, operation_name=name, allowed_operation_types=allowed)
    except (MissingQueryError, CannotGetOperationTypeError, InvalidOperationTypeError):
        message = "Give a query, or by POST a mutation; among several, name one in operationName."
        return _failure(None, [GraphQLError(message)], media_type)
    except Refusal as refusal:
        return _failure(None, [GraphQLError(str(refusal), original_error=refusal)], media_type)
    if result.errors:
        return _failure(result.data, result.errors, media_type)
    return with_lifetime(HttpResponse(to_json({"data": result.data}), media_type), context.lifetime)


def _failure(data: Any, errors: list[GraphQLError], media_type: str) -> HttpResponse:
    response = HttpResponse(status=400)
    for error in errors:
        cause = error.original_error
        if isinstance(cause, Refusal) and (problem := problem_for(cause)):
            response = problem
            error.extensions = {"status": problem.status_code}
        elif cause and error.path and not isinstance(cause, GraphQLError):
            raise cause  # our fault or the database's, and nothing that a client should read
    response.status_code = response.status_code if data is None else 200
    response["Content-Type"] = media_type
    has_data = media_type == JSON or data is not None  # in the newer type, that key goes with a status of 200
    response.content = to_json(({"data": data} if has_data else {}) | {"errors": [it.formatted for it in errors]})
    return response
