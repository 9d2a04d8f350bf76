"""OPML, which readers export with bare ampersands, quotes and HTML in attributes that no XML parser accepts."""

import html
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aggregator.core.text import clean_line
from aggregator.feeds.html.text import headline
from aggregator.feeds.html.tokens import unescape
from aggregator.rules.blogrolls.results import Fault, Finding, ListedBlog, Record, Skipped

NAMESPACE = "urn:blogwire:list"  # for the fields that OPML has no attribute for
_ATTRIBUTES = {"feed_url": "xmlUrl", "url": "htmlUrl", "description": "description", "language": "language"}
_DEEPEST = 20
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_OUTLINE = re.compile(r"<(/?)outline\b((?:[^<]++|<(?!/?(?:outline|body|opml)\b))*+)", re.IGNORECASE)
# A quote ends a value only where another attribute or the end of the tag follows.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:(["'])(.*?)(?:\2(?=\s*+(?:[\w:.-]++\s*+=|(?:(?<=\s)\w++\s*+)?/?>))|\Z)|([^\s>]*+))""",
    re.DOTALL,
)


def read_opml(text: str) -> Iterator[Finding]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    folders: list[str] = []
    line, position = 1, 0
    for outline in _OUTLINE.finditer(text):
        line += text.count("\n", position, outline.start())
        position = outline.start()
        source = outline[2].rstrip()
        if outline[1]:
            del folders[-1:]
            continue
        if outline.end() == len(text) and not source.endswith(">"):
            break
        found = {key.lower(): unescape(quoted or bare) for key, _, quoted, bare in reversed(_ATTRIBUTE.findall(source))}
        title, shown, kind = (found.pop(name, "").strip() for name in ("title", "text", "type"))
        name, where = title or shown, f"line {line}"
        address = found.get("xmlurl", "").strip() or found.get("url", "").strip()
        is_leaf = source.endswith("/>") or text[outline.end() : outline.end() + 9].lower() == "</outline"
        if kind.lower() == "include":
            yield Skipped(where, "It points to another list, which is not fetched.")
        elif address or (is_leaf and found.get("htmlurl")):
            columns = {key.removeprefix("blogwire:"): value for key, value in found.items() if key != "version"}
            # Readers copy a feed's description into their exports with its HTML.
            columns["description"] = headline(columns.get("description", "")[:20_000])
            yield Record(where, columns | {"name": name, "groups": list(filter(None, folders[:_DEEPEST]))})
        elif is_leaf:
            reason = f"The outline “{clean_line(name)[:100]}” has no feed address and no blogs in it."
            yield Skipped(where, reason, entry=ListedBlog("", clean_line(name)))
        if not source.endswith("/>"):
            folders.append("" if address else name[:500])
    if not re.search(r"</opml\s*>|<opml[^<>]*/>", text, re.IGNORECASE):
        last_line = text.count("\n") + 1
        yield Skipped(
            f"line {last_line}", "The file is cut off here: any blogs after this point are missing.", Fault.LIST
        )


def write_opml(blogs: Iterable[ListedBlog], title: str) -> bytes:
    """A blog appears once in the folder of each of its groups."""
    root = Element("opml", {"version": "2.0", "xmlns:blogwire": NAMESPACE})
    SubElement(SubElement(root, "head"), "title").text = title
    body = SubElement(root, "body")
    folders = {"": body}
    for blog in blogs:
        name = clean_line(blog.name)
        fields = {"type": "rss", "text": name, "title": name}
        for field, value in blog.said().items():
            if field not in ("name", "groups"):
                written = ", ".join(value) if isinstance(value, list) else str(value)
                fields[_ATTRIBUTES.get(field, f"blogwire:{field}")] = written
        if headline(blog.description) != blog.description:  # it is text, but would be taken for HTML
            fields["description"] = html.escape(blog.description, quote=False)
        for group in map(clean_line, blog.groups or ("",)):
            if group not in folders:
                folders[group] = SubElement(body, "outline", text=group, title=group)
            SubElement(folders[group], "outline", fields)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"
