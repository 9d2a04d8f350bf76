"""GraphQL over HTTP."""

from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from graphql import GraphQLError
from strawberry.exceptions import MissingQueryError
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from aggregator.core.errors import Invalid, Refusal
from aggregator.listings.public_fields import to_json
from aggregator.site.credentials import identify
from api.freshness import kept, origin_of
from api.graphql.context import Context
from api.graphql.schema import schema
from api.problems import problem_for


@csrf_exempt  # it takes no cookie
@require_http_methods(["GET", "HEAD", "POST"])
def graphql(request: HttpRequest) -> HttpResponse:
    """An answer with no data has the status that REST would give, so that proxies and logs can tell."""
    try:
        context = Context(request, identify(request.headers.get("Authorization", "")), origin_of(request))
        query, variables, name = _operation(request)
        allowed = [OperationType.QUERY, OperationType.MUTATION] if request.method == "POST" else [OperationType.QUERY]
        result = schema.execute_sync(query, variables, context, operation_name=name, allowed_operation_types=allowed)
    except (MissingQueryError, CannotGetOperationTypeError, InvalidOperationTypeError):
        return _failure(
            None, [GraphQLError("Give a query, or by POST a mutation; among several, name one in operationName.")]
        )
    except Refusal as refusal:
        return _failure(None, [GraphQLError(str(refusal), original_error=refusal)])
    if result.errors:
        return _failure(result.data, result.errors)
    return kept(HttpResponse(to_json({"data": result.data}), "application/json"), context.keep)


def _operation(request: HttpRequest) -> tuple[str, dict[str, Any] | None, str | None]:
    try:
        if request.method == "POST":
            given = orjson.loads(request.body)
        else:
            given = {**request.GET.dict(), "variables": orjson.loads(request.GET.get("variables") or "null")}
        query, variables, name = given.get("query"), given.get("variables"), given.get("operationName")
    except (orjson.JSONDecodeError, AttributeError):
        raise Invalid("body", "give a JSON object with query, and optionally variables and operationName") from None
    if not (isinstance(query, str) and isinstance(variables, dict | None) and isinstance(name, str | None)):
        raise Invalid("query", "give a query as text, and variables as an object. The schema is open to introspection")
    return query, variables, name or None


def _failure(data: Any, errors: list[GraphQLError]) -> HttpResponse:
    response = HttpResponse(status=400)
    for error in errors:
        cause = error.original_error
        if isinstance(cause, Refusal) and (problem := problem_for(cause)):
            response = problem
            error.extensions = {"status": problem.status_code}
        elif cause and error.path and not isinstance(cause, GraphQLError):
            raise cause  # our fault or the database's, and nothing that a client should read
    response.status_code = response.status_code if data is None else 200
    response["Content-Type"] = "application/json"
    response.content = to_json({"data": data, "errors": [error.formatted for error in errors]})
    return response
