"""Finds tags, attributes and character references in HTML or XML, in linear time however broken the source is."""

import html
import re
from functools import lru_cache
from html.entities import html5

# TAG and INVISIBLE run to the end of the source rather than fail, so no stretch of it is scanned twice.
# In TAG, the group `rest` holds the attributes. A ">" inside a quoted value does not end the tag.
_TAG_REST = r"""(?P<rest>(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>?"""
TAG = re.compile(rf"<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/>]*+){_TAG_REST}")
INVISIBLE = re.compile(
    r"""
    <(?:
        !--.*?(?:-->|\Z)  # a comment
        | [!?][^>]*+>?  # a doctype or a processing instruction
        # an element whose content is not shown as text, up to its end tag
        | (script|style|template|textarea|select|svg|noscript|title|annotation)(?=[\s>]).*?(?:</\1\s*+>|\Z)
    )
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)

# Captures a name, and then its value in one of three groups: double-quoted, single-quoted or bare.
_ATTRIBUTE = re.compile(r"""([^\s=/>"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
# Some platforms write an emoji as its two UTF-16 halves, such as "&#55357;&#56832;".
_SURROGATE_PAIR = re.compile(r"&#(5[56][0-9]{3});&#(5[67][0-9]{3});")
# Matches "&#233;", "&#xE9;" and "&eacute;".
_CHARACTER_REFERENCE = re.compile(r"&(#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def parse_attributes(source: str) -> dict[str, str]:
    """Returns the attributes in the text that follows a tag's name. Names are lower-cased; the first of a name wins."""
    attributes: dict[str, str] = {}
    for name, double_quoted, single_quoted, bare in _ATTRIBUTE.findall(source):
        attributes.setdefault(name.lower(), unescape(double_quoted or single_quoted or bare))
    return attributes


def unescape(text: str) -> str:
    """Decodes character references, once. Only those that end in a semicolon count: `?a=1&copy=2` is an address."""
    if "&" not in text:
        return text
    # Escaped HTML holds mostly these three, and replacing them outright is ten times faster than a call for each.
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    if "&#5" in text:
        text = _SURROGATE_PAIR.sub(_join_surrogates, text)
    return _CHARACTER_REFERENCE.sub(lambda reference: _decode_reference(reference[0]), text)


def _join_surrogates(pair: re.Match[str]) -> str:
    halves = chr(int(pair[1])) + chr(int(pair[2]))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=1024)
def _decode_reference(reference: str) -> str:
    if reference.startswith("&#"):
        return html.unescape(reference)
    return html5.get(reference.removeprefix("&"), reference)
