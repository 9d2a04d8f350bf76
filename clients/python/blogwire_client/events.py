"""Reads Blogwire's server-sent events."""

from collections.abc import Iterable, Iterator


def events(lines: Iterable[bytes]) -> Iterator[dict[bytes, bytes]]:
    """Yields the fields of each event. An event that a broken connection cut short is left out."""
    fields: dict[bytes, bytes] = {}
    for line in lines:
        if line.strip():
            name, _, value = line.partition(b":")
            fields[name] = value.strip()
        else:
            yield fields
            fields = {}
