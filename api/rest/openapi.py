"""Builds the OpenAPI schema from what each operation declares."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from aggregator.core.parameters import MAX_ID, Parameter, Parameters
from api.rest.serializers import Problem

JSON_TYPES = {int: "integer", bool: "boolean"}


class AutoSchema(openapi.AutoSchema):
    def get_auth(self) -> list[Any]:
        """Returns the operation's security schemes, found by asking its permission classes to let a stranger in."""
        stranger: Any = SimpleNamespace(method=self.method, auth=None)
        if all(permission.has_permission(stranger, self.view) for permission in self.view.get_permissions()):
            return [{}, {"token": []}, {"clientKey": []}]
        return [{"token": []}]


def close_request_bodies(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """Marks every request body as refusing unknown fields. The settings have drf-spectacular call this last."""
    for name, schema in result["components"]["schemas"].items():
        if name.endswith("Request"):
            schema["additionalProperties"] = False
    return result


@cache
def openapi_json() -> bytes:
    schema: Any = SchemaGenerator().get_schema(public=True)
    return OpenApiJsonRenderer().render(schema, renderer_context={"indent": 1}) + b"\n"


def describe(
    name: str,
    summary: str,
    responses: dict[Any, Any],
    query: type[Parameters],
    body: Any,
    other_parameters: Sequence[OpenApiParameter],
) -> Any:
    """Returns the decorator that describes one operation to drf-spectacular."""
    parameters = [_query_parameter(key, declared) for key, declared in query.declared().items()]
    problem = OpenApiResponse(Problem, "An RFC 9457 problem document")
    problems = {(status, "application/problem+json"): problem for status in ("4XX", "503")}
    return extend_schema(
        operation_id=name,
        summary=summary,
        description="",
        parameters=[*parameters, *other_parameters],
        request=body,
        responses={**responses, **problems},
    )


def _query_parameter(name: str, parameter: Parameter) -> OpenApiParameter:
    kind = parameter.kind
    schema: dict[str, Any] = {"type": JSON_TYPES.get(kind.type, "string")}
    if kind.choices:
        schema["enum"] = sorted(kind.choices)
    if kind.bounds and kind.bounds[1] < MAX_ID:
        schema["minimum"], schema["maximum"] = kind.bounds
    if parameter.many:
        array = {"type": "array", "items": schema}
        return OpenApiParameter(name, array, description=parameter.description, style="form", explode=False)
    return OpenApiParameter(name, schema, description=parameter.description)
