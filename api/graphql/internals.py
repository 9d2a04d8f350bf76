"""Holds all that reaches into strawberry's private attributes, for which pyproject.toml bounds its version."""

from collections.abc import Sequence

import strawberry
from graphql import GraphQLFieldResolver, GraphQLObjectType
from strawberry.utils.str_converters import to_camel_case

from aggregator.queries.listings.public_fields import PublicField


def object_types(schema: strawberry.Schema) -> dict[str, GraphQLObjectType]:
    """Returns, by name, the graphql-core object types that strawberry has built, without those for introspection."""
    return {
        name: built
        for name, built in schema._schema.type_map.items()
        if isinstance(built, GraphQLObjectType) and not name.startswith("__")
    }


def resolve_directly(schema: strawberry.Schema, type_name: str, public_fields: Sequence[PublicField]) -> None:
    """Replaces strawberry's resolvers for a type's public fields with plain functions.

    For each field of each row, strawberry prepares arguments and allows for async code, which is a third of the time
    that a page takes. A field that is resolved directly runs none of strawberry's field extensions or permissions.
    """
    built_fields = object_types(schema)[type_name].fields
    for field in public_fields:
        built_fields[to_camel_case(field.name)].resolve = _plain_resolver(field)


def _plain_resolver(field: PublicField) -> GraphQLFieldResolver:
    name = field.name
    compute = field.value
    if not compute or name == "blog":  # In GraphQL a post's blog is the whole blog, and not REST's summary of it.
        return lambda row, info: getattr(row, name)
    return lambda row, info: compute(row, info.context.viewer)
