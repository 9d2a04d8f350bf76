"""A feed's bytes as text."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from w3lib.encoding import html_to_unicode, resolve_encoding

_LONGEST_WARNINGS = 20_000
_START = re.compile(
    rb'(?P<feed><\?xml\s|\{\s*+"version"\s*+:\s*+"https?:[\\/]++jsonfeed)|<(?:rss|feed|rdf|html|!doctype)|\{\s*+"',
    re.IGNORECASE,
)
_DECLARED = re.compile(r"""<\?xml\s[^>]*?encoding\s*+=\s*+["']((?!utf-?16)[\w-]{1,40})""", re.IGNORECASE)
_IN_HEADER = re.compile(r"""charset\s*+=\s*+["']?([\w-]{1,40})""", re.IGNORECASE)


class Decoded(NamedTuple):
    text: str
    problem: str  # in words, where some bytes were no text


def decode(body: bytes, content_type: str) -> Decoded:
    """A byte-order mark outranks all labels, and the feed's own outranks its server's, which is often a default.

    Nothing is guessed from the bytes: every library that guesses lets one bad byte garble a whole feed.
    """
    body = _without_warnings(body)
    labels = {
        "which its XML declaration names": _DECLARED.match(body[:300].decode("latin-1")),
        "which its Content-Type header names": _IN_HEADER.search(content_type),
    }
    stated = ((label[1], source) for source, label in labels.items() if label and resolve_encoding(label[1]))
    label, source = next(stated, ("UTF-8", "the default where a feed names no known encoding"))
    used, text = html_to_unicode(f"text/xml; charset={label}", body)
    if used != resolve_encoding(label):
        label, source = used, "which its byte-order mark names"
    bad = text.count("\ufffd") - body.count("\ufffd".encode(used, "ignore") or b"\xef\xbf\xbd")
    problem = f"Some of the feed's text could not be decoded as {label}, {source}. It shows as \ufffd."
    return Decoded(text.lstrip("\ufeff \t\r\n"), problem if bad > 0 else "")


def _without_warnings(body: bytes) -> bytes:
    """What a server prints before a feed would hide its declaration, and so its encoding."""
    start = _START.search(body, 0, _LONGEST_WARNINGS)
    return body[start.start() :] if start and start["feed"] and body[: start.start()] != BOM_UTF8 else body
