"""Describes the codes of errors."""

from aggregator.core.error_codes import Code
from backend.reference.markdown import code, table


def error_codes_table() -> str:
    return table(("Code", "Meaning"), [(code(error_code), error_code.meaning) for error_code in Code])
