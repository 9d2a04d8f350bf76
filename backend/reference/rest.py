"""Describes REST's endpoints and the fields of its documents, from the OpenAPI schema."""

import json
from typing import Any

from api.rest.openapi import openapi_json
from backend.reference.markdown import code, code_list, sentence, table

PREFIX = "/api/v1/"
ANONYMOUS: dict[str, Any] = {}  # the OpenAPI security requirement that anyone meets


def endpoints_table() -> str:
    schema = json.loads(openapi_json())
    post_filters = list(schema["components"]["schemas"]["PostFilter"]["properties"])
    rows = []
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            request = f"{method.upper()} {path.removeprefix(PREFIX) or PREFIX}"
            token = "" if ANONYMOUS in operation["security"] else "Yes"
            rows.append((code(request), sentence(operation["summary"]), token, _parameters(operation, post_filters)))
    return table(("Request", "Purpose", "Needs a token", "Query parameters"), rows)


def fields_table(document: str) -> str:
    """Lists the fields of the OpenAPI component with that name, such as `Post`."""
    fields = json.loads(openapi_json())["components"]["schemas"][document]["properties"]
    rows = [(code(name), _type(field), _description(field)) for name, field in fields.items()]
    return table(("Field", "Type", "Meaning"), rows)


def _parameters(operation: dict[str, Any], post_filters: list[str]) -> str:
    names = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
    if not set(post_filters) <= set(names):
        return code_list(names)
    others = [code(name) for name in names if name not in post_filters]
    return ", ".join(["[Post filters](listings.md#post-filters)", *others])


def _type(field: dict[str, Any]) -> str:
    if "enum" in field:
        name = code_list(field["enum"])
    elif field.get("format") == "date-time":
        name = "time"
    elif field.get("type") == "array":
        name = f"list of {_type(field['items'])}s"
    else:
        name = field.get("type", "object")  # a reference to another component has no type of its own
    return f"{name} or null" if field.get("nullable") else name


def _description(field: dict[str, Any]) -> str:
    """Returns the field's own description, without the list of choices that drf-spectacular appends to it."""
    return sentence(field.get("description", "").partition("* `")[0])
