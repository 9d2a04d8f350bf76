"""Works out the addresses of a WordPress feed's older pages, which are the feed's own with `paged=2` and so on."""

import re
from urllib.parse import parse_qs, urlsplit

_PAGE_PARAMETER = re.compile(r"(?<=[?&])paged=([0-9]{1,6})(?=&|$)")


def is_numbered(url: str) -> bool:
    return bool(_PAGE_PARAMETER.search(url))


def page_after(url: str) -> str:
    """Returns the address of the next older page.

    The rest of the query is kept exactly as it is spelt, since it may choose a category or hold a password.
    """
    url = url.partition("#")[0]
    if page := _PAGE_PARAMETER.search(url):
        return _PAGE_PARAMETER.sub(f"paged={int(page[1]) + 1}", url)
    return f"{url}&paged=2" if "?" in url else f"{url}?paged=2"


def was_redirected_away(url: str, final_url: str) -> bool:
    """Returns whether a request for a numbered page was redirected to another path or query.

    Some sites redirect a page that they lack to their main feed, whose posts need not be this feed's.
    """
    requested = urlsplit(url)
    final = urlsplit(final_url)
    has_same_path = requested.path.rstrip("/") == final.path.rstrip("/")
    has_same_query = parse_qs(requested.query) == parse_qs(final.query)
    return is_numbered(url) and not (has_same_path and has_same_query)
