"""Parses a post's HTML into the tree that a browser would build, and helps to read and change that tree."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

Node = LexborNode


def parse_body(html: str) -> Node:
    """Returns a `body` element that holds the given fragment of HTML."""
    body = LexborHTMLParser(f"<!doctype html><body>{html}".encode(errors="ignore")).body
    assert body
    # The parser copies the attributes of any `body` tag inside the post onto this element.
    for name in body.attributes:
        del body.attrs[name]
    return body


def attribute(node: Node, name: str) -> str:
    return node.attrs.get(name) or ""


def all_attributes(node: Node) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def parse_style(declarations: str) -> dict[str, str]:
    """Returns CSS declarations by property, in lower case and without spaces. The last of a property wins."""
    style = {}
    without_spaces = "".join(declarations.lower().split())
    for declaration in without_spaces.split(";"):
        name, _, value = declaration.partition(":")
        style[name] = value.removesuffix("!important")
    return style


def ancestors(node: Node, limit: int) -> Iterator[Node]:
    """Yields the nearest elements around a node. A walk to the root from every node would take quadratic time."""
    for _ in range(limit):
        parent = node.parent
        if not parent or not parent.is_element_node:
            return
        yield parent
        node = parent


def new_element(same_tree_as: Node, tag: str, text: str, attributes: dict[str, str]) -> Node:
    element = same_tree_as.parser.create_node(tag)
    for name, value in attributes.items():
        element.attrs[name] = value
    element.insert_child(text)
    return element


def remove(node: Node) -> None:
    """Takes a node out of its tree. Its descendants stay valid, so a list of nodes found earlier can still be used."""
    node.decompose(recursive=False)
