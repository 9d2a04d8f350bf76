"""Finding the members in a JSON, YAML or TOML document: in a list or under their keys, at any depth."""

from collections.abc import Iterator
from enum import IntEnum, auto
from itertools import count, islice
from typing import Any

from aggregator.rules.blogrolls.columns import INHERITED, names_an_address, plain_name
from aggregator.rules.blogrolls.results import Finding, Record, Unused

DEEPEST = 20
_SETTINGS = ("planet", "site", "meta", "metadata", "config", "settings", "default", "defaults")


class _Shape(IntEnum):
    """What a part of a document is. The later ones are more like a list of members."""

    NO_ADDRESS = auto()
    SETTINGS = auto()  # the planet's, with feeds among them
    SINGLE = auto()  # one thing, described
    BY_NAME = auto()  # names, each with an address
    MANY = auto()  # records or addresses, in a list or under their keys


def read_document(document: Any) -> Iterator[Finding]:
    numbers = count(1)
    for found in _walk(document, "", {}, set(), 0):
        yield found if isinstance(found, Unused) else Record(f"entry {next(numbers)}", found)


def _walk(node: Any, key: str, defaults: dict[str, Any], seen: set[int], depth: int) -> Iterator[Any]:
    """Each record's columns, and what else is there. YAML can name one part many times, and it is read once."""
    if isinstance(node, str) and (depth == 1 or "://" in node):
        yield defaults | {"url": node}
    elif not isinstance(node, list | dict):
        yield from [Unused(key or "a value that is no record")] if node is not None else []
    elif id(node) not in seen and depth <= DEEPEST:
        seen.add(id(node))
        if isinstance(node, list):
            for item in node:
                yield from _walk(item, "" if isinstance(item, dict) else key, defaults, seen, depth + 1)
        elif _is_record(node, key, depth) and not _is_settings(key, node):
            named = {"feed_url" if "://" in key else "key": key}
            yield defaults | named | {str(name): _flat(value) for name, value in node.items()}
        else:
            yield from _inside(node, defaults, seen, depth)


def _inside(node: dict[Any, Any], defaults: dict[str, Any], seen: set[int], depth: int) -> Iterator[Any]:
    """Of a mapping that holds records. Its own topic rules are their defaults."""
    if all(isinstance(it, str) and "://" in it for it in node.values()):
        yield from (defaults | {"name": str(name), "url": url} for name, url in node.items())
        return
    holders = _holders_of_members(node, depth)
    settings = dict[Any, Any]()
    for name, value in node.items():
        if name in holders:
            continue
        if _is_settings(name, value):
            for inner, part in value.items():
                is_own_feed = "://" in str(inner)
                settings[name if is_own_feed else inner] = part
        else:
            settings[name] = value
    inherited = {str(name): _flat(it) for name, it in settings.items() if plain_name(str(name)) in INHERITED}
    for name, value in settings.items():
        if "://" in str(name):
            yield defaults | inherited | {"feed_url": name, "name": _flat(value)}
        elif name not in inherited:
            yield Unused(str(name))
    for name, value in holders.items():
        yield from _walk(value, str(name), defaults | inherited, seen, depth + 1)


def _holders_of_members(node: dict[Any, Any], depth: int) -> dict[Any, Any]:
    """Chooses the parts of a mapping that are read for members.

    A document may describe the planet itself, with its own feeds, in an object beside its members. So an object is
    left out where something beside it is more like a list of members. A list is always read.
    """
    parts = {
        name: value
        for name, value in node.items()
        if isinstance(value, list | dict) and plain_name(str(name)) not in INHERITED
    }
    shapes = {name: _shape(str(name), value, depth + 1) for name, value in parts.items()}
    best = max(shapes.values(), default=_Shape.NO_ADDRESS)
    # Among single records, one with no address is read too, so that it is reported as skipped.
    wanted = (best, _Shape.NO_ADDRESS) if best == _Shape.SINGLE else (best,)
    holders = {}
    for name, value in parts.items():
        if _is_settings(name, value):
            is_read = shapes[name] == best == _Shape.SETTINGS
        else:
            is_read = isinstance(value, list) or shapes[name] in wanted
        if is_read:
            holders[name] = value
    return holders


def _shape(name: str, value: list[Any] | dict[Any, Any], depth: int) -> _Shape:
    if isinstance(value, list):
        return _Shape.MANY if any(map(_has_address, value[:100])) else _Shape.NO_ADDRESS
    if _is_settings(name, value):
        return _Shape.SETTINGS if _holds_records(value) else _Shape.NO_ADDRESS
    if "://" in name:
        return _Shape.SINGLE
    if not _has_address(value):
        return _Shape.NO_ADDRESS
    if _is_record(value, name, depth):
        return _Shape.SINGLE
    if all(isinstance(part, str) for part in value.values()):
        return _Shape.BY_NAME
    has_list = any(isinstance(part, list) and _has_address(part) for part in value.values())
    has_details = any(isinstance(part, str) and "://" not in str(key) for key, part in value.items())
    return _Shape.SINGLE if has_details and not has_list else _Shape.MANY


def _has_address(value: Any, levels: int = 4) -> bool:
    """Looks at only the first few parts of each level, since YAML can repeat them without end."""
    if isinstance(value, str):
        return "://" in value
    if not levels or not isinstance(value, list | dict):
        return False
    if isinstance(value, list):
        return any(_has_address(part, levels - 1) for part in value[:5])
    return any(
        "://" in str(name) or (isinstance(part, str) and names_an_address(str(name))) or _has_address(part, levels - 1)
        for name, part in islice(value.items(), 10)
    )


def _is_settings(name: Any, value: Any) -> bool:
    return isinstance(value, dict) and plain_name(str(name)) in _SETTINGS


def _is_record(node: dict[Any, Any], key: str, depth: int) -> bool:
    has_address = "://" in key or any(isinstance(it, str) and names_an_address(str(name)) for name, it in node.items())
    if depth and has_address:
        return True
    is_by_name = len(node) > 1 and all(isinstance(it, str) and "://" in it for it in node.values())
    return not _holds_records(node) and (has_address or (bool(depth) and not is_by_name))


def _holds_records(node: dict[Any, Any]) -> bool:
    def is_one(value: Any) -> bool:
        return isinstance(value, dict) or (isinstance(value, str) and "://" in value)

    return any(
        "://" in str(name) or (any(map(is_one, it[:5])) if isinstance(it, list) else isinstance(it, dict))
        for name, it in node.items()
    )


def _flat(value: Any) -> Any:
    """No column has more than one level, and what YAML repeats below that could be without end."""

    def leaf(inner: Any) -> Any:
        return [] if isinstance(inner, list | dict) else inner

    if isinstance(value, dict):
        return {name: leaf(value[name]) for name, _ in zip(value, range(100), strict=False)}
    return list(map(leaf, value[:1000])) if isinstance(value, list) else value
