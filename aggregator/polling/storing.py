"""Storing a feed: its posts, what it says of the blog, and the change rows, in one transaction."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from aggregator.blogs.editing import absorb, amend, known_blog
from aggregator.feeds.entries import Feed
from aggregator.models import Blog, Poll, Post
from aggregator.polling import hubs, ownership, recalling
from aggregator.polling.lines import LEASED
from aggregator.polling.reconciling import Plan, Read, reconcile
from aggregator.polling.releasing import Outcome, log_line, release, write_log
from aggregator.polling.rhythm import Rhythm, learn
from aggregator.polling.writing import Writer, usual_language
from aggregator.sync.changes import Recorder, recording

CUT_OFF = "The feed ends in the middle. Its whole entries were read, and no stored post was changed."


@dataclass(frozen=True)
class Document:
    feed: Feed
    validators: dict[str, Any]  # fields of the blog that let the next poll skip this document
    moved_to: str = ""  # where a permanent redirect led
    fresh_for: int = 0
    pushed: bool = False  # a hub sends only what is new


def store(claimed: Blog, document: Document, scale: float) -> None:
    read = [Read.of(entry) for entry in document.feed.entries]
    with transaction.atomic():
        blog = Blog.objects.select_for_update().filter(pk=claimed.pk, lease=claimed.lease).first()
        if not blog:  # the lease lapsed, or an admin has changed the blog
            return
        owner = known_blog(document.moved_to) if document.moved_to and not blog.last_read_at else None
        with recording() as log:
            if owner and owner != blog:
                absorb(blog, owner, log)
                return
            outcome, added = _ingest(blog, document, read, log)
            release([(blog, replace(outcome, fresh_for=document.fresh_for))], scale, log)
        recalling.link_copies(blog, added)


def store_push(blog_id: int, feed: Feed) -> None:
    read = [Read.of(entry) for entry in feed.entries]
    with transaction.atomic():
        blog = Blog.objects.select_for_update().get(pk=blog_id)
        with recording() as log:
            outcome, added = _ingest(blog, Document(feed, {}, pushed=True), read, log)
            if outcome.entries:
                write_log([log_line(blog, replace(outcome, result=Poll.Result.PUSHED), timezone.now())])
            blog.poll_again = blog.line == LEASED  # the poll in flight may be about to store an older copy
            blog.save(update_fields=["poll_again", "poll_number", "poll_repeats", "last_result"])
        recalling.link_copies(blog, added)


def _ingest(blog: Blog, document: Document, read: list[Read], log: Recorder) -> tuple[Outcome, list[tuple[Post, Read]]]:
    feed, now, first_import = document.feed, timezone.now(), not blog.last_read_at
    rows = [] if first_import else recalling.candidates(blog, read)
    plan = reconcile(feed, read, {row.pk: recalling.traits_of(row) for row in rows}, blog.last_entries)

    if blog.status in (Blog.Status.ACTIVE, Blog.Status.GONE):
        taken_over = ownership.looks_taken_over(blog.feed_title, (row.url for row in rows), feed, plan)
        amend(blog, log, status=Blog.Status.HELD if taken_over else Blog.Status.ACTIVE)
    if blog.status != Blog.Status.HELD and not document.pushed:
        if refusal := _refusal(blog, document, plan, log):
            return refusal, []
        languages = [row.language for row in rows] + [item.entry.language for item in plan.new]
        hubs.note_hub(blog, feed, document.moved_to or blog.feed_url)
        amend(blog, log, **_self_description(blog, document, usual_language(languages) if plan.new else ""))

    writer = Writer(blog, log, now)
    added = writer.add(plan.new, first_import=first_import)
    amend(blog, log, **_memory(blog, document, plan, added, first_import, now))
    if not feed.cut_off:
        writer.update(plan.known)
    if not feed.cut_off and not document.pushed:
        writer.suspect_deleted(plan.missing)
    for entry in plan.repeats:
        writer.note("skipped", entry, "It stands twice in the feed.")

    changed = any(note["action"] != "skipped" for note in writer.notes)
    if feed.cut_off:
        return Outcome(Poll.Result.CHANGED if changed else Poll.Result.FAILED, CUT_OFF, writer.notes), added
    if feed.over_limit and first_import:
        why = f"{feed.over_limit} older entries are beyond the newest 1,000."
        writer.notes.append({"action": "skipped", "why": why, "post": None, "title": ""})
    return Outcome(Poll.Result.CHANGED if changed else Poll.Result.UNCHANGED, entries=writer.notes), added


def _refusal(blog: Blog, document: Document, plan: Plan, log: Recorder) -> Outcome | None:
    """The end of a poll whose document is not to be taken for this blog's."""
    feed, target = document.feed, document.moved_to
    if target:
        doubt = ownership.doubt_about_move(blog.feed_url, target, blog.feed_title, feed, plan)
        if known_blog(target) not in (None, blog):
            doubt = "is another blog's feed here"
        if doubt:
            amend(blog, log, moved_to=target, etag="", last_modified="", body_digest=0)
            return Outcome(
                Poll.Result.FAILED, f"The feed redirects to {target}, which {doubt}. An admin has to decide."
            )
    # A parked domain or a new install starts empty, and must not wipe what a takeover is told by.
    is_emptied = blog.last_entries and not (feed.entries or feed.unchanged or feed.cut_off)
    return Outcome(Poll.Result.UNCHANGED) if is_emptied else None


def _self_description(blog: Blog, document: Document, language: str) -> dict[str, Any]:
    feed = document.feed
    fields: dict[str, Any] = {
        "feed_url": document.moved_to or blog.feed_url,
        "moved_to": "",
        "feed_title": feed.title[:300] or blog.feed_title,
        "name": blog.name if blog.name_is_fixed else feed.title[:300] or blog.name,
        "description": feed.description or blog.description,
        "url": feed.site_url or blog.url,
        "language": language or blog.language or feed.language.lower().partition("-")[0][:35],
        "hints": {name: value if isinstance(value, int) else list(value) for name, value in asdict(feed.hints).items()},
    }
    if feed.icon_url and feed.icon_url != blog.image_url:
        fields |= {"image_url": feed.icon_url, "image_is_dead": False}
    return fields


def _memory(
    blog: Blog,
    document: Document,
    plan: Plan,
    added: list[tuple[Post, Read]],
    first_import: bool,
    now: datetime,
) -> dict[str, Any]:
    """What the next poll needs to know of this one."""
    fields: dict[str, Any] = {}
    posts = [post for post, _ in added]
    if posts:
        # An undated backlog says nothing about when its posts were written.
        times = [min(post.published_at or now, now) for post in posts if post.published_at or not first_import]
        rhythm = learn(Rhythm.load(blog.rhythm), map(datetime.timestamp, times), now.timestamp())
        fields["rhythm"] = asdict(rhythm)
    if dates := [post.listed_at for post in posts if post.visible]:
        fields["post_count"] = blog.post_count + len(dates)
        fields["last_post_at"] = max([*dates, blog.last_post_at or dates[0]])
    if document.feed.cut_off or document.pushed:
        return fields
    earlier = {post_id: position for position, (_, post_id) in enumerate(blog.last_entries)}
    unchanged = set(document.feed.unchanged)
    entries = [[item.entry.digest, post.pk] for post, item in added]
    entries += [[item.entry.digest, post_id] for post_id, item in plan.known.items()]
    entries += [pair for pair in blog.last_entries if pair[0] in unchanged]
    return fields | document.validators | {"last_entries": sorted(entries, key=lambda pair: earlier.get(pair[1], -1))}
