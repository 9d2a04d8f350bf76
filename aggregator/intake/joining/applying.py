"""Makes the members equal to a list. No blog is deleted, so applying the earlier list undoes a mistake."""

from collections.abc import Iterator
from typing import Any

from aggregator.core.addresses import address_key
from aggregator.core.hashing import hash64
from aggregator.core.text import clean_line, shorten
from aggregator.intake.joining import adding
from aggregator.intake.joining.differences import Difference, KeptBlog
from aggregator.intake.joining.pairing import entry_of
from aggregator.models import Blog, ListEntry
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.blogrolls.results import BlogList, Fault, ListedBlog, Skipped
from aggregator.store import job_state
from aggregator.store.blogs import editing, removing
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import blog_work

# This job's state holds hashes of the entries that the last list skipped, under `skipped`.
JOB = "list"
# A list is refused if it would hide more than one in this many of its blogs.
MAX_GONE_ONE_IN = 5
MAX_SHOWN_CHARACTERS = 200


def reason_to_refuse(difference: Difference) -> str:
    """Returns why a list is refused, or an empty string if it is not.

    A blog that may be given somebody else's feed counts as one that is hidden.
    """
    moved = [kept for kept in difference.kept if kept.is_in_doubt and kept.blog.is_public]
    gone = len(difference.gone) + len(moved)
    if gone * MAX_GONE_ONE_IN <= difference.applied:
        return ""
    action = "hide, or move to what may be other blogs' feeds," if moved else "hide"
    return f"This would {action} {gone:,} of the list's {difference.applied:,} blogs, which is more than a fifth."


def newly_skipped(found: BlogList) -> list[Skipped]:
    """Returns the entries that cannot be read, apart from repeats and those that the last list skipped too."""
    known = set(job_state.state_of(JOB).get("skipped", ()))
    return [skip for skip in found.skipped if skip.fault != Fault.REPEAT and hash64(skip.reason) not in known]


def apply(found: BlogList, difference: Difference) -> None:
    """Carries out the difference. If it is cut short, the next run does the rest.

    Each stored blog is changed in a transaction of its own, so that no poll waits for long.
    """
    for kept in difference.kept:
        if _needs_update(kept):
            _update(kept)
    adding.add_listed(difference.new, ListEntry.State.APPLIED)
    for blog in difference.gone:
        _drop(blog.pk)
    job_state.save_state(JOB, skipped=[hash64(skip.reason) for skip in found.skipped])
    blog_work.finish()


def _needs_update(kept: KeptBlog) -> bool:
    entry = entry_of(kept.blog)
    is_recorded = entry.state == ListEntry.State.APPLIED and entry.said == kept.listed.said()
    return bool(kept.changes) or kept.returns or not is_recorded


def _update(kept: KeptBlog) -> None:
    fields = {name: wanted for name, (_, wanted) in kept.changes.items()}
    events = [Event.RESTORE, Event.APPROVE] if kept.returns else []
    if "paused" in fields:
        is_paused = fields.pop("paused")
        events.append(Event.PAUSE if is_paused else Event.RESUME)
    if "groups" in fields:
        fields["groups"] = kept.listed.groups
    with recording() as log:
        if "feed_url" in fields:
            _merge_requests_from_new_address(kept, log)
        blog = Blog.objects.locked().filter(pk=kept.blog.pk).first()
        if blog is None:
            return
        entry = entry_of(blog)
        old_status = blog.status
        editing.edit_locked(blog, log, is_vouched_for=not kept.is_in_doubt, **fields)
        for event in events:
            if can_happen(event, blog):
                apply_event(blog, event, log)
        if blog.status != old_status:
            editing.restart_polling(blog, old_status)
        _record_entry(entry, kept.listed)


def _merge_requests_from_new_address(kept: KeptBlog, log: Recorder) -> None:
    """Frees the address that a member moves to, if they had asked to join again from there."""
    pending = Blog.objects.locked().filter(status=Blog.Status.PENDING)
    for newcomer in pending.filter(addresses__key=address_key(kept.listed.feed_url)):
        removing.merge_into(newcomer, kept.blog, log, by_staff=True)


def _record_entry(entry: ListEntry, listed: ListedBlog) -> None:
    said = listed.said()
    # A field stops being the owner's when the list says something new about it.
    entry.set_by_owner = [name for name in entry.set_by_owner if said.get(name) == entry.said.get(name)]
    entry.state = ListEntry.State.APPLIED
    entry.key = listed.key
    entry.said = said
    entry.save()


def _drop(blog_id: int) -> None:
    """Hides a blog that has left the list, in such a way that it is restored if it returns."""
    with recording() as log:
        for blog in Blog.objects.locked().public().filter(pk=blog_id):
            editing.edit_locked(blog, log, status=Blog.Status.HIDDEN)
            ListEntry.objects.filter(blog=blog).update(state=ListEntry.State.DROPPED)


def in_words(difference: Difference) -> Iterator[str]:
    """Yields a line for each thing that applying the list does, and then a summary."""
    for listed in difference.new:
        paused = " paused" if listed.paused else ""
        yield f"+ {listed.name or listed.feed_url} ({listed.feed_url}){paused}"
    for kept in difference.kept:
        if kept.returns:
            before = "been hidden" if kept.blog.status == Blog.Status.HIDDEN else "asked to join"
            yield f"+ {kept.blog} ({kept.listed.feed_url}), which had {before}"
        for name, (present, wanted) in kept.changes.items():
            yield f"~ {kept.blog}: {name} {_shown(present)} -> {_shown(wanted)}"
        if kept.is_in_doubt:
            yield f"! {kept.blog} is matched by its key alone, and is held if the new feed proves to be another blog's"
        if kept.stays_hidden:
            yield f"! {kept.blog} stays hidden: an admin hid it, or its owner left"
    for listed, blog in difference.twins:
        yield f"! {listed.feed_url} is another address of {blog}, which is in the list already"
    for blog in difference.gone:
        yield f"- {blog} ({blog.feed_url})"
    yield _summary(difference)


def _summary(difference: Difference) -> str:
    returning = [kept for kept in difference.kept if kept.returns]
    changed = [kept for kept in difference.kept if kept.changes and not kept.returns]
    added = len(difference.new) + len(returning)
    unchanged = len(difference.kept) - len(returning) - len(changed)
    return f"{added} added, {len(changed)} changed, {len(difference.gone)} hidden, {unchanged} unchanged"


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not value:
        return "(not set)"
    text = ", ".join(value) if isinstance(value, list) else value
    return f"“{shorten(clean_line(text), MAX_SHOWN_CHARACTERS)}”"
