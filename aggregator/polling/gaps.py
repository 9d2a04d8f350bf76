"""Filling the gap between two polls from a feed's next pages (RFC 5005, and JSON Feed's `next_url`)."""

from dataclasses import replace

from aggregator import outbound
from aggregator.models import Blog
from aggregator.polling import deciding, fetching
from aggregator.polling.deciding import Decision
from aggregator.polling.parsing import WHOLE, Parsed, Room
from aggregator.sandbox.lanes import Account
from aggregator.steps import Steps

MOST_PAGES = 10
PAGE_SECONDS = 15
UNFILLED = "Posts may have been missed since the last poll, and the feed's next page cannot be read."


def is_gap(blog: Blog, decision: Decision) -> bool:
    """Whether the feed goes on, and all that its last document held has dropped off it."""
    feed, plan = decision.parsed.feed, decision.plan
    earlier = {post_id for _, post_id in blog.last_entries}
    goes_on = feed.next_url and feed.entries and not feed.cut_off
    return bool(goes_on and earlier and earlier.isdisjoint(plan.present | plan.known.keys()))


def fill(blog: Blog, decision: Decision, account: Account) -> Steps[tuple[Decision, str]]:
    """The decision on all the pages as one document, and what kept the gap from being closed."""
    whole, problem = decision.parsed, ""
    earlier = {post_id for _, post_id in blog.last_entries}
    known_until = max(
        (row.published_at for row in decision.rows if row.pk in earlier and row.published_at), default=None
    )
    url, asked = whole.feed.next_url, set[str]()
    while url and url not in asked and len(asked) < MOST_PAGES and len(whole.read) < WHOLE.entries:
        asked.add(url)
        try:
            response = yield from fetching.fetch(url, PAGE_SECONDS)
        except outbound.FetchError as error:
            problem = f"{UNFILLED} {error}"
            break
        page = yield from fetching.parse(response, account, Room(WHOLE.entries, WHOLE.bytes - whole.size))
        if not isinstance(page, Parsed):
            problem = f"{UNFILLED} {page.why}"
            break
        plan = (yield from deciding.decide(blog, page, account)).plan
        reached = {item.entry.digest for post_id, item in plan.known.items() if post_id in earlier}
        reached |= {
            it.digest for it in page.feed.entries if known_until and (it.published_at or known_until) < known_until
        }
        end = next((index for index, item in enumerate(page.read) if item.entry.digest in reached), None)
        missed = page.read[:end]
        read = [*whole.read, *(item for item in missed if item.entry.digest not in whole.texts)][: WHOLE.entries]
        feed = replace(whole.feed, entries=tuple(item.entry for item in read))
        url = "" if reached or len(read) == len(whole.read) else page.feed.next_url
        whole = Parsed(feed, read, page.texts | whole.texts, whole.size + page.size, whole.shortened)
    return (yield from deciding.decide(blog, whole, account)), problem
