"""Parses and writes OPML.

No XML parser is used to read it, because feed readers export it with bare ampersands, quotes and HTML in attributes.
"""

import html
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aggregator.core.text import clean_line
from aggregator.feeds.html.text import plain_title
from aggregator.feeds.html.tokens import unescape
from aggregator.rules.blogrolls.results import Fault, ListedBlog, ListPart, Record, Skipped

NAMESPACE = "urn:blogwire:list"  # The fields that OPML has no attribute for are written in this namespace.
_ATTRIBUTE_BY_FIELD = {"feed_url": "xmlUrl", "url": "htmlUrl", "description": "description", "language": "language"}
_MAX_FOLDER_DEPTH = 20
_MAX_FOLDER_NAME_LENGTH = 500
_MAX_DESCRIPTION_LENGTH = 20_000
_MAX_QUOTED_NAME_LENGTH = 100

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# A ">" may stand inside an attribute, so an outline's tag is taken to run until the next tag of OPML's own.
_OUTLINE_TAG = re.compile(
    r"<(?P<slash>/?)outline\b(?P<rest>(?:[^<]++|<(?!/?(?:outline|body|opml)\b))*+)", re.IGNORECASE
)
_OUTLINE_END_TAG = "</outline"
_END_OF_DOCUMENT = re.compile(r"</opml\s*>|<opml[^<>]*/>", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""
    (?<![\w:.-]) (?P<name>[\w:.-]++) \s*+=\s*+
    (?:
        (?P<quote>["']) (?P<quoted>.*?)
        # A quote ends the value only if another attribute, or the end of the tag, follows it.
        (?: (?P=quote) (?=\s*+ (?: [\w:.-]++\s*+= | (?:(?<=\s)\w++\s*+)?/?> )) | \Z )
        | (?P<bare>[^\s>]*+)
    )
    """,
    re.DOTALL | re.VERBOSE,
)


def parse_opml(text: str) -> Iterator[ListPart]:
    """Yields a record for each outline with an address. The folders around an outline are its groups."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)  # This keeps the lines' numbers.
    folders: list[str] = []
    line = 1
    position = 0
    for tag in _OUTLINE_TAG.finditer(text):
        line += text.count("\n", position, tag.start())
        position = tag.start()
        if tag["slash"]:
            if folders:
                folders.pop()
            continue
        source = tag["rest"].rstrip()
        if tag.end() == len(text) and not source.endswith(">"):
            break  # The file is cut off in the middle of this tag.

        attributes = _parse_attributes(source)
        title = attributes.pop("title", "").strip()
        shown_text = attributes.pop("text", "").strip()
        outline_type = attributes.pop("type", "").strip().lower()
        name = title or shown_text
        feed_url = attributes.get("xmlurl", "").strip() or attributes.get("url", "").strip()
        closes_itself = source.endswith("/>")
        is_leaf = closes_itself or text[tag.end() : tag.end() + len(_OUTLINE_END_TAG)].lower() == _OUTLINE_END_TAG

        where = f"line {line}"
        if outline_type == "include":
            yield Skipped(where, "It points to another list, which is not fetched.")
        elif feed_url or (is_leaf and attributes.get("htmlurl")):
            yield Record(where, _columns(attributes, name, folders))
        elif is_leaf:
            yield _empty_outline(where, name)
        if not closes_itself:
            folders.append("" if feed_url else name[:_MAX_FOLDER_NAME_LENGTH])

    if not _END_OF_DOCUMENT.search(text):
        last_line = text.count("\n") + 1
        reason = "The file is cut off here: any blogs after this point are missing."
        yield Skipped(f"line {last_line}", reason, Fault.LIST)


def _parse_attributes(source: str) -> dict[str, str]:
    """Returns an outline's attributes, with names in lower case. The first of a name wins."""
    matches = _ATTRIBUTE.findall(source)
    return {name.lower(): unescape(quoted or bare) for name, _, quoted, bare in reversed(matches)}


def _columns(attributes: dict[str, str], name: str, folders: list[str]) -> dict[str, str | list[str]]:
    columns = {key.removeprefix("blogwire:"): value for key, value in attributes.items() if key != "version"}
    # Feed readers copy a feed's description into their exports with its HTML.
    description = plain_title(columns.get("description", "")[:_MAX_DESCRIPTION_LENGTH])
    groups = [folder for folder in folders[:_MAX_FOLDER_DEPTH] if folder]
    return {**columns, "description": description, "name": name, "groups": groups}


def _empty_outline(where: str, written_name: str) -> Skipped:
    name = clean_line(written_name)
    reason = f"The outline “{name[:_MAX_QUOTED_NAME_LENGTH]}” has no feed address and no blogs in it."
    return Skipped(where, reason, entry=ListedBlog("", name))


def write_opml(blogs: Iterable[ListedBlog], title: str) -> bytes:
    """Returns an OPML document, in which a blog appears once in the folder of each of its groups."""
    root = Element("opml", {"version": "2.0", "xmlns:blogwire": NAMESPACE})
    head = SubElement(root, "head")
    SubElement(head, "title").text = title
    body = SubElement(root, "body")
    folders = {"": body}
    for blog in blogs:
        attributes = _outline_attributes(blog)
        groups = [clean_line(group) for group in blog.groups]
        for group in groups or [""]:
            if group not in folders:
                folders[group] = SubElement(body, "outline", text=group, title=group)
            SubElement(folders[group], "outline", attributes)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _outline_attributes(blog: ListedBlog) -> dict[str, str]:
    name = clean_line(blog.name)
    attributes = {"type": "rss", "text": name, "title": name}
    for field, value in blog.said().items():
        if field not in ("name", "groups"):
            attribute = _ATTRIBUTE_BY_FIELD.get(field, f"blogwire:{field}")
            attributes[attribute] = ", ".join(value) if isinstance(value, list) else str(value)
    if plain_title(blog.description) != blog.description:  # The description is text, but would be read back as HTML.
        attributes["description"] = html.escape(blog.description, quote=False)
    return attributes
