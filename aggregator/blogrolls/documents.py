"""Records in JSON, YAML or TOML: as a list or under their keys, at the top or inside something else."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from typing import Any

import yaml

from aggregator.blogrolls.columns import INHERITED, names_an_address, plain_name
from aggregator.blogrolls.results import Finding, ListedBlog, ListError, Record, Unused

DEEPEST = 20
_SETTINGS = ("planet", "site", "meta", "metadata", "config", "settings", "default", "defaults")
_TOO_DEEP = "It is nested too deeply to be a list of blogs."


def load_json(text: str) -> Any:
    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise ListError(f"An object gives “{Counter(key for key, _ in pairs).most_common(1)[0][0][:100]}” twice.")
        return found

    try:
        document = json.loads(text, object_pairs_hook=checked, strict=False)
    except ValueError as error:
        raise ListError(f"The JSON is broken: {error}.") from None
    except RecursionError:
        raise ListError(_TOO_DEEP) from None
    if isinstance(document, dict) and "jsonfeed.org" in str(document.get("version")):
        raise ListError("This is a feed, not a list of blogs.")
    return document


def load_yaml(text: str) -> Any:
    """From the parser's events, since PyYAML's own tree would take twenty times the size of the file."""
    events, anchors = yaml.parse(text, yaml.CBaseLoader), dict[str, Any]()
    try:
        values = (_yaml_value(it, events, anchors, 1) for it in events if isinstance(it, yaml.NodeEvent))
        documents = list(filter(None, values))
    except yaml.YAMLError as error:
        why = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise ListError(f"The YAML is broken: {why}.") from None
    return documents[0] if len(documents) == 1 else documents


def _yaml_value(first: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """Every scalar stays text, so that Norwegian is `no` and not false."""
    value: Any
    if isinstance(first, yaml.AliasEvent):
        if first.anchor not in anchors:
            raise ListError(f"Line {_line(first)}: nothing before it is named &{first.anchor}. Are quotes missing?")
        return anchors[first.anchor]
    if isinstance(first, yaml.ScalarEvent):
        value = None if not first.style and first.value in ("~", "null", "Null", "NULL") else first.value
    elif depth > DEEPEST:
        raise ListError(_TOO_DEEP)
    else:
        inside = takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)
        value = [_yaml_value(event, events, anchors, depth + 1) for event in inside]
        value = _yaml_mapping(value[::2], value[1::2], first) if isinstance(first, yaml.MappingStartEvent) else value
    if first.anchor:
        anchors[first.anchor] = value
    return value


def _yaml_mapping(keys: list[Any], values: list[Any], first: Any) -> dict[Any, Any]:
    if any(isinstance(key, list | dict) for key in keys):
        raise ListError(f"Line {_line(first)}: a list or a mapping stands where a name should. Are quotes missing?")
    if len(mapping := dict(zip(keys, values, strict=True))) < len(keys):
        twice = str(Counter(keys).most_common(1)[0][0])[:100]
        raise ListError(f"Line {_line(first)}: this entry gives “{twice}” twice. Is a dash missing?")
    merged = mapping.pop("<<", None)
    return merged | mapping if isinstance(merged, dict) else mapping


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def load_toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ListError(f"The TOML is broken: {error}.") from None
    except RecursionError:
        raise ListError(_TOO_DEEP) from None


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
        elif _is_record(node, key, depth):
            named = {"feed_url" if "://" in key else "key": key}
            yield defaults | named | {str(name): _flat(value) for name, value in node.items()}
        else:
            yield from _inside(node, defaults, seen, depth)


def _inside(node: dict[Any, Any], defaults: dict[str, Any], seen: set[int], depth: int) -> Iterator[Any]:
    """Of a mapping that holds records. Its own topic rules are their defaults."""
    if all(isinstance(it, str) and "://" in it for it in node.values()):
        yield from (defaults | {"name": str(name), "url": url} for name, url in node.items())
        return
    settings, holders = dict[Any, Any](), {}
    for name, value in node.items():
        if plain_name(str(name)) in _SETTINGS and isinstance(value, dict) and not _holds_records(value):
            settings |= value
        elif isinstance(value, list | dict) and plain_name(str(name)) not in INHERITED:
            holders[str(name)] = value
        else:
            settings[name] = value
    inherited = {str(name): _flat(it) for name, it in settings.items() if plain_name(str(name)) in INHERITED}
    for name, value in settings.items():
        if "://" in str(name):
            yield defaults | inherited | {"feed_url": name, "name": _flat(value)}
        elif name not in inherited:
            yield Unused(str(name))
    for name, value in holders.items():
        yield from _walk(value, name, defaults | inherited, seen, depth + 1)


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


def write_yaml(blogs: Iterable[ListedBlog]) -> str:
    """One record at a time, which keeps PyYAML's tree small."""
    records = (
        yaml.dump([blog.said()], Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=10_000)
        for blog in blogs
    )
    return "".join(records) or "[]\n"
