"""OPML, which readers export with bare ampersands, quotes and HTML in attributes that no XML parser accepts."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aggregator.blogrolls.results import Finding, ListedBlog
from aggregator.core.text import clean_line
from aggregator.feeds.html.tokens import unescape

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
        name = found.get("title", "").strip() or found.get("text", "")
        address = found.get("xmlurl", "").strip() or found.get("url", "").strip()
        is_leaf = source.endswith("/>") or text[outline.end() : outline.end() + 9].lower() == "</outline"
        if found.get("type", "").lower() == "include":
            yield line, "It points to another list, which is not fetched."
        elif address or (is_leaf and found.get("htmlurl")):
            groups = tuple(folders[:_DEEPEST])
            about = found.get("description", ""), found.get("language", "")
            yield line, ListedBlog(address or found["htmlurl"], name, found.get("htmlurl", ""), groups, *about)
        elif is_leaf:
            yield line, f"The outline “{clean_line(name)[:100]}” has no feed address and no blogs in it."
        if not source.endswith("/>"):
            folders.append("" if address else name[:500])
    if not re.search(r"</opml\s*>|<opml[^<>]*/>", text, re.IGNORECASE):
        yield text.count("\n") + 1, "The file is cut off here: any blogs after this point are missing."


def write_opml(blogs: Iterable[ListedBlog]) -> bytes:
    """A blog appears once in the folder of each of its groups."""
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "Blogwire"
    body = SubElement(root, "body")
    folders = {"": body}
    for blog in blogs:
        name = clean_line(blog.name)
        fields = {"type": "rss", "text": name, "title": name, "xmlUrl": blog.feed_url}
        if blog.site_url:
            fields["htmlUrl"] = blog.site_url
        for group in map(clean_line, blog.groups or ("",)):
            if group not in folders:
                folders[group] = SubElement(body, "outline", text=group, title=group)
            SubElement(folders[group], "outline", fields)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"
