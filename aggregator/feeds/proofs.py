"""Makes and finds proofs: the tokens that a blogger puts where only the blog's owner can write, to show ownership."""

import re
import secrets

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

PROOF = re.compile(r"blogwire-[0-9a-f]{24}")
# A home page may fill the `meta` tags with these names from its newest post, which a guest may have written.
_FILLED_FROM_A_POST = re.compile(
    r"desc|title|keyword|author|image|^(?:og|twitter|article|dc|dcterms)[:.]", re.IGNORECASE
)


def new_proof() -> str:
    return f"blogwire-{secrets.token_hex(12)}"


def proofs_in_head(page: bytes, content_type: str) -> list[str]:
    """Returns the proofs in the `meta` tags of a web page's head."""
    _, html = html_to_unicode(content_type, page)
    head = LexborHTMLParser(html).head
    if not head:
        return []
    proofs = []
    for meta in head.css("meta[name][content]"):
        if not _FILLED_FROM_A_POST.search(meta.attributes["name"] or ""):
            proofs += PROOF.findall(meta.attributes["content"] or "")
    return proofs
