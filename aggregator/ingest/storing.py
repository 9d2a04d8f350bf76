"""Storing a feed: its posts, what it says of the blog, and the change rows.

That is one transaction, unless the feed brings so much that others would wait for it. It then goes in parts, and only
the last tells the next poll to skip this document, so a poll that is cut short is simply done again.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from aggregator.blogs.editing import blog_with_feed, merge_into, save_changes
from aggregator.changelog.recording import Recorder, recording
from aggregator.core.steps import Steps, give_way
from aggregator.identity.placement import Place, place
from aggregator.identity.planning import Incoming
from aggregator.ingest import candidates
from aggregator.ingest.comparing import Comparison
from aggregator.ingest.writing import Writer
from aggregator.models import Blog, Poll, Post
from aggregator.polling import blog_details
from aggregator.polling.ending import Outcome, log_line, release, write_log
from aggregator.posts import visibility
from aggregator.sandbox.lanes import Cost
from aggregator.schedule.rhythm import Rhythm, learn
from aggregator.websub import subscriptions

PART_POSTS, PART_CHARACTERS = 100, 1_000_000
NO_VALIDATORS = {"etag": "", "last_modified": "", "body_digest": 0}
CUT_OFF = "The feed ends in the middle. Its whole entries were read, and no stored post was changed."


@dataclass(frozen=True)
class Document:
    decision: Comparison
    validators: dict[str, Any] | None  # fields of the blog that let the next poll skip this document, if it may
    moved_to: str = ""  # where a permanent redirect led
    fresh_for: int = 0
    problem: str = ""
    pushed: bool = False  # a hub sends only what is new


@dataclass
class Part:
    new: list[tuple[Incoming, Place]] = field(default_factory=list)
    known: dict[int, Incoming] = field(default_factory=dict)
    characters: int = 0


def store(claimed: Blog, document: Document, scale: float, cost: Cost) -> Steps[bool]:
    """False where the lease was lost: it lapsed, or an admin has changed the blog."""
    storing = Storing(document, not claimed.last_read_at or claimed.status == Blog.Status.PENDING, timezone.now())
    parts = list(storing.parts())
    for part in parts:
        with transaction.atomic():
            if not (blog := Blog.objects.select_for_update().filter(pk=claimed.pk, lease=claimed.lease).first()):
                return False
            with recording() as log:
                if owner := _true_owner(blog, document):
                    merge_into(blog, owner, log)
                    return True
                outcome = storing.begin(blog, log) if part is parts[0] else None
                added = [] if outcome else storing.write(blog, part, log, is_last=part is parts[-1])
                if outcome := outcome or (storing.end(blog, log) if part is parts[-1] else None):
                    outcome = replace(outcome, fresh_for=document.fresh_for, costly=cost.was_costly)
                    if document.pushed:
                        _end_push(blog, outcome)
                    else:
                        release([(blog, outcome)], scale, log)
            candidates.link_copies(blog, added)
        if outcome:
            break
        yield give_way()
    return True


def _true_owner(blog: Blog, document: Document) -> Blog | None:
    """The member whose feed a newcomer's address turns out to lead to."""
    owner = (
        blog_with_feed(document.moved_to) if document.moved_to and not (blog.last_read_at or blog.post_count) else None
    )
    return owner if owner != blog else None


def _end_push(blog: Blog, outcome: Outcome) -> None:
    if outcome.entries:
        write_log([log_line(blog, replace(outcome, result=Poll.Result.PUSHED), timezone.now())])
    blog.lease = 0
    blog.save(update_fields=["lease", "poll_number", "poll_repeats", "last_result"])


@dataclass
class Storing:
    """What lasts from one part to the next. Each method is given the blog, locked."""

    document: Document
    first_import: bool
    now: datetime
    notes: list[dict[str, Any]] = field(default_factory=list)
    added: list[tuple[int, Incoming]] = field(default_factory=list)
    is_described: bool = True

    def parts(self) -> Iterator[Part]:
        """The oldest posts go first, and the last in the feed, so that ids break ties as the blog would."""
        parsed, plan = self.document.decision.parsed, self.document.decision.plan
        places = place([item.entry.published_at for item in plan.new], first_import=self.first_import, now=self.now)
        new = sorted(zip(plan.new[::-1], places[::-1], strict=True), key=lambda pair: pair[1].listed_at)
        known = [] if parsed.feed.cut_off else [(item, post_id) for post_id, item in plan.known.items()]
        part = Part()
        everything: list[tuple[Incoming, Place | int]] = [*new, *known]
        for item, where in everything:
            if len(part.new) + len(part.known) >= PART_POSTS or part.characters > PART_CHARACTERS:
                yield part
                part = Part()
            part.characters += sum(map(len, parsed.texts[item.entry.digest]))
            if isinstance(where, Place):
                part.new.insert(0, (item, where))
            else:
                part.known[where] = item
        yield part

    def begin(self, blog: Blog, log: Recorder) -> Outcome | None:
        """The end of the poll, if its document is not to be taken for this blog's."""
        decision, moved_to = self.document.decision, self.document.moved_to
        if self.document.pushed:
            return None
        if blog.status == Blog.Status.PENDING:  # its preview is replaced, and so never grows
            visibility.delete(blog, blog.posts.values_list("pk", flat=True), log)
        if blog.status in (Blog.Status.ACTIVE, Blog.Status.GONE):
            taken_over = blog_details.looks_taken_over(blog, decision)
            save_changes(blog, log, status=Blog.Status.HELD if taken_over else Blog.Status.ACTIVE)
        if blog.status == Blog.Status.HELD:
            return None
        if refusal := blog_details.refusal(blog, decision, moved_to, log):
            return refusal
        subscriptions.note_poll(
            blog, decision.parsed.feed, moved_to or blog.feed_url, found_news=bool(decision.plan.new)
        )
        self.is_described = blog_details.describe(blog, decision, moved_to, log)
        return None

    def write(self, blog: Blog, part: Part, log: Recorder, is_last: bool) -> list[tuple[Post, Incoming]]:
        writer = self._writer(blog, log)
        added = writer.add(part.new, first_import=self.first_import)
        self.added += [(post.pk, item) for post, item in added]
        save_changes(
            blog, log, **self._counted(blog, [post for post, _ in added]), **(self._memory(blog) if is_last else {})
        )
        writer.update(part.known)
        return added

    def end(self, blog: Blog, log: Recorder) -> Outcome:
        parsed, plan, writer = self.document.decision.parsed, self.document.decision.plan, self._writer(blog, log)
        if not parsed.feed.cut_off and not self.document.pushed:
            writer.suspect_deleted(plan.missing)
        twins = {item.entry.title: post_id for post_id, item in (*self.added, *plan.known.items())}
        for entry in plan.repeats:
            writer.note("skipped", "It stands twice in the feed.", twins.get(entry.title))
        changed = any(note["action"] != "skipped" for note in self.notes)
        if parsed.feed.cut_off:
            return Outcome(Poll.Result.CHANGED if changed else Poll.Result.FAILED, CUT_OFF, self.notes)
        left_out = [
            (parsed.feed.over_limit if self.first_import else 0, "older entries are beyond the newest 1,000."),
            (parsed.shortened, "older entries lack their text: a poll stores at most 50 MB."),
        ]
        for count, why in left_out:
            if count and blog.status != Blog.Status.PENDING:
                self.notes.append({"action": "skipped", "why": f"{count} {why}", "post": None, "title": ""})
        return Outcome(Poll.Result.CHANGED if changed else Poll.Result.UNCHANGED, self.document.problem, self.notes)

    def _writer(self, blog: Blog, log: Recorder) -> Writer:
        return Writer(blog, log, self.now, self.document.decision.parsed.texts, self.notes)

    def _counted(self, blog: Blog, posts: list[Post]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if posts:
            # An undated backlog says nothing about when its posts were written.
            dated = [post.published_at or self.now for post in posts if post.published_at or not self.first_import]
            fields["rhythm"] = asdict(
                learn(Rhythm.load(blog.rhythm), map(datetime.timestamp, dated), self.now.timestamp())
            )
        if dates := [post.listed_at for post in posts if post.visible]:
            fields["post_count"] = blog.post_count + len(dates)
            fields["last_post_at"] = max([*dates, blog.last_post_at or dates[0]])
        return fields

    def _memory(self, blog: Blog) -> dict[str, Any]:
        """What the next poll needs to know of this one."""
        feed, plan = self.document.decision.parsed.feed, self.document.decision.plan
        if feed.cut_off or self.document.validators is None:
            return {}
        validators = self.document.validators if self.is_described else NO_VALIDATORS
        if blog.status == Blog.Status.PENDING:  # a preview's posts may lack their text
            return validators | {"last_entries": []}
        earlier = {post_id: position for position, (_, post_id) in enumerate(blog.last_entries)}
        in_feed = {entry.digest: position for position, entry in enumerate(feed.entries)}
        added, unchanged = sorted(self.added, key=lambda pair: in_feed[pair[1].entry.digest]), set(feed.unchanged)
        entries = [[item.entry.digest, post_id] for post_id, item in (*added, *plan.known.items())]
        entries += [pair for pair in blog.last_entries if pair[0] in unchanged]
        return validators | {"last_entries": sorted(entries, key=lambda pair: earlier.get(pair[1], -1))}
