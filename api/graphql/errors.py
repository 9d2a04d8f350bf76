"""Gives every GraphQL error the code, the status and the parameter that REST would give it."""

from enum import Enum
from typing import Any

import strawberry
from graphql import GraphQLError, GraphQLSyntaxError

from aggregator.core.error_codes import Code
from aggregator.core.errors import Refusal
from aggregator.queries.listings.public_fields import Json, to_json
from api import media_types

JSON = "application/json"
EXTENSIONS = ("status", "code", "parameter")
TOO_MANY_TOKENS = "Document contains more than"  # graphql-core reports this limit as an error of syntax.

# Each value is named as `extensions.code` spells it, so that a generated client can compare the two.
_VALUES = {code.value: strawberry.enum_value(code.value, description=code.meaning) for code in Code}
ErrorCode: Any = strawberry.enum(Enum("ErrorCode", _VALUES), description="The values of an error's `extensions.code`")  # type: ignore[call-overload]


def refusal_behind(error: GraphQLError) -> Refusal:
    """Returns the refusal that an error stands for. Raises the error's cause if that is not the client's doing."""
    cause = error.original_error
    if isinstance(cause, Refusal):
        return cause
    if cause and error.path and not isinstance(cause, GraphQLError):
        raise cause  # This is our fault or the database's, and nothing that a client should read.
    if not isinstance(error, GraphQLSyntaxError):
        return Refusal(error.message, Code.GRAPHQL_VALIDATION)
    if error.description.startswith(TOO_MANY_TOKENS):
        return Refusal(error.message, Code.TOO_COSTLY)
    return Refusal(error.message, Code.GRAPHQL_SYNTAX)


def extensions_of(problem: Json) -> Json:
    return {name: problem[name] for name in EXTENSIONS if name in problem}


def media_type_for(header: media_types.HeaderReader) -> str:
    return media_types.negotiate_graphql(header) or JSON


def body_with_errors(data: Any, errors: list[Any], media_type: str) -> Json:
    if data is None and media_type != JSON:  # In GraphQL's own media type, the key `data` implies a status of 200.
        return {"errors": errors}
    return {"data": data, "errors": errors}


def problem_as_errors(problem: Json, header: media_types.HeaderReader) -> tuple[str, bytes]:
    """Rewrites an error that arose outside the operation, such as a rate limit, as a GraphQL response.

    The problem document's own fields stay beside `errors`, so one handler for limits and outages serves both APIs.
    """
    media_type = media_type_for(header)
    error = {"message": problem["detail"], "extensions": extensions_of(problem)}
    return media_type, to_json(body_with_errors(None, [error], media_type) | problem)
