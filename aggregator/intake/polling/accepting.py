"""Decides whether a polled feed is taken for the blog's own, and stores it with all else that the poll has learned."""

from dataclasses import dataclass
from typing import Any

from aggregator.core.db.fields import assign_changed
from aggregator.core.problem_codes import ProblemCode
from aggregator.core.secrecy import address_in_words
from aggregator.core.steps import Steps
from aggregator.core.words import words
from aggregator.feeds import reading
from aggregator.intake.ingest import quota
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.poll_log import Note, Report, make_note
from aggregator.intake.ingest.storing import store_entries
from aggregator.intake.polling import blog_details, deletions
from aggregator.intake.polling.ending import FinishedPoll, record_poll
from aggregator.intake.polling.outcomes import Outcome
from aggregator.intake.websub import subscriptions
from aggregator.models import Blog, FeedMemory, Poll, Post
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
ANOTHER_BLOGS = "is another blog's feed here"


@dataclass(frozen=True)
class Fetched:
    comparison: Comparison
    validators: dict[str, Any]
    moved_to: str  # where a permanent redirect led, or where a lost feed was found
    fresh_for: int
    was_lost: bool = False  # the feed had left its address, and one of the blog's pages named this one
    is_complete: bool = True  # an incomplete feed is not remembered, so that the next poll sees what this one missed
    problem: str = ""


def accept(
    leased: Blog, fetched: Fetched, scale: float, usage: SandboxUsage, batcher: Batcher
) -> Steps[Outcome | None]:
    """Stores the feed and ends the poll. If the feed is refused, returns the outcome with which to end the poll."""
    comparison = fetched.comparison
    feed = comparison.parsed.feed
    plan = comparison.plan

    other_blog = _other_blog_at(fetched.moved_to, leased)
    if other_blog and is_newcomer(leased):
        with recording() as log:
            if blog := leases.lock_if_held(leased):
                merge_into(blog, other_blog, log)
        return None

    # What a redirect leads to is not the blog's feed yet, so a doubt about that waits without holding the blog.
    must_hold = can_happen(Event.HOLD, leased) and not fetched.moved_to and comparison.looks_taken_over(leased)
    is_trusted = not must_hold and leased.status != Blog.Status.HELD
    if is_trusted:
        refusal = _refusal(leased, fetched, other_blog)
        if refusal:
            return refusal
    is_first_import = leased.awaits_first_import

    def update_blog(blog: Blog, log: Recorder) -> None:
        if must_hold:
            apply_event(blog, Event.HOLD, log)
        if plan.new or plan.known or plan.present:
            moving.note_feed_read(blog, feed, comparison.verdict.feed_number, log)
        if is_trusted:
            blog_details.take_from_feed(blog, comparison, fetched.moved_to or blog.feed_url, log)

    def end_poll(blog: Blog, log: Recorder, report: Report) -> Poll:
        if is_trusted:
            subscriptions.note_poll(blog, feed, found_news=bool(report.added))
        if is_trusted and not feed.cut_off:
            deletions.note_missing(blog, plan.missing)
        if fetched.is_complete:
            assign_changed(blog.memory, **_to_remember(blog, fetched, report))
        if fetched.was_lost:
            target = address_in_words(
                fetched.moved_to, is_withheld=not (leased.public_feed_url and blog.public_feed_url)
            )
            report.warn("moved", f"The feed had left its address. The blog's site names {target}, which is read now.")
        outcome = _outcome(blog, fetched, report, is_first_import)
        return record_poll(FinishedPoll(blog, outcome, usage.was_costly), scale, log)

    yield from store_entries(
        leased, comparison, is_backlog=is_first_import, before=update_blog, after=end_poll, batcher=batcher
    )
    return None


def is_newcomer(blog: Blog) -> bool:
    """Returns whether nothing would be lost if this turned out to be another blog, under a second address."""
    has_posts = blog.status != Blog.Status.PENDING and blog.posts.exists()
    return not blog.health.last_read_at and not has_posts


def _other_blog_at(feed_url: str, blog: Blog) -> Blog | None:
    owner = blog_with_feed(feed_url) if feed_url else None
    return None if owner == blog else owner


def _refusal(blog: Blog, fetched: Fetched, other_blog: Blog | None) -> Outcome | None:
    """Returns the outcome of a feed that must not be stored, or None if it may be."""
    if doubt := _doubt_about_redirect(blog, fetched, other_blog):
        target = address_in_words(fetched.moved_to, is_withheld=not blog.public_feed_url)
        problem = f"The feed redirects to {target}, which {doubt}. An admin has to decide."
        return Outcome(
            Poll.Result.FAILED,
            problem,
            code=ProblemCode.NEEDS_ADMIN,
            remember=FeedMemory.NO_VALIDATORS,
            doubtful_move=fetched.moved_to,
        )
    # A parked domain or a new install starts with an empty feed. The entries by which a takeover is told must stay.
    feed = fetched.comparison.parsed.feed
    is_empty = not (feed.entries or feed.unchanged or feed.cut_off)
    if is_empty and blog.memory.last_entries:
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fetched.fresh_for)
    return None


def _doubt_about_redirect(blog: Blog, fetched: Fetched, other_blog: Blog | None) -> str:
    if not fetched.moved_to:
        return ""
    if other_blog:
        return ANOTHER_BLOGS
    if doubt := doubt_about_scope(blog, fetched.moved_to, fetched.comparison):
        return doubt
    return "" if moving.is_vouched_for(blog) else fetched.comparison.verdict.doubt


def doubt_about_scope(blog: Blog, new_url: str, comparison: Comparison) -> str:
    """Returns the doubt about a whole site's feed in place of a category's, or "" if there is none."""
    if is_widened(blog.feed_url, new_url) and not _holds_nothing_more(blog, comparison):
        return "seems to be the whole site's feed, not this category's"
    return ""


def _holds_nothing_more(blog: Blog, comparison: Comparison) -> bool:
    """Returns whether a feed has the blog's name and some of its posts, and no others."""
    plan = comparison.plan
    has_same_name = words(comparison.parsed.feed.title) == words(blog.memory.feed_title)
    return has_same_name and bool(plan.known or plan.present) and not plan.new


def _outcome(blog: Blog, fetched: Fetched, report: Report, is_first_import: bool) -> Outcome:
    result = Poll.Result.CHANGED if report.changed_anything else Poll.Result.UNCHANGED
    problem = fetched.problem
    notes = report.notes
    if fetched.comparison.parsed.feed.cut_off:
        result = Poll.Result.CHANGED if report.changed_anything else Poll.Result.FAILED
        problem = CUT_OFF
    elif blog.status != Blog.Status.PENDING:  # a preview is cut short on purpose, which is not worth telling
        problem = quota.OVER_QUOTA if report.waiting else problem
        notes = notes + _notes_on_limits(fetched, is_first_import)
    return Outcome(result, problem, code=ProblemCode.INCOMPLETE, notes=notes, fresh_for=fetched.fresh_for)


def _notes_on_limits(fetched: Fetched, is_first_import: bool) -> list[Note]:
    parsed = fetched.comparison.parsed
    notes = []
    if is_first_import and parsed.feed.over_limit:
        why = f"{parsed.feed.over_limit} older entries are beyond the newest {reading.MAX_ENTRIES:,}."
        notes.append(make_note("skipped", why))
    if parsed.shortened:
        why = f"{parsed.shortened} older entries lack their text: a poll stores at most 50 MB."
        notes.append(make_note("skipped", why))
    return notes


def _to_remember(blog: Blog, fetched: Fetched, report: Report) -> dict[str, Any]:
    """Returns the fields of `FeedMemory` that let the next poll skip the feed, or the entries that have not changed."""
    feed = fetched.comparison.parsed.feed
    has_rename_waiting = blog.status != Blog.Status.HELD and blog_details.has_rename_waiting(blog, feed)
    must_read_again = has_rename_waiting or report.waiting
    validators = FeedMemory.NO_VALIDATORS if must_read_again else fetched.validators
    # A preview's posts may lack their text, so all of them are read again once the blog has joined.
    last_entries = [] if blog.status == Blog.Status.PENDING else _entries_in_feed(blog, fetched.comparison, report)
    return {**validators, "last_entries": last_entries, "reading_version": reading.READING_VERSION}


def _entries_in_feed(blog: Blog, comparison: Comparison, report: Report) -> list[list[int]]:
    """Returns [source hash, post id] for each stored entry of the feed: the new ones, then the others as they stood."""
    feed = comparison.parsed.feed
    positions_in_feed = {entry.source_hash: position for position, entry in enumerate(feed.entries)}
    added = [[item.entry.source_hash, post_id] for post_id, item in report.added.items()]
    added.sort(key=lambda pair: positions_in_feed[pair[0]])
    hashes = {post_id: item.entry.source_hash for post_id, item in comparison.plan.known.items()}
    if blog.status == Blog.Status.HELD:
        # Only held posts are edited now. Other edits wait for the release, and are then known by their new hashes.
        held_ids = {post.pk for post in comparison.candidates if post.state == Post.State.HELD}
        waiting_ids = hashes.keys() - (held_ids - comparison.verdict.untouched)
        hashes |= {post_id: source_hash for source_hash, post_id in blog.memory.last_entries if post_id in waiting_ids}
    known = [[source_hash, post_id] for post_id, source_hash in hashes.items()]
    entries = [pair for pair in added + known if pair[0] not in report.waiting]

    unchanged_hashes = set(feed.unchanged)
    entries += [pair for pair in blog.memory.last_entries if pair[0] in unchanged_hashes]
    earlier_positions = {post_id: position for position, (_, post_id) in enumerate(blog.memory.last_entries)}
    return sorted(entries, key=lambda pair: earlier_positions.get(pair[1], -1))
