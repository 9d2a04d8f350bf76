"""Compares an OpenAPI schema with a GraphQL schema, and names what only one of them has.

A gap reads `REST getFeed` for an operation, `REST listPosts(include)` for a parameter or a field of a body, and
`GraphQL Blog.polls` for a field of a result. Each is spelt as the API that has it spells it. Where the two APIs name
a result's type differently, the gap has both names, REST's first: `REST PostPage/PostConnection.count`.
"""

from fnmatch import fnmatchcase
from typing import NamedTuple

from graphql import get_named_type, is_object_type
from strawberry.utils.str_converters import to_camel_case

# Each API pages in its own way. Under these names, REST's way and GraphQL's count as one.
PAGING_IN_REST = {"limit": "page size", "cursor": "position"}
PAGING_IN_GRAPHQL = dict.fromkeys(["limit", "first", "last"], "page size")
PAGING_IN_GRAPHQL |= dict.fromkeys(["offset", "after", "before"], "position")
PAGE_FIELDS = {"next", "previous", "results", "edges", "pageInfo"}


class Pair(NamedTuple):
    operation_id: str
    method: str
    path: str
    field: str


class Comparison:
    """Finds the `gaps` between two schemas.

    `pairs` maps an operation's id to a field of the query or the mutation, or to one such as `Blog.polls`. `renamed`
    maps a pattern for REST's parameters or fields, such as `*(after)` or `Post.url`, to GraphQL's name.
    """

    def __init__(self, openapi, graphql, pairs, renamed):
        self.components = openapi["components"]["schemas"]
        self.renamed = renamed
        self.renamings_used = set()
        self.gaps = set()
        self.paired = []
        self._compared = set()

        fields = graphql.query_type.fields | graphql.mutation_type.fields
        for path, operations in openapi["paths"].items():
            for method, operation in operations.items():
                name = pairs.get(operation["operationId"], operation["operationId"])
                type_name, _, field_name = name.rpartition(".")
                candidates = graphql.type_map[type_name].fields if type_name else fields
                if field_name in candidates:
                    self.paired.append(Pair(operation["operationId"], method.upper(), path, name))
                    self._compare_operation(operation, name, candidates[field_name])
                else:
                    self.gaps.add(f"REST {operation['operationId']}")
        unpaired = fields.keys() - {pair.field for pair in self.paired}
        self.gaps |= {f"GraphQL {name}" for name in unpaired}

    def _compare_operation(self, operation, name, field):
        inputs = [parameter["name"] for parameter in operation.get("parameters", ())]
        if body := json_schema_of(operation.get("requestBody", {})):
            inputs += self._properties(body)
        in_rest = {}
        for key in inputs:
            gap = f"{operation['operationId']}({key})"
            counterpart = self._counterpart(gap, key)
            in_rest[gap] = PAGING_IN_REST.get(counterpart, counterpart)
        in_graphql = {f"{name}({key})": PAGING_IN_GRAPHQL.get(key, key) for key in field.args}
        self._note_gaps(in_rest, in_graphql)

        results = [json_schema_of(reply) for status, reply in operation["responses"].items() if status.startswith("2")]
        for result in results:
            self._compare_results(result, get_named_type(field.type))

    def _compare_results(self, schema, kind):
        for component in self._components_in(schema) or [None]:
            if (component, kind.name) not in self._compared:
                self._compared.add((component, kind.name))
                self._compare_objects(component, kind)

    def _compare_objects(self, component, kind):
        """Compares a component with a type. Either may stand for a plain value, which has no fields."""
        properties = self.components[component]["properties"] if component else {}
        fields = kind.fields if is_object_type(kind) else {}
        if "next" in properties:
            is_connection = "edges" in fields
            item = get_named_type(get_named_type(fields["edges"].type).fields["node"].type) if is_connection else kind
            self._compare_results(properties["results"], item)
            properties = {key: value for key, value in properties.items() if key not in PAGE_FIELDS}
            fields = {key: value for key, value in fields.items() if is_connection and key not in PAGE_FIELDS}

        counterparts = {key: self._counterpart(f"{component}.{key}", key) for key in properties}
        names = kind.name if component in (None, kind.name) else f"{component}/{kind.name}"
        in_rest = {f"{names}.{key}": counterpart for key, counterpart in counterparts.items()}
        self._note_gaps(in_rest, {f"{names}.{key}": key for key in fields})
        for key, counterpart in counterparts.items():
            if counterpart in fields:
                self._compare_results(properties[key], get_named_type(fields[counterpart].type))

    def _note_gaps(self, in_rest, in_graphql):
        """Takes two dictionaries, each from the name of a possible gap to the name by which it is matched."""
        self.gaps |= {f"REST {gap}" for gap, key in in_rest.items() if key not in in_graphql.values()}
        self.gaps |= {f"GraphQL {gap}" for gap, key in in_graphql.items() if key not in in_rest.values()}

    def _counterpart(self, gap, key):
        for pattern, name in self.renamed.items():
            if fnmatchcase(gap, pattern):
                self.renamings_used.add(pattern)
                return name
        return to_camel_case(key)

    def _properties(self, schema):
        return [key for name in self._components_in(schema) for key in self.components[name].get("properties", ())]

    def _components_in(self, schema):
        """Returns the names of the objects that a schema may be, or may be a list of."""
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            component = self.components[name]
            return [name] if "properties" in component else self._components_in(component)
        inner = [*schema.get("allOf", ()), *schema.get("oneOf", ())]
        if "items" in schema:
            inner.append(schema["items"])
        return [name for part in inner for name in self._components_in(part)]


def json_schema_of(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})
