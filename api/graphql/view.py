"""Serves GraphQL over HTTP. Strawberry's own view would answer every refusal with 200, and offers no cache key."""

from typing import Any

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
from api.graphql.request_parsing import canonicalise, kind_of_work, read_request
from api.graphql.schema import schema
from api.origin import origin_of
from api.policies import Policy, served_with, with_lifetime
from api.problems import refusal_problem

JSON = "application/json"


@served_with(Policy(canonicalise, cors=True, work=kind_of_work, negotiate=media_types.negotiate_graphql))
@csrf_exempt  # The view takes no cookie.
@require_http_methods(["GET", "HEAD", "POST"])
def graphql(request: HttpRequest) -> HttpResponse:
    is_post = request.method == "POST"
    header = media_types.header_reader(request)
    if not is_post and "query" not in request.GET and media_types.accepts_a_page(header):
        return landing_pages.graphiql()
    media_type = media_types.negotiate_graphql(header) or JSON
    allowed_types = [OperationType.QUERY, OperationType.MUTATION] if is_post else [OperationType.QUERY]
    try:
        caller = identify(request.headers.get("Authorization", ""))
        parsed = read_request(request.META.get("QUERY_STRING", ""), request.body if is_post else None)
        context = Context(request, caller, origin_of(request), parsed.selection_key())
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
    response = HttpResponse(status=400)
    for error in errors:
        cause = error.original_error
        if isinstance(cause, Refusal):
            response = refusal_problem(cause)
            error.extensions = {"status": response.status_code}
        elif cause and error.path and not isinstance(cause, GraphQLError):
            raise cause  # This is our fault or the database's, and nothing that a client should read.
    body: dict[str, Any] = {}
    if data is not None:
        response.status_code = 200
    if data is not None or media_type == JSON:  # In GraphQL's own media type, this key implies a status of 200.
        body["data"] = data
    body["errors"] = [error.formatted for error in errors]
    response["Content-Type"] = media_type
    response.content = to_json(body)
    return response
