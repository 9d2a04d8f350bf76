"""Reading Blogwire's server-sent events."""

from collections.abc import Iterable, Iterator


def events(lines: Iterable[bytes]) -> Iterator[dict[bytes, bytes]]:
    """The fields of each event. One that a broken connection cut short is left out."""
    fields: dict[bytes, bytes] = {}
    for line in lines:
        if line.strip():
            name, _, value = line.partition(b":")
            fields[name] = value.strip()
        else:
            yield fields
            fields = {}
