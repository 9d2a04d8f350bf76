"""JSON, YAML and TOML, read into lists and mappings; and writing YAML."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

import yaml

from aggregator.rules.blogrolls.records import DEEPEST
from aggregator.rules.blogrolls.results import ListedBlog, ListError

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


def write_yaml(blogs: Iterable[ListedBlog]) -> str:
    """One record at a time, which keeps PyYAML's tree small."""
    records = (
        yaml.dump([blog.said()], Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=10_000)
        for blog in blogs
    )
    return "".join(records) or "[]\n"
