"""Writes the few pieces of Markdown that the generated tables need."""

from collections.abc import Iterable, Sequence


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row(headings), "|" + "---|" * len(headings)]
    lines.extend(_row(cells) for cells in rows)
    return "\n".join(lines)


def code(value: object) -> str:
    return f"`{value}`"


def code_list(values: Iterable[object]) -> str:
    return ", ".join(code(value) for value in values)


def sentence(text: str) -> str:
    """Returns the text on one line, with a capital letter and a full stop. Empty text stays empty."""
    text = " ".join(text.split())
    if not text:
        return ""
    return text[0].upper() + text[1:].removesuffix(".") + "."


def _row(cells: Sequence[str]) -> str:
    escaped = [cell.replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"
