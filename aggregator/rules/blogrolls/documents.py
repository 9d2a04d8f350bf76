"""Parses JSON, YAML and TOML into lists and dictionaries, and writes a list of blogs as YAML."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from aggregator.rules.blogrolls.records import MAX_DEPTH
from aggregator.rules.blogrolls.results import ListedBlog, ListError

_TOO_DEEP = "It is nested too deeply to be a list of blogs."
_YAML_NULLS = ("~", "null", "Null", "NULL")
_YAML_LINE_WIDTH = 10_000
_MAX_QUOTED_KEY_LENGTH = 100


def load_json(text: str) -> Any:
    try:
        document = json.loads(text, object_pairs_hook=_json_object, strict=False)
    except ValueError as error:
        raise ListError(f"The JSON is broken: {error}.") from None
    except RecursionError:
        raise ListError(_TOO_DEEP) from None
    if isinstance(document, dict) and "jsonfeed.org" in str(document.get("version")):
        raise ListError("This is a feed, not a list of blogs.")
    return document


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Builds an object, and refuses one with a repeated key, of which `json` would silently keep only the last."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ListError(f"An object gives “{_most_repeated(key for key, _ in pairs)}” twice.")
    return mapping


def load_yaml(text: str) -> Any:
    """Builds the document from the parser's events, since PyYAML's own tree would take twenty times the file's size.

    A file with several documents is returned as a list of them.
    """
    events = yaml.parse(text, yaml.CBaseLoader)
    anchors: dict[str, Any] = {}
    documents = []
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                document = _yaml_value(event, events, anchors, depth=1)
                if document:
                    documents.append(document)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise ListError(f"The YAML is broken: {reason}.") from None
    return documents[0] if len(documents) == 1 else documents


def _yaml_value(start: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """Returns the value that begins with the `start` event, and consumes the rest of its events.

    Every scalar but null stays text, so that the code for Norwegian is `no` and not false.
    """
    if isinstance(start, yaml.AliasEvent):
        if start.anchor not in anchors:
            raise ListError(f"Line {_line(start)}: nothing before it is named &{start.anchor}. Are quotes missing?")
        return anchors[start.anchor]
    if isinstance(start, yaml.ScalarEvent):
        is_null = not start.style and start.value in _YAML_NULLS
        value = None if is_null else start.value
    else:
        value = _yaml_collection(start, events, anchors, depth)
    if start.anchor:
        anchors[start.anchor] = value
    return value


def _yaml_collection(start: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ListError(_TOO_DEEP)
    members = []
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            break
        members.append(_yaml_value(event, events, anchors, depth + 1))
    if isinstance(start, yaml.MappingStartEvent):
        return _yaml_mapping(keys=members[::2], values=members[1::2], line=_line(start))
    return members


def _yaml_mapping(keys: list[Any], values: list[Any], line: int) -> dict[Any, Any]:
    if any(isinstance(key, list | dict) for key in keys):
        raise ListError(f"Line {line}: a list or a mapping stands where a name should. Are quotes missing?")
    mapping = dict(zip(keys, values, strict=True))
    if len(mapping) < len(keys):
        raise ListError(f"Line {line}: this entry gives “{_most_repeated(keys)}” twice. Is a dash missing?")
    defaults = mapping.pop("<<", None)  # This is YAML's merge key.
    return defaults | mapping if isinstance(defaults, dict) else mapping


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _most_repeated(keys: Iterable[Any]) -> str:
    key, _ = Counter(keys).most_common(1)[0]
    return str(key)[:_MAX_QUOTED_KEY_LENGTH]


def load_toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ListError(f"The TOML is broken: {error}.") from None
    except RecursionError:
        raise ListError(_TOO_DEEP) from None


def write_yaml(blogs: Iterable[ListedBlog]) -> str:
    # Dumping one blog at a time keeps PyYAML's tree small.
    records = (
        yaml.dump([blog.said()], Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=_YAML_LINE_WIDTH)
        for blog in blogs
    )
    return "".join(records) or "[]\n"
