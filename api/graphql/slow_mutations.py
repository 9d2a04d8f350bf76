"""Keeps the mutations that may wait on another server on the gateway's slow threads, one to an operation.

A slow thread has no deadline. So an operation gets one only if a slow mutation is all that it runs, and it can then
hold the thread no longer than the same request to REST. A slow mutation that is sent in any other way is refused.
"""

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    OperationType,
    get_operation_ast,
)

from aggregator.core.error_codes import Code
from aggregator.core.errors import Refusal
from api.graphql.cost import UNKNOWN_FIELD, CostTable
from api.policies import Work

MAX_PARSED_ON_EVENT_LOOP_CHARACTERS = 4096  # The gateway does not look into a longer document.


def is_one_slow_mutation(document: DocumentNode, operation_name: str | None, table: CostTable) -> bool:
    names = _mutations_run(document, operation_name)
    return len(names) == 1 and _is_slow(names[0], table)


def refuse_unless_run_as_slow(document: DocumentNode, operation_name: str | None, table: CostTable, work: Work) -> None:
    """Raises Refusal if the operation has a slow mutation, but the gateway took it for another kind of work."""
    for name in _mutations_run(document, operation_name):
        if _is_slow(name, table) and work != Work.SLOW:
            message = (
                f"{name} must be the only mutation of its operation, in a document of at most "
                f"{MAX_PARSED_ON_EVENT_LOOP_CHARACTERS} characters. Among several operations, name it in operationName."
            )
            raise Refusal(message, Code.TOO_COSTLY)


def _is_slow(name: str, table: CostTable) -> bool:
    return table.get(("Mutation", name), UNKNOWN_FIELD).cost.is_slow


def _mutations_run(document: DocumentNode, operation_name: str | None) -> list[str]:
    """Returns the name of each mutation that the operation runs. The document need not be valid."""
    operation = get_operation_ast(document, operation_name)
    if operation is None or operation.operation != OperationType.MUTATION:
        return []
    fragments = {node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)}
    names = []
    waiting = list(operation.selection_set.selections)
    while waiting:
        node = waiting.pop()
        if isinstance(node, FieldNode) and node.name.value != "__typename":
            names.append(node.name.value)
        elif isinstance(node, InlineFragmentNode):
            waiting.extend(node.selection_set.selections)
        elif isinstance(node, FragmentSpreadNode) and node.name.value in fragments:
            fragment = fragments.pop(node.name.value)  # A fragment runs once, however often it is spread.
            waiting.extend(fragment.selection_set.selections)
    return names
