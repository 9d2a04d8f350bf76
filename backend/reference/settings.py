"""Describes the environment variables."""

from typing import Any

from backend.environment import Variable
from backend.reference.markdown import code, table
from backend.variables import declared_variables


def settings_table() -> str:
    rows = [(code(variable.name), _default(variable), variable.description) for variable in declared_variables()]
    return table(("Variable", "Default", "Meaning"), rows)


def _default(variable: Variable[Any]) -> str:
    if variable.default_in_words:
        return variable.default_in_words
    return code(variable.default) if variable.default else "None"
