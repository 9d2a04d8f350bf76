"""A post's HTML as a browser would build it."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

Node = LexborNode


def parse(html: str) -> Node:
    """The `body` that holds it."""
    body = LexborHTMLParser(f"<!doctype html><body>{html}".encode(errors="ignore")).body
    assert body
    for name in body.attributes:  # from a `body` tag within the post
        del body.attrs[name]
    return body


def attribute(node: Node, name: str) -> str:
    return node.attrs.get(name) or ""


def style_of(declarations: str) -> dict[str, str]:
    """In lower case, and without spaces. The last of a name wins."""
    pairs = (declaration.partition(":") for declaration in "".join(declarations.lower().split()).split(";"))
    return {name: value.removesuffix("!important") for name, _, value in pairs}


def ancestors(node: Node, most: int) -> Iterator[Node]:
    """Only the nearest, since a walk to the root from every node would take quadratic time."""

    def upwards(node: Node) -> Iterator[Node]:
        while (parent := node.parent) and parent.is_element_node:
            yield (node := parent)

    return islice(upwards(node), most)


def element(beside: Node, tag: str, text: str, attributes: dict[str, str]) -> Node:
    """A new one, for the same tree."""
    made = beside.parser.create_node(tag)
    for name, value in attributes.items():
        made.attrs[name] = value
    made.insert_child(text)
    return made


def remove(node: Node) -> None:
    """What is inside it stays alive, so a list of nodes that was found earlier can still be walked."""
    node.decompose(recursive=False)
