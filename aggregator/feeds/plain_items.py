"""The commonest kind of RSS item, read without feedparser, which would double the cost of reading a feed.

Only what feedparser would hand back unchanged is taken here, and a test holds the two to the same result.
"""

import re
from html import unescape
from typing import Any

# feedparser repairs characters that may be mis-decoded UTF-8, and rewrites odd addresses.
_TEXT = r"[^<\x80-\xff]++"
_ADDRESS = r"https?://[\w.-]++(?::\d++)?(?:[/?][\w.%~=+-]++)*+/?"
_ELEMENT = re.compile(
    rf"<title>(?P<title>{_TEXT})</title>|<link>(?P<link>{_ADDRESS})</link>|<pubdate>(?P<published>{_TEXT})</pubdate>"
    rf'|<guid(?: ispermalink="(?:true|false)")?>(?P<id>{_ADDRESS})</guid>|<category>(?P<tag>{_TEXT})</category>'
    rf"|<author><name>(?P<author>{_TEXT})</name></author>"
    r'|<description(?: type="html")?>(?P<summary>body-\d++)</description>'
    r'|<content:encoded(?: type="html")?>(?P<content>body-\d++)</content:encoded>',
    re.ASCII,
)


def read_plain(mended: str) -> dict[str, Any] | None:
    """The fields that feedparser would give for a mended item; None unless the item is plain and has a link."""
    found: dict[str, str] = {}
    tags, position = [], 0
    while position < len(mended):
        element = _ELEMENT.match(mended, position)
        if not element or (name := str(element.lastgroup)) in found or (name == "summary" and "content" in found):
            return None
        value, position = unescape(element[name]).strip(), element.end()
        if name == "tag":
            tags.append({"term": value, "label": None, "scheme": None})
        else:
            found[name] = value
    if "link" not in found:
        return None
    details = {name: {"value": value, "type": "text/html"} for name, value in found.items()}
    return {
        "id": found.get("id", ""),
        "published": found.get("published", ""),
        "links": [{"rel": "alternate", "href": found["link"]}],
        "title_detail": details.get("title", {"value": ""}),
        "summary_detail": details.get("summary"),
        "content": [details["content"]] if "content" in details else [],
        "authors": [{"name": found.get("author")}],
        "tags": tags,
    }
