"""Decides which media type a request wants, at the few addresses that offer more than one."""

import re
from collections.abc import Callable

from django.http import HttpRequest

HTML = "text/html"
GRAPHQL_RESPONSE = "application/graphql-response+json"
# Java's HTTP client also puts text/html first, so what follows it matters.
BROWSER_ACCEPT = re.compile(r"text/html(,\s*application/xhtml|$)")
REFUSES_GRAPHQL_RESPONSE = re.compile(rf"{re.escape(GRAPHQL_RESPONSE)}[^,]*;\s*q=0(\.0*)?\s*(,|$)")
MAX_ACCEPT_CHARACTERS = 300

# Takes a header's name and returns its value, or "". The gateway and Django each have a request class of their own.
HeaderReader = Callable[[str], str]


def header_reader(request: HttpRequest) -> HeaderReader:
    return lambda name: request.headers.get(name, "")


def accepts_a_page(header: HeaderReader) -> bool:
    return bool(BROWSER_ACCEPT.match(header("accept")))


def negotiate_feed(header: HeaderReader) -> str:
    """Returns HTML if a person has opened a feed's address in a browser, and otherwise an empty string.

    Some feed readers copy a browser's Accept header, so it takes a second sign that a person is there.
    """
    if header("accept") == HTML:
        return HTML
    is_navigating = bool(header("upgrade-insecure-requests")) or header("sec-fetch-mode") == "navigate"
    return HTML if is_navigating and accepts_a_page(header) else ""


def negotiate_graphql(header: HeaderReader) -> str:
    """Returns GraphQL's own media type if the client accepts it, and otherwise an empty string."""
    accept = header("accept")[:MAX_ACCEPT_CHARACTERS]
    if GRAPHQL_RESPONSE in accept and not REFUSES_GRAPHQL_RESPONSE.search(accept):
        return GRAPHQL_RESPONSE
    return ""
