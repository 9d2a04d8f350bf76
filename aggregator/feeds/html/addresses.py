"""Makes a link of each web address that stands in a post as plain text."""

import re

from aggregator.core.urls import web_url
from aggregator.feeds.html.tree import VERBATIM_TAGS, Node, new_element, remove, text_nodes

_MAX_LINKS = 500
_SKIPPED_TAGS = VERBATIM_TAGS | {"a", "button"}
_TEX_COMMANDS = ("\\href{", "\\url{", "\\includegraphics{")  # A formula may not make a link.
_OPENING_BRACKETS = {")": "(", "]": "["}
_SENTENCE_PUNCTUATION = ".,;:!?'*।۔،؟"
# An address ends at a space, a quotation mark, a dash, an emoji, or Chinese or Japanese punctuation. One that follows
# `="` or `">` is part of some quoted source, and one that follows a letter or a slash is part of something longer.
_ADDRESS = re.compile(
    r"""(?<![a-z0-9@/.=-])(?<!=["'”])(?<!">)(?:https?://|www\.(?=[\w-]++\.\w))"""
    r"""[^\s<>"`{}|\\«»\u200b\u2013-\u2025\u2190-\u2bff\u3000-\u303f\uff00-\uff65\U0001f000-\U0001faff]++""",
    re.IGNORECASE,
)
# Chinese and Japanese put no space after an address. A path may hold their words too, but only after a separator.
_RUN_ON_TEXT = re.compile(r"(?<=[a-zA-Z0-9])[\u3040-\u9fff\uac00-\ud7af]")
_PUBLIC_HOST = re.compile(r"https?://[^/?#:]*[^/?#:.]\.[^\W\d_][\w-]+(?:[:/?#]|\Z)")


def link_addresses(body: Node) -> None:
    links_left = _MAX_LINKS
    for node in text_nodes(body, _SKIPPED_TAGS):
        text = node.text_content or ""
        if not may_hold_address(text):
            continue
        position = 0
        for match in _ADDRESS.finditer(text):
            written = _without_surrounding_text(match[0])
            url = web_url(written)
            is_in_tex = text.endswith(_TEX_COMMANDS, 0, match.start())
            if links_left and _PUBLIC_HOST.match(url) and not is_in_tex:
                links_left -= 1
                node.insert_before(text[position : match.start()])
                node.insert_before(new_element(node, "a", written, {"href": url}), move=True)
                position = match.start() + len(written)
        if position:
            node.insert_before(text[position:])
            remove(node)


def may_hold_address(text: str) -> bool:
    return "://" in text or "www." in text


def _without_surrounding_text(candidate: str) -> str:
    """Returns the address at the start of a run of characters, or "" if an ellipsis shows that it was cut short."""
    address = _RUN_ON_TEXT.split(candidate, maxsplit=1)[0]
    open_brackets = dict.fromkeys(_OPENING_BRACKETS.values(), 0)
    for index, character in enumerate(address):
        if character in open_brackets:
            open_brackets[character] += 1
        elif opening := _OPENING_BRACKETS.get(character):
            open_brackets[opening] -= 1
            if open_brackets[opening] < 0:
                address = address[:index]
                break
    if "…" in address or address.endswith("..."):
        return ""
    return address.rstrip(_SENTENCE_PUNCTUATION + "([")
