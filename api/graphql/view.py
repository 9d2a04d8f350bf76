"""Serves GraphQL over HTTP. Strawberry's own view would answer every refusal with 200, and offers no cache key."""

from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from graphql import GraphQLError
from strawberry.exceptions import MissingQueryError
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from aggregator.core.errors import Refusal
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.credentials import identify
from api import landing_pages, media_types
from api.graphql.context import Context
from api.graphql.errors import body_with_errors, extensions_of, media_type_for, problem_as_errors, refusal_behind
from api.graphql.request_parsing import canonicalise, kind_of_work, read_request
from api.graphql.schema import schema
from api.origin import origin_of
from api.policies import Policy, served_with, with_lifetime
from api.problems import refusal_problem

POLICY = Policy(
    canonicalise, cors=True, work=kind_of_work, negotiate=media_types.negotiate_graphql, write_problem=problem_as_errors
)


@served_with(POLICY)
@csrf_exempt  # The view takes no cookie.
@require_http_methods(["GET", "HEAD", "POST"])
def graphql(request: HttpRequest) -> HttpResponse:
    is_post = request.method == "POST"
    header = media_types.header_reader(request)
    if not is_post and "query" not in request.GET and media_types.accepts_a_page(header):
        return landing_pages.graphiql()
    media_type = media_type_for(header)
    allowed_types = [OperationType.QUERY, OperationType.MUTATION] if is_post else [OperationType.QUERY]
    try:
        caller = identify(request.headers.get("Authorization", ""))
        parsed = read_request(request.META.get("QUERY_STRING", ""), request.body if is_post else None)
        work = kind_of_work(request.method or "", request.body)
        context = Context(request, caller, origin_of(request), parsed.selection_key(), work)
        result = schema.execute_sync(
            parsed.query,
            parsed.variables,
            context,
            operation_name=parsed.operation_name,
            allowed_operation_types=allowed_types,
        )
    except (MissingQueryError, CannotGetOperationTypeError, InvalidOperationTypeError):
        message = "Give a query, or by POST a mutation; among several, name one in operationName."
        return _error_response(None, [GraphQLError(message)], media_type)
    except Refusal as refusal:
        return _error_response(None, [GraphQLError(str(refusal), original_error=refusal)], media_type)
    if result.errors:
        return _error_response(result.data, result.errors, media_type)
    response = HttpResponse(to_json({"data": result.data}), media_type)
    return with_lifetime(response, context.lifetime)


def _error_response(data: Any, errors: list[GraphQLError], media_type: str) -> HttpResponse:
    """Returns the errors, and raises any that is not the client's doing.

    A response with no data has the status and headers that REST would send, so that proxies and logs can tell.
    """
    for error in errors:
        response = refusal_problem(refusal_behind(error))
        error.extensions = extensions_of(orjson.loads(response.content))
    if data is not None:
        response.status_code = 200
    response["Content-Type"] = media_type
    response.content = to_json(body_with_errors(data, [error.formatted for error in errors], media_type))
    return response
