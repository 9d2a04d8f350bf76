"""Describes the filters and sort orders of listings."""

from aggregator.core.parameters import Parameter, Parameters
from backend.reference.markdown import code, code_list, sentence, table

TYPE_NAMES = {bool: "`true` or `false`", int: "Number"}


def filters_table(filters: type[Parameters]) -> str:
    rows = []
    for name, parameter in filters.declared().items():
        rows.append((code(name), _values(parameter), sentence(parameter.description)))
    return table(("Parameter", "Value", "Meaning"), rows)


def _values(parameter: Parameter) -> str:
    kind = parameter.kind
    values = code_list(kind.choices) or TYPE_NAMES.get(kind.type, "Text")
    return f"{values} (one or more)" if parameter.many else values
