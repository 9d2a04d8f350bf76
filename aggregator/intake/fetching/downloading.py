"""The two steps that all reading of a feed starts with: to fetch it, and to parse it in the sandbox."""

from collections.abc import Container
from dataclasses import replace

from aggregator.core import outbound
from aggregator.core.steps import Steps, result_of
from aggregator.intake.fetching import headers, parsing, wordpress_pages
from aggregator.intake.fetching.parsing import FeedSource, Limits, Parsed, Unreadable
from aggregator.sandbox import lanes


def fetch(url: str, max_seconds: float) -> Steps[outbound.Response]:
    return send(headers.feed_request(url, max_seconds=max_seconds))


def send(request: outbound.Request) -> Steps[outbound.Response]:
    """Raises FetchError for any answer but a good one."""
    response = yield from result_of(outbound.start(request))
    if not response.ok:
        raise outbound.FetchError(headers.status_in_words(response.status))
    return response


def parse(
    response: outbound.Response,
    cost: lanes.SandboxUsage,
    limits: Limits,
    known: Container[int] = (),
    site_url: str = "",
    is_withheld: bool = False,
) -> Steps[Parsed | Unreadable]:
    source = FeedSource(response.url, response.content_type, response.headers.get("link", ""), site_url, is_withheld)
    try:
        parsed = yield from lanes.call(cost, parsing.parse, response.read(), source, known, limits)
    except lanes.TooCostly as error:
        return Unreadable(str(error))
    return _with_next_page(parsed, response.url) if isinstance(parsed, Parsed) else parsed


def _with_next_page(parsed: Parsed, url: str) -> Parsed:
    """A page with a number counts as WordPress's, as its older posts may show no sign of that."""
    if parsed.feed.next_url or not (parsed.feed.is_wordpress or wordpress_pages.is_numbered(url)):
        return parsed
    return replace(parsed, feed=replace(parsed.feed, next_url=wordpress_pages.page_after(url)))
