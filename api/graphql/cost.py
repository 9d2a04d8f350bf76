"""Bounding an operation's size from its text alone, before it is validated or run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    OperationDefinitionNode,
    SelectionSetNode,
    value_from_ast_untyped,
)

from aggregator.core.errors import Refusal
from aggregator.queries import related, stories
from aggregator.queries.listings.paging import DEFAULT_LIMIT, MOST_LIMIT

MOST_TOKENS = 2000
MOST_FIELDS = 400  # with fragments spread out
MOST_DEPTH = 8  # introspection aside, which graphql-core bounds
MOST_ALIASES = 15
MOST_CONTENTS = 3
MOST_ROWS = 1000
LISTING = 20  # rows that a listing is as costly as, at least
# Rows that a field reads, or is as costly as. A connection reads as many as it is asked for.
ROWS = {"polls": 20, "post": 1, "changes": 100, "lists": 50}
ROWS |= dict.fromkeys(("readMarks", "saved", "following", "muted"), 100)
ROWS |= dict.fromkeys(("stats", "timeseries", "topics", "categories", "languages", "groups", "unread"), 100)
ROWS |= dict.fromkeys(("tags", "archive", "related", "stories", "randomPost"), 100)
# Plain lists of posts, and how many they may hold.
LISTS = {"related": related.MOST_LIMIT, "stories": stories.MOST_LIMIT * stories.MOST_POSTS}


class Place(NamedTuple):
    """Where a selection stands."""

    parent: str = ""
    depth: int = 1
    times: int = 1  # that it is resolved
    page: int = 1  # the size of the connection that it is in
    pages: int = 1  # how many such connections there are


@dataclass
class Cost:
    fragments: Mapping[str, FragmentDefinitionNode]
    variables: dict[str, Any]
    fields: int = 0
    aliases: int = 0
    rows: int = 0
    contents: int = 0

    def add(self, selections: SelectionSetNode, place: Place) -> None:
        for node in selections.selections:
            self.fields += 1
            _bound("fields", self.fields, MOST_FIELDS)
            if isinstance(node, FieldNode):
                self._add_field(node, place)
                continue
            fragment = self.fragments.get(node.name.value) if isinstance(node, FragmentSpreadNode) else node
            if inner := getattr(fragment, "selection_set", None):
                self.add(inner, place)

    def _add_field(self, node: FieldNode, place: Place) -> None:
        name, (parent, depth, times, page, pages) = node.name.value, place
        self.aliases += node.alias is not None
        _bound("aliases", self.aliases, MOST_ALIASES)
        _bound("levels of depth", depth, MOST_DEPTH)
        self.contents += pages if name == "contentHtml" else 0
        _bound("uses of contentHtml", self.contents, MOST_CONTENTS)
        if not node.selection_set:
            return
        if name in ("posts", "blogs", "changes"):
            page = self._page_size(node, MOST_LIMIT if name == "changes" else DEFAULT_LIMIT)
        if name == "posts" and parent in ("node", "blog"):  # a blog's, which is a listing for each
            pages = times
            self.rows += times * max(page, LISTING)
        many = page if name in ("edges", "results") else LISTS.get(name, 1)
        self.rows += times * (page if name == "edges" else ROWS.get(name, 0))
        _bound("rows", self.rows, MOST_ROWS)
        depth = -MOST_FIELDS if name.startswith("__") else depth + 1
        self.add(node.selection_set, Place(name, depth, times * many, page, pages))

    def _page_size(self, node: FieldNode, usual: int) -> int:
        asked = [
            value_from_ast_untyped(it.value, self.variables)
            for it in node.arguments or ()
            if it.name.value in ("first", "last", "limit")
        ]
        return next(
            (min(max(int(size), 1), MOST_LIMIT) for size in asked if isinstance(size, int | float) and abs(size) < 1e9),
            usual,
        )


def check_cost(document: DocumentNode, variables: Mapping[str, Any]) -> None:
    fragments = {it.name.value: it for it in document.definitions if isinstance(it, FragmentDefinitionNode)}
    for operation in document.definitions:
        if isinstance(operation, OperationDefinitionNode):
            defaults = {
                it.variable.name.value: value_from_ast_untyped(it.default_value)
                for it in operation.variable_definitions or ()
                if it.default_value
            }
            Cost(fragments, {**defaults, **variables}).add(operation.selection_set, Place())


def _bound(what: str, count: int, most: int) -> None:
    if count > most:
        raise Refusal(f"A query may have at most {most} {what}.")
