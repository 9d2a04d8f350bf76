"""The older pages of a WordPress feed, which are at the feed's own address with `paged=2` and so on."""

import re
from urllib.parse import parse_qs, urlsplit

_PAGED = re.compile(r"(?<=[?&])paged=([0-9]{1,6})(?=&|$)")


def is_numbered(url: str) -> bool:
    return bool(_PAGED.search(url))


def page_after(url: str) -> str:
    """The rest of the query stays as it is spelt, since it may choose a category or hold a password."""
    url = url.partition("#")[0]
    if number := _PAGED.search(url):
        return _PAGED.sub(f"paged={int(number[1]) + 1}", url)
    return f"{url}&paged=2" if "?" in url else f"{url}?paged=2"


def leads_elsewhere(url: str, final_url: str) -> bool:
    """Some sites redirect a page that they lack to their main feed, whose posts need not be this feed's."""
    asked, given = urlsplit(url), urlsplit(final_url)
    is_same = asked.path.rstrip("/") == given.path.rstrip("/") and parse_qs(asked.query) == parse_qs(given.query)
    return is_numbered(url) and not is_same
