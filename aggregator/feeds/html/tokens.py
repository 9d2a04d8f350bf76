"""Tags, attributes and character references, found in linear time however broken the source is."""

import html
import re
from html.entities import html5

# Both patterns run to the end of the source rather than fail, so no stretch of it is scanned twice.
_TAG_REST = r"""(?P<rest>(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>?"""
TAG = re.compile(rf"<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/>]*+){_TAG_REST}")
UNSEEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|[!?][^>]*+>?"
    r"|(script|style|template|textarea|select|svg|noscript|title|annotation)(?=[\s>]).*?(?:</\1\s*+>|\Z))",
    re.IGNORECASE | re.DOTALL,
)

_ATTRIBUTE = re.compile(r"""([^\s=/>"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_HALVES = re.compile(r"&#(5[56][0-9]{3});&#(5[67][0-9]{3});")
_REFERENCE = re.compile(r"&(#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def attributes(source: str) -> dict[str, str]:
    """The attributes in what follows a tag's name, with names in lower case. The first of a name wins."""
    found: dict[str, str] = {}
    for match in _ATTRIBUTE.finditer(source):
        found.setdefault(match[1].lower(), unescape(match[2] or match[3] or match[4] or ""))
    return found


def unescape(text: str) -> str:
    """Decodes references once. Only those that end in a semicolon count: `?a=1&copy=2` is an address."""
    if "&" not in text:
        return text
    # Escaped HTML is mostly these, and replacing them outright is ten times faster than a call for each.
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    return _REFERENCE.sub(_character, _HALVES.sub(_joined, text) if "&#5" in text else text)


def _joined(halves: re.Match[str]) -> str:
    """Some platforms write an emoji as its two UTF-16 halves."""
    return (
        "".join(chr(int(half)) for half in halves.groups())
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )


def _character(reference: re.Match[str]) -> str:
    if reference[1][0] == "#":
        return html.unescape(reference[0])
    return html5.get(reference[1] + ";", reference[0])
