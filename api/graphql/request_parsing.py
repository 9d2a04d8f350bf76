"""Reads a GraphQL request from HTTP, and tells the gateway its cache key and whether it is a write."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson
from graphql import GraphQLError, OperationType, get_operation_ast, parse

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.parameters import read_query_string, refuse_unknown
from aggregator.queries.listings.public_fields import to_json
from api.graphql.cost import MAX_TOKENS
from api.graphql.schema import FIELD_COSTS
from api.graphql.slow_mutations import MAX_PARSED_ON_EVENT_LOOP_CHARACTERS, is_one_slow_mutation
from api.policies import Work, work_by_method

KNOWN_KEYS = ("query", "variables", "operationName", "extensions")  # Clients send the last unasked, and it is ignored.
GIVE_AN_OBJECT = "give a JSON object with query, and optionally variables and operationName"
MAY_DEFINE_MUTATION = re.compile(
    r"""
    (?: ^ | [\r\n}"] ) [ \t,\ufeff]*    # The keyword starts a line, or follows another definition or a description.
    mutation\b
    [\s,\ufeff]*+ \w*+ [\s,\ufeff]*+    # The operation may have a name.
    [{(@\#]                             # Its fields, its variables, a directive or a comment come next.
    """,
    re.VERBOSE,
)


class GraphQLRequest(NamedTuple):
    query: str
    variables: dict[str, Any] | None
    operation_name: str | None

    def selection_key(self) -> bytes:
        """Returns a key that is equal for requests that select the same fields.

        Only boolean variables can change a selection, through `@skip` and `@include`.
        """
        variables = self.variables or {}
        switches = {name: value for name, value in variables.items() if isinstance(value, bool)}
        return sha256(_sorted_json([self.query, self.operation_name, switches])).digest()


def read_request(query_string: str, body: bytes | None) -> GraphQLRequest:
    """Reads a POST from its body, or a GET, whose body is None, from its query string."""
    given = _read_keys(query_string, body)
    if not isinstance(given, dict):
        raise Invalid("body", GIVE_AN_OBJECT)
    refuse_unknown(given, KNOWN_KEYS, "parameter" if body is None else "field")
    query = given.get("query")
    variables = given.get("variables")
    name = given.get("operationName")
    if not (isinstance(query, str) and isinstance(variables, dict | None) and isinstance(name, str | None)):
        raise Invalid("query", "give a query as text, and variables as an object. The schema is open to introspection")
    if body is not None and not isinstance(given.get("extensions"), dict | None):
        raise Invalid("extensions", "give an object")
    return GraphQLRequest(query, variables or None, name or None)


def _read_keys(query_string: str, body: bytes | None) -> Any:
    """Returns what the client sent, unchecked but for being JSON."""
    parameters = read_query_string(query_string)
    if body is not None:
        refuse_unknown(parameters, (), "parameter")
    try:
        if body is not None:
            return orjson.loads(body)
        return {**parameters, "variables": orjson.loads(parameters.get("variables") or "null")}
    except orjson.JSONDecodeError:
        raise Invalid("body", GIVE_AN_OBJECT, Code.INVALID_JSON) from None


def canonicalise(query_string: str, body: bytes | None) -> tuple[str, bytes]:
    """Returns the query string and the body under which the request's response is cached."""
    query, variables, name = read_request(query_string, body)
    try:
        if body is None:
            return urlencode({"query": query, "variables": _sorted_json(variables), "operationName": name or ""}), b""
        return "", _sorted_json({"query": query, "variables": variables, "operationName": name})
    except orjson.JSONEncodeError:
        raise Invalid("variables", "they are nested too deeply") from None


def _sorted_json(value: Any) -> bytes:
    return to_json(value, sort_keys=True)


def kind_of_work(method: str, body: bytes) -> Work:
    """Returns WRITE if the operation that a POST would run is a mutation, or SLOW if it is one slow mutation.

    This runs on the event loop for every request, so a document is parsed only if it is short and may define a
    mutation. Any doubt ends in WRITE, which is safe, since a write is never cached or stopped by a hang-up.
    A slow mutation that was taken for a WRITE is refused.
    """
    if method != "POST":
        return work_by_method(method, body)
    try:
        given = orjson.loads(body)
    except orjson.JSONDecodeError:
        given = None
    query = given.get("query") if isinstance(given, dict) else None
    if not isinstance(query, str) or not MAY_DEFINE_MUTATION.search(query):
        return Work.READ
    name = given.get("operationName")
    if not isinstance(name, str | None) or len(query) + len(name or "") > MAX_PARSED_ON_EVENT_LOOP_CHARACTERS:
        return Work.WRITE
    return _work_of_document(query, name or None)


@lru_cache(maxsize=128)
def _work_of_document(query: str, operation_name: str | None) -> Work:
    try:
        document = parse(query, no_location=True, max_tokens=MAX_TOKENS)
    except (GraphQLError, RecursionError):
        return Work.WRITE
    operation = get_operation_ast(document, operation_name)
    if operation is not None and operation.operation == OperationType.QUERY:
        return Work.READ
    return Work.SLOW if is_one_slow_mutation(document, operation_name, FIELD_COSTS) else Work.WRITE
