"""Whether a polled feed is taken for the blog's own, and what the poll stores besides its entries."""

from dataclasses import dataclass, replace
from typing import Any

from aggregator.core.secrecy import address_in_words
from aggregator.core.steps import Steps
from aggregator.core.words import words
from aggregator.feeds import reading
from aggregator.intake.ingest import quota
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.storing import store_entries
from aggregator.intake.ingest.together import Together
from aggregator.intake.polling import blog_details, deletions
from aggregator.intake.polling.ending import Outcome, end_locked_polls
from aggregator.intake.websub import subscriptions
from aggregator.models import Blog, FeedMemory, Poll
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.identity.addresses import is_widened
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.blogs import moving
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.blogs.removing import merge_into
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.poll_queue import leases

CUT_OFF = "The feed ends in the middle. Its whole entries were read, and no stored post was changed."


@dataclass(frozen=True)
class Fetched:
    comparison: Comparison
    validators: dict[str, Any]
    is_complete: bool  # if not, nothing of it is remembered, so that the next poll sees what this one missed
    moved_to: str  # where a permanent redirect led
    fresh_for: int
    problem: str


def accept(
    leased: Blog, fetched: Fetched, scale: float, cost: SandboxUsage, together: Together | None
) -> Steps[Outcome | None]:
    """Stores the feed and ends the poll, or else gives the outcome with which it is to be ended."""
    comparison, plan = fetched.comparison, fetched.comparison.plan
    target_owner = blog_with_feed(fetched.moved_to) if fetched.moved_to else None
    leads_to_another = target_owner if target_owner != leased else None
    if leads_to_another and is_newcomer(leased):
        with recording() as log:
            if blog := leases.lock_if_held(leased):
                merge_into(blog, leads_to_another, log)
        return None

    # What a redirect leads to is not the blog's feed yet, so a doubt about that waits without holding the blog.
    must_hold = can_happen(Event.HOLD, leased) and not fetched.moved_to and comparison.looks_taken_over(leased)
    is_trusted = not must_hold and leased.status != Blog.Status.HELD
    if is_trusted and (refusal := _refusal(leased, fetched, bool(leads_to_another))):
        return refusal
    is_first_import = leased.status == Blog.Status.PENDING or not leased.health.last_read_at

    def before(blog: Blog, log: Recorder) -> None:
        if must_hold:
            apply_event(blog, Event.HOLD, log)
        if plan.new or plan.known or plan.present:
            moving.note_reading(blog, comparison.parsed.feed, comparison.verdict.feed_number, log)
        if is_trusted:
            feed_url = fetched.moved_to or blog.feed_url
            subscriptions.note_poll(blog, comparison.parsed.feed, feed_url, found_news=bool(plan.new))
            blog_details.take_from_feed(blog, comparison, feed_url, log)

    def after(blog: Blog, log: Recorder, report: Report) -> None:
        if is_trusted and not comparison.parsed.feed.cut_off:
            deletions.suspect(blog, plan.missing)
        outcome = _outcome(blog, fetched, report, is_first_import)
        end_locked_polls([(blog, replace(outcome, costly=cost.was_costly))], scale, log)

    yield from store_entries(
        leased, comparison, is_backlog=is_first_import, before=before, after=after, together=together
    )
    return None


def is_newcomer(blog: Blog) -> bool:
    """Whether nothing would be lost if it turned out to be another blog, under a second address."""
    has_posts = blog.status != Blog.Status.PENDING and blog.posts.exists()
    return not blog.health.last_read_at and not has_posts


def _refusal(blog: Blog, fetched: Fetched, leads_to_another: bool) -> Outcome | None:
    comparison, feed, moved_to, doubt = fetched.comparison, fetched.comparison.parsed.feed, fetched.moved_to, ""
    if leads_to_another:
        doubt = "is another blog's feed here"
    elif moved_to and is_widened(blog.feed_url, moved_to) and not _holds_nothing_more(blog, comparison):
        doubt = "seems to be the whole site's feed, not this category's"
    elif moved_to and not moving.is_vouched_for(blog):
        doubt = comparison.verdict.doubt
    if doubt:
        target = address_in_words(moved_to, is_withheld=not blog.public_feed_url)
        problem = f"The feed redirects to {target}, which {doubt}. An admin has to decide."
        return Outcome(Poll.Result.FAILED, problem, remember=FeedMemory.NO_VALIDATORS, doubtful_move=moved_to)
    # A parked domain or a new install starts empty, and must not wipe what a takeover is told by.
    if blog.memory.last_entries and not (feed.entries or feed.unchanged or feed.cut_off):
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fetched.fresh_for)
    return None


def _holds_nothing_more(blog: Blog, comparison: Comparison) -> bool:
    plan, has_same_name = comparison.plan, words(comparison.parsed.feed.title) == words(blog.memory.feed_title)
    return has_same_name and bool(plan.known or plan.present) and not plan.new


def _outcome(blog: Blog, fetched: Fetched, report: Report, is_first_import: bool) -> Outcome:
    parsed, notes = fetched.comparison.parsed, list(report.notes)
    if parsed.feed.cut_off:
        result = Poll.Result.CHANGED if report.changed_anything else Poll.Result.FAILED
        return Outcome(result, CUT_OFF, notes, fresh_for=fetched.fresh_for)
    left_out = {
        "older entries are beyond the newest 1,000.": parsed.feed.over_limit if is_first_import else 0,
        "older entries lack their text: a poll stores at most 50 MB.": parsed.shortened,
    }
    for why, count in left_out.items():
        if count and blog.status != Blog.Status.PENDING:
            notes.append({"action": "skipped", "why": f"{count} {why}", "post": None, "title": ""})
    result = Poll.Result.CHANGED if report.changed_anything else Poll.Result.UNCHANGED
    remember = _to_remember(blog, fetched, report) if fetched.is_complete else {}
    problem = quota.IS_OVER if report.waiting and blog.status != Blog.Status.PENDING else fetched.problem
    return Outcome(result, problem, notes, remember=remember, fresh_for=fetched.fresh_for)


def _to_remember(blog: Blog, fetched: Fetched, report: Report) -> dict[str, Any]:
    """What lets the next poll skip the feed, or the entries in it that have not changed."""
    feed, plan = fetched.comparison.parsed.feed, fetched.comparison.plan
    must_look_again = blog.status != Blog.Status.HELD and blog_details.has_rename_waiting(blog, feed)
    validators = FeedMemory.NO_VALIDATORS if must_look_again or report.waiting else fetched.validators
    entries = []
    if blog.status != Blog.Status.PENDING:  # a preview's posts may lack their text
        in_feed = {entry.source_hash: position for position, entry in enumerate(feed.entries)}
        added = sorted(report.added.items(), key=lambda pair: in_feed[pair[1].entry.source_hash])
        entries = [[item.entry.source_hash, post_id] for post_id, item in (*added, *plan.known.items())]
        entries = [pair for pair in entries if pair[0] not in report.waiting]
        unchanged = set(feed.unchanged)
        entries += [
            [source_hash, post_id] for source_hash, post_id in blog.memory.last_entries if source_hash in unchanged
        ]
        earlier = {post_id: position for position, (_, post_id) in enumerate(blog.memory.last_entries)}
        entries.sort(key=lambda pair: earlier.get(pair[1], -1))
    return {**validators, "last_entries": entries, "reading_version": reading.VERSION}
