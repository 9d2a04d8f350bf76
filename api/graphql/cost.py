"""Refuses an operation that is too costly, judging by its text alone, before it is validated or run.

A field that has a resolver declares what it costs with `metadata=costs(...)`. One that does not is charged as a large
listing, and fails a test. A field without a resolver only reads what its parent has loaded, and is free.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import strawberry
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    get_named_type,
    value_from_ast_untyped,
)
from strawberry.types.field import StrawberryField

from aggregator.core.error_codes import Code
from aggregator.core.errors import Refusal
from aggregator.queries.listings.paging import MAX_LIMIT
from api.graphql.internals import object_types

MAX_TOKENS = 2000
MAX_FIELDS = 400  # A fragment's fields count each time that it is spread.
MAX_DEPTH = 8  # This does not apply to introspection, which graphql-core bounds.
MAX_ALIASES = 15
MAX_CONTENT_USES = 3
MAX_ROWS = 1000
MIN_NESTED_LISTING_ROWS = 20
MAX_PLAUSIBLE_SIZE = 10**9

PAGE_SIZE_ARGUMENTS = ("first", "last", "limit")
PAGE_ITEM_FIELDS = ("edges", "results")


@dataclass(frozen=True)
class FieldCost:
    rows: int = 0
    items: int = 1
    default_page_size: int | None = None
    is_nested_listing: bool = False
    is_slow: bool = False


def costs(
    *,
    rows: int = 0,
    items: int = 1,
    default_page_size: int | None = None,
    is_nested_listing: bool = False,
    is_slow: bool = False,
) -> dict[str, FieldCost]:
    """Returns the `metadata` with which a field declares its cost.

    `rows` is how many rows the field reads, or is as costly as, each time that it is resolved. `items` is how many
    posts or blogs a plain list may hold. A paged field states its `default_page_size`, and a connection is then charged
    for each of its edges. A field that `is_nested_listing` runs a listing of its own for each of its parents.
    A mutation that `is_slow` may wait on another server, and `slow_mutations.py` says what follows from that.
    """
    return {"cost": FieldCost(rows, items, default_page_size, is_nested_listing, is_slow)}


FREE = costs(rows=0)
LIKE_A_FULL_PAGE = costs(rows=100)
SLOW = costs(is_slow=True)
UNDECLARED_COST = FieldCost(rows=100, items=100)


class CostedField(NamedTuple):
    cost: FieldCost
    type_name: str


UNKNOWN_FIELD = CostedField(FieldCost(), "")  # It is either introspection, or a mistake that validation will refuse.
# Maps the names of a type and of one of its fields to that field.
CostTable = Mapping[tuple[str, str], CostedField]


def cost_table(schema: strawberry.Schema) -> CostTable:
    table = {}
    for type_name, object_type in object_types(schema).items():
        for field_name, field in object_type.fields.items():
            cost = _cost_of(schema.get_field_for_type(field_name, type_name))
            table[type_name, field_name] = CostedField(cost, get_named_type(field.type).name)
    return table


def _cost_of(field: StrawberryField | None) -> FieldCost:
    if field and "cost" in field.metadata:
        return field.metadata["cost"]
    if field and not field.base_resolver:
        return FieldCost()
    return UNDECLARED_COST


@dataclass(frozen=True)
class SelectionScope:
    """Describes where in an operation a set of selections stands."""

    type_name: str
    depth: int = 1
    is_introspection: bool = False
    times_resolved: int = 1
    page_size: int = 1  # This is the size of the nearest page around the selections.
    page_count: int = 1  # This is how many such pages the operation reads.


@dataclass
class CostCounter:
    """Adds up one operation's cost, and raises Refusal as soon as any total passes its limit."""

    table: CostTable
    fragments: Mapping[str, FragmentDefinitionNode]
    variables: dict[str, Any]
    fields: int = 0
    aliases: int = 0
    rows: int = 0
    content_uses: int = 0

    def add(self, selections: SelectionSetNode, scope: SelectionScope) -> None:
        for node in selections.selections:
            self.fields += 1  # Fragments count too, which is what ends a circle of them.
            _check_limit("fields", self.fields, MAX_FIELDS)
            if isinstance(node, FieldNode):
                self._add_field(node, scope)
            elif fragment := self._fragment_of(node):
                type_name = fragment.type_condition.name.value if fragment.type_condition else scope.type_name
                self.add(fragment.selection_set, replace(scope, type_name=type_name))

    def _fragment_of(self, node: SelectionNode) -> FragmentDefinitionNode | InlineFragmentNode | None:
        if isinstance(node, FragmentSpreadNode):
            return self.fragments.get(node.name.value)
        return node if isinstance(node, InlineFragmentNode) else None

    def _add_field(self, node: FieldNode, scope: SelectionScope) -> None:
        name = node.name.value
        if node.alias:
            self.aliases += 1
            _check_limit("aliases", self.aliases, MAX_ALIASES)
        if not scope.is_introspection:
            _check_limit("levels of depth", scope.depth, MAX_DEPTH)
        if name == "contentHtml":
            self.content_uses += scope.page_count
            _check_limit("uses of contentHtml", self.content_uses, MAX_CONTENT_USES)

        cost, type_name = self.table.get((scope.type_name, name), UNKNOWN_FIELD)
        page_size = scope.page_size
        if cost.default_page_size:
            page_size = self._requested_page_size(node) or cost.default_page_size
        rows = cost.rows
        if cost.is_nested_listing:
            rows += max(page_size, MIN_NESTED_LISTING_ROWS)
        if name == "edges":
            rows += page_size
        self.rows += scope.times_resolved * rows
        _check_limit("rows", self.rows, MAX_ROWS)

        if node.selection_set:
            items = page_size if name in PAGE_ITEM_FIELDS else cost.items
            inner_scope = SelectionScope(
                type_name=type_name,
                depth=scope.depth + 1,
                is_introspection=scope.is_introspection or name.startswith("__"),
                times_resolved=scope.times_resolved * items,
                page_size=page_size,
                page_count=scope.times_resolved if cost.is_nested_listing else scope.page_count,
            )
            self.add(node.selection_set, inner_scope)

    def _requested_page_size(self, node: FieldNode) -> int | None:
        """Returns the size that the field's arguments ask for, within the sizes that a resolver would accept."""
        for argument in node.arguments or ():
            if argument.name.value not in PAGE_SIZE_ARGUMENTS:
                continue
            size = value_from_ast_untyped(argument.value, self.variables)
            if isinstance(size, int | float) and abs(size) < MAX_PLAUSIBLE_SIZE:  # This rules out infinity and NaN.
                return min(max(int(size), 1), MAX_LIMIT)
        return None


def check_cost(document: DocumentNode, variables: Mapping[str, Any], table: CostTable) -> None:
    """Raises Refusal if any operation in the document passes a limit."""
    fragments = {node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)}
    for node in document.definitions:
        if isinstance(node, OperationDefinitionNode):
            counter = CostCounter(table, fragments, {**_default_variables(node), **variables})
            root_type_name = node.operation.value.title()
            counter.add(node.selection_set, SelectionScope(root_type_name))


def _default_variables(operation: OperationDefinitionNode) -> dict[str, Any]:
    defaults = {}
    for definition in operation.variable_definitions or ():
        if definition.default_value:
            defaults[definition.variable.name.value] = value_from_ast_untyped(definition.default_value)
    return defaults


def _check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise Refusal(f"A query may have at most {limit} {what}.", Code.TOO_COSTLY)
