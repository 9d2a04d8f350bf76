"""Which form a request wants, at the few addresses that have more than one."""

import re
from collections.abc import Callable

from django.http import HttpRequest

HTML, GRAPHQL_RESPONSE = "text/html", "application/graphql-response+json"
FROM_A_BROWSER = re.compile(r"text/html(,\s*application/xhtml|$)")  # Java's programs also put text/html first
REFUSED = re.compile(rf"{re.escape(GRAPHQL_RESPONSE)}[^,]*;\s*q=0(\.0*)?\s*(,|$)")

Header = Callable[[str], str]


def header_of(request: HttpRequest) -> Header:
    return lambda name: request.headers.get(name, "")


def accepts_a_page(header: Header) -> bool:
    return bool(FROM_A_BROWSER.match(header("accept")))


def of_a_feed(header: Header) -> str:
    """Some feed readers copy a browser's Accept, so it takes a second sign that a person is there."""
    is_navigating = header("upgrade-insecure-requests") or header("sec-fetch-mode") == "navigate"
    return HTML if header("accept") == HTML or (is_navigating and accepts_a_page(header)) else ""


def of_graphql(header: Header) -> str:
    accept = header("accept")[:300]
    return GRAPHQL_RESPONSE if GRAPHQL_RESPONSE in accept and not REFUSED.search(accept) else ""
