"""The two steps that all reading of a feed starts with: to fetch it, and to parse it in the sandbox."""

from collections.abc import Container

from aggregator import outbound
from aggregator.polling import manners, parsing
from aggregator.polling.parsing import Parsed, Room, Source, Unreadable
from aggregator.sandbox import lanes
from aggregator.steps import Steps, result_of


def fetch(url: str, max_seconds: float) -> Steps[outbound.Response]:
    """Raises FetchError for any answer but a good one."""
    response = yield from result_of(outbound.start(manners.feed_request(url, max_seconds=max_seconds)))
    if not response.ok:
        raise outbound.FetchError(manners.status_in_words(response.status))
    return response


def parse(
    response: outbound.Response, account: lanes.Account, room: Room, known: Container[int] = ()
) -> Steps[Parsed | Unreadable]:
    source = Source(response.url, response.content_type, response.headers.get("link", ""))
    try:
        return (yield from lanes.call(account, parsing.parse, response.read(), source, known, room))
    except lanes.OverBudget as error:
        return Unreadable(str(error))
