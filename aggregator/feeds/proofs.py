"""The words by which a blogger shows that a blog is theirs, in the places that only its owner can write."""

import re
import secrets

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

PROOF = re.compile(r"blogwire-[0-9a-f]{24}")
# A home page may fill these from its newest post, which a guest may have written.
_FROM_A_POST = re.compile(r"desc|title|keyword|author|image|^(?:og|twitter|article|dc|dcterms)[:.]", re.IGNORECASE)


def new_proof() -> str:
    return f"blogwire-{secrets.token_hex(12)}"


def proofs_in_head(page: bytes, content_type: str) -> list[str]:
    head = LexborHTMLParser(html_to_unicode(content_type, page)[1]).head
    tags = [tag.attributes for tag in head.css("meta[name][content]")] if head else []
    return [
        proof
        for it in tags
        if not _FROM_A_POST.search(it["name"] or "")
        for proof in PROOF.findall(it["content"] or "")
    ]
