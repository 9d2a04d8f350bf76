"""Fills in the generated parts of the reference's pages.

A page marks each such part with `<!-- generated: NAME -->` above it and `<!-- end generated -->` below it.
"""

import re
from collections.abc import Callable
from functools import partial

from aggregator.queries.listings.filters import BlogFilter, PostFilter
from backend.reference.commands import command_sections
from backend.reference.errors import error_codes_table
from backend.reference.filters import filters_table
from backend.reference.rest import endpoints_table, fields_table
from backend.reference.settings import settings_table
from backend.reference.tasks import tasks_table

GENERATORS: dict[str, Callable[[], str]] = {
    "settings": settings_table,
    "commands": command_sections,
    "tasks": tasks_table,
    "endpoints": endpoints_table,
    "error codes": error_codes_table,
    "post filters": partial(filters_table, PostFilter),
    "blog filters": partial(filters_table, BlogFilter),
    "post fields": partial(fields_table, "Post"),
    "blog fields": partial(fields_table, "Blog"),
}
GENERATED_PART = re.compile(r"<!-- generated: (?P<name>[a-z ]+) -->\n.*?<!-- end generated -->", re.DOTALL)


def regenerate(page: str) -> str:
    """Returns the page's text with each generated part brought up to date."""
    return GENERATED_PART.sub(_generate_part, page)


def _generate_part(match: re.Match[str]) -> str:
    name = match["name"]
    return f"<!-- generated: {name} -->\n\n{GENERATORS[name]()}\n\n<!-- end generated -->"
