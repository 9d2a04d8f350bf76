"""Filling the gap between two polls from a feed's next pages (RFC 5005, and JSON Feed's `next_url`)."""

from dataclasses import replace

from aggregator.core import outbound
from aggregator.core.steps import Steps
from aggregator.intake.fetching import downloading, wordpress_pages
from aggregator.intake.fetching.parsing import WHOLE, Limits, Parsed
from aggregator.intake.ingest import comparing
from aggregator.intake.ingest.comparing import Comparison
from aggregator.models import Blog
from aggregator.sandbox.lanes import SandboxUsage

MOST_PAGES = 10
PAGE_SECONDS = 15
UNFILLED = "Posts may have been missed since the last poll, and the feed's next page cannot be read."


def is_gap(blog: Blog, comparison: Comparison) -> bool:
    """Whether the feed goes on, and all that it held at the last poll has dropped off it."""
    feed, plan = comparison.parsed.feed, comparison.plan
    earlier = {post_id for _, post_id in blog.memory.last_entries}
    goes_on = feed.next_url and feed.entries and not feed.cut_off
    return bool(goes_on and earlier and earlier.isdisjoint(plan.present | plan.known.keys()))


def fill(blog: Blog, comparison: Comparison, cost: SandboxUsage) -> Steps[tuple[Comparison, str]]:
    """The comparison of all the pages as one feed, and what kept the gap from being closed."""
    whole, problem = comparison.parsed, ""
    earlier = {post_id for _, post_id in blog.memory.last_entries}
    known_until = max(
        (row.published_at for row in comparison.candidates if row.pk in earlier and row.published_at), default=None
    )
    url, asked = whole.feed.next_url, set[str]()
    while url and url not in asked and len(asked) < MOST_PAGES and len(whole.incoming) < WHOLE.entries:
        asked.add(url)
        try:
            response = yield from downloading.fetch(url, PAGE_SECONDS)
        except outbound.FetchError as error:
            problem = f"{UNFILLED} {error}"
            break
        page = yield from downloading.parse(
            response,
            cost,
            Limits(WHOLE.entries, WHOLE.bytes - whole.size),
            site_url=blog.url,
            is_withheld=blog.reviewed_as_secret,
        )
        if not isinstance(page, Parsed):
            problem = f"{UNFILLED} {page.why}"
            break
        if page.feed.cut_off:
            problem = f"{UNFILLED} It ends in the middle."
            break
        if wordpress_pages.leads_elsewhere(url, response.url):
            problem = f"{UNFILLED} It redirects to another address."
            break
        plan = (yield from comparing.compare(blog, page, cost)).plan
        reached = {item.entry.source_hash for post_id, item in plan.known.items() if post_id in earlier}
        reached |= {
            it.source_hash for it in page.feed.entries if known_until and (it.published_at or known_until) < known_until
        }
        end = next((index for index, item in enumerate(page.incoming) if item.entry.source_hash in reached), None)
        missed = page.incoming[:end]
        incoming = [*whole.incoming, *(item for item in missed if item.entry.source_hash not in whole.texts)][
            : WHOLE.entries
        ]
        feed = replace(whole.feed, entries=tuple(item.entry for item in incoming))
        url = "" if reached or len(incoming) == len(whole.incoming) else page.feed.next_url
        whole = Parsed(feed, incoming, page.texts | whole.texts, whole.size + page.size, whole.shortened)
    return (yield from comparing.compare(blog, whole, cost)), problem
