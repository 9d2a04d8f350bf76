"""Decodes a feed's bytes into text."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from w3lib.encoding import html_to_unicode, resolve_encoding

_MAX_PREAMBLE_BYTES = 20_000
_MAX_DECLARATION_BYTES = 300
_REPLACEMENT_CHARACTER = "\ufffd"
_DOCUMENT_START = re.compile(
    rb"""
    # An XML declaration or a JSON Feed's version is surely the start of a feed.
    (?P<feed><\?xml\s | \{\s*+"version"\s*+:\s*+"https?:[\\/]++jsonfeed)
    # Any of these shows that some document has begun, so a later declaration is only quoted.
    | <(?:rss|feed|rdf|html|!doctype) | \{\s*+"
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_DECLARED_ENCODING = re.compile(r"""<\?xml\s[^>]*?encoding\s*+=\s*+["']((?!utf-?16)[\w-]{1,40})""", re.IGNORECASE)
_HEADER_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([\w-]{1,40})""", re.IGNORECASE)


class Decoded(NamedTuple):
    text: str
    problem: str  # This is a message for the blog's author if some bytes could not be decoded, and otherwise empty.


def decode(body: bytes, content_type: str) -> Decoded:
    """Decodes a feed by its byte-order mark, or else its XML declaration, or else its server's Content-Type.

    The server comes last because its charset is often only a default. Nothing is guessed from the bytes: every library
    that guesses lets one bad byte garble a whole feed.
    """
    body = _without_preamble(body)
    encoding, reason = _stated_encoding(body, content_type)
    used_encoding, text = html_to_unicode(f"text/xml; charset={encoding}", body)
    if used_encoding != resolve_encoding(encoding):
        encoding = used_encoding
        reason = "which its byte-order mark names"
    problem = ""
    if _has_undecodable_bytes(body, text, used_encoding):
        problem = f"Some of the feed's text could not be decoded as {encoding}, {reason}. It shows as \ufffd."
    return Decoded(text.lstrip("\ufeff \t\r\n"), problem)


def _stated_encoding(body: bytes, content_type: str) -> tuple[str, str]:
    """Returns the encoding to use, and a clause that tells the blog's author where it came from."""
    declared = _DECLARED_ENCODING.match(body[:_MAX_DECLARATION_BYTES].decode("latin-1"))
    if declared and resolve_encoding(declared[1]):
        return declared[1], "which its XML declaration names"
    in_header = _HEADER_CHARSET.search(content_type)
    if in_header and resolve_encoding(in_header[1]):
        return in_header[1], "which its Content-Type header names"
    return "UTF-8", "the default where a feed names no known encoding"


def _has_undecodable_bytes(body: bytes, text: str, encoding: str) -> bool:
    """Returns whether the text holds more replacement characters than the feed itself wrote."""
    if _REPLACEMENT_CHARACTER not in text:
        return False
    as_bytes = _REPLACEMENT_CHARACTER.encode(encoding, "ignore") or _REPLACEMENT_CHARACTER.encode()
    return text.count(_REPLACEMENT_CHARACTER) > body.count(as_bytes)


def _without_preamble(body: bytes) -> bytes:
    """Drops the warnings that a server printed before a feed. They would hide its declaration, and so its encoding."""
    start = _DOCUMENT_START.search(body, 0, _MAX_PREAMBLE_BYTES)
    if not start or not start["feed"] or body[: start.start()] == BOM_UTF8:
        return body
    return body[start.start() :]
