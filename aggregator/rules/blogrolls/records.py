"""Finds the blogs' records in a JSON, YAML or TOML document. They may be in a list or under keys, at any depth.

With its aliases, a small YAML file can repeat one part without end. So no part is read twice, and each test of a
part's shape looks at only its first few members.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from itertools import islice
from typing import Any

from aggregator.rules.blogrolls.columns import INHERITED_COLUMNS, is_address_column, normalise_name
from aggregator.rules.blogrolls.results import ListPart, Record, Unused

Columns = dict[str, Any]

MAX_DEPTH = 20
_SAMPLED_RECORDS = 100
_SAMPLED_LEVELS = 4
_SAMPLED_LIST_ITEMS = 5
_SAMPLED_MAPPING_ITEMS = 10
_MAX_LIST_ITEMS_IN_COLUMN = 1000
_MAX_MAPPING_ITEMS_IN_COLUMN = 100
_SETTINGS_KEYS = ("planet", "site", "meta", "metadata", "config", "settings", "default", "defaults")


class _Shape(IntEnum):
    """Classifies a part of a document. The greater its shape, the more a part looks like the list of blogs."""

    NO_ADDRESS = auto()
    SETTINGS = auto()  # The part is the planet's settings, with feeds among them.
    SINGLE = auto()  # The part describes one thing.
    BY_NAME = auto()  # The part maps names to addresses.
    MANY = auto()  # The part holds records or addresses, in a list or under keys.


def find_records(document: Any) -> Iterator[ListPart]:
    record_count = 0
    for found in _walk(document, key="", defaults={}, seen=set(), depth=0):
        if isinstance(found, Unused):
            yield found
        else:
            record_count += 1
            yield Record(f"entry {record_count}", found)


def _walk(node: Any, key: str, defaults: Columns, seen: set[int], depth: int) -> Iterator[Columns | Unused]:
    """Yields the columns of each record in a part of the document, and a report of whatever else is there.

    `key` is the key that the part stands under, and `seen` holds the ids of the parts that have been read.
    """
    if node is None:
        return
    if isinstance(node, str) and (depth == 1 or "://" in node):
        yield defaults | {"url": node}
        return
    if not isinstance(node, list | dict):
        yield Unused(key or "a value that is no record")
        return
    if id(node) in seen or depth > MAX_DEPTH:
        return
    seen.add(id(node))

    if isinstance(node, list):
        for item in node:
            item_key = "" if isinstance(item, dict) else key
            yield from _walk(item, item_key, defaults, seen, depth + 1)
    elif _is_record(node, key, depth) and not _is_settings(key, node):
        column_of_key = "feed_url" if "://" in key else "key"
        columns = {str(name): _flattened(value) for name, value in node.items()}
        yield defaults | {column_of_key: key} | columns
    else:
        yield from _walk_container(node, defaults, seen, depth)


def _walk_container(node: dict[Any, Any], defaults: Columns, seen: set[int], depth: int) -> Iterator[Columns | Unused]:
    """Walks a mapping that holds records. The mapping's own topic rules are defaults for those records."""
    if all(_is_url(value) for value in node.values()):
        for name, url in node.items():
            yield defaults | {"name": str(name), "url": url}
        return

    parts_with_blogs = _parts_with_blogs(node, depth)
    settings = _settings_among({name: value for name, value in node.items() if name not in parts_with_blogs})
    inherited = {str(name): _flattened(value) for name, value in settings.items() if _is_inherited(name)}
    for name, value in settings.items():
        if "://" in str(name):
            yield defaults | inherited | {"feed_url": name, "name": _flattened(value)}
        elif name not in inherited:
            yield Unused(str(name))
    for name, value in parts_with_blogs.items():
        yield from _walk(value, str(name), defaults | inherited, seen, depth + 1)


def _settings_among(parts: dict[Any, Any]) -> dict[Any, Any]:
    """Returns the parts with the members of any mapping of settings, such as `planet`, lifted to the top."""
    settings = {}
    for name, value in parts.items():
        if not _is_settings(name, value):
            settings[name] = value
            continue
        for inner_name, inner_value in value.items():
            # An address here is the planet's own feed. Under the outer name, it is reported and not taken for a blog.
            is_own_feed = "://" in str(inner_name)
            settings[name if is_own_feed else inner_name] = inner_value
    return settings


def _parts_with_blogs(node: dict[Any, Any], depth: int) -> dict[Any, Any]:
    """Chooses the parts of a mapping that are searched for blogs.

    A document may describe the planet itself, with its own feeds, in a mapping beside its blogs. So a mapping is left
    out if something beside it looks more like a list of blogs. A list is always searched.
    """
    parts = {name: value for name, value in node.items() if isinstance(value, list | dict) and not _is_inherited(name)}
    shapes = {name: _shape(str(name), value, depth + 1) for name, value in parts.items()}
    best_shape = max(shapes.values(), default=_Shape.NO_ADDRESS)
    wanted_shapes = {best_shape}
    if best_shape == _Shape.SINGLE:
        wanted_shapes.add(_Shape.NO_ADDRESS)  # Among single records, one with no address is to be reported as skipped.

    chosen = {}
    for name, value in parts.items():
        if _is_settings(name, value):
            is_chosen = shapes[name] == best_shape == _Shape.SETTINGS
        else:
            is_chosen = isinstance(value, list) or shapes[name] in wanted_shapes
        if is_chosen:
            chosen[name] = value
    return chosen


def _shape(name: str, value: list[Any] | dict[Any, Any], depth: int) -> _Shape:
    if isinstance(value, list):
        return _Shape.MANY if any(_holds_address(item) for item in value[:_SAMPLED_RECORDS]) else _Shape.NO_ADDRESS
    if _is_settings(name, value):
        return _Shape.SETTINGS if _holds_records(value) else _Shape.NO_ADDRESS
    if "://" in name:
        return _Shape.SINGLE
    if not _holds_address(value):
        return _Shape.NO_ADDRESS
    if _is_record(value, name, depth):
        return _Shape.SINGLE
    if all(isinstance(part, str) for part in value.values()):
        return _Shape.BY_NAME
    has_list = any(isinstance(part, list) and _holds_address(part) for part in value.values())
    has_details = any(isinstance(part, str) and "://" not in str(key) for key, part in value.items())
    return _Shape.SINGLE if has_details and not has_list else _Shape.MANY


def _holds_address(value: Any, levels: int = _SAMPLED_LEVELS) -> bool:
    if isinstance(value, str):
        return _is_url(value)
    if levels == 0:
        return False
    if isinstance(value, list):
        return any(_holds_address(item, levels - 1) for item in value[:_SAMPLED_LIST_ITEMS])
    if isinstance(value, dict):
        for name, part in islice(value.items(), _SAMPLED_MAPPING_ITEMS):
            if "://" in str(name) or _is_address_cell(name, part) or _holds_address(part, levels - 1):
                return True
    return False


def _is_record(node: dict[Any, Any], key: str, depth: int) -> bool:
    """Returns whether a mapping describes one blog, as opposed to holding several."""
    has_address = "://" in key or any(_is_address_cell(name, value) for name, value in node.items())
    if depth == 0:
        return has_address and not _holds_records(node)
    if has_address:
        return True
    maps_names_to_urls = len(node) > 1 and all(_is_url(value) for value in node.values())
    return not maps_names_to_urls and not _holds_records(node)


def _holds_records(node: dict[Any, Any]) -> bool:
    for name, value in node.items():
        if "://" in str(name) or isinstance(value, dict):
            return True
        if isinstance(value, list):
            sample = value[:_SAMPLED_LIST_ITEMS]
            if any(isinstance(item, dict) or _is_url(item) for item in sample):
                return True
    return False


def _is_settings(name: Any, value: Any) -> bool:
    return isinstance(value, dict) and normalise_name(str(name)) in _SETTINGS_KEYS


def _is_inherited(name: Any) -> bool:
    return normalise_name(str(name)) in INHERITED_COLUMNS


def _is_address_cell(name: Any, value: Any) -> bool:
    return isinstance(value, str) and is_address_column(str(name))


def _is_url(value: Any) -> bool:
    return isinstance(value, str) and "://" in value


def _flattened(value: Any) -> Any:
    """Returns a column's value cut to one level. No column needs more, and YAML's aliases could nest without end."""
    if isinstance(value, dict):
        members = islice(value.items(), _MAX_MAPPING_ITEMS_IN_COLUMN)
        return {name: _emptied_if_nested(member) for name, member in members}
    if isinstance(value, list):
        return [_emptied_if_nested(item) for item in value[:_MAX_LIST_ITEMS_IN_COLUMN]]
    return value


def _emptied_if_nested(value: Any) -> Any:
    return [] if isinstance(value, list | dict) else value
