"""Making the members equal to a list. No blog is deleted, so applying the earlier list undoes a mistake."""

from collections.abc import Iterator
from typing import Any

from aggregator.core.addresses import address_key
from aggregator.core.hashing import hash64
from aggregator.core.text import clean_line, shorten
from aggregator.intake.joining import adding
from aggregator.intake.joining.differences import Difference, Kept, entry_of
from aggregator.models import Blog, ListEntry
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.blogrolls.results import BlogList, Fault, Skipped
from aggregator.store import job_state
from aggregator.store.blogs import editing, removing
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import blog_work

JOB = "list"  # its state: hashes of the entries that the last list `skipped`


def too_many_gone(difference: Difference) -> str:
    """Says why a list is refused, if it is. A blog that may be given to somebody else counts as one that is hidden."""
    moved = sum(kept.is_in_doubt and kept.blog.is_public for kept in difference.kept)
    gone, applied = len(difference.gone) + moved, difference.applied
    action = "hide, or move to what may be other blogs' feeds," if moved else "hide"
    why = f"This would {action} {gone:,} of the list's {applied:,} blogs, which is more than a fifth."
    return why if 5 * gone > applied else ""


def newly_skipped(found: BlogList) -> list[Skipped]:
    known = set(job_state.state_of(JOB).get("skipped", ()))
    return [it for it in found.skipped if it.fault != Fault.REPEAT and hash64(it.reason) not in known]


def apply(found: BlogList, difference: Difference) -> None:
    """A blog to a transaction, so that no poll waits for long. If it is cut short, the next run does the rest."""
    for kept in difference.kept:
        entry = entry_of(kept.blog)
        if kept.changes or kept.returns or (entry.state, entry.said) != (ListEntry.State.APPLIED, kept.listed.said()):
            _update(kept)
    adding.add_listed(difference.new, ListEntry.State.APPLIED)
    for blog in difference.gone:
        _drop(blog.pk)
    job_state.remember(JOB, skipped=[hash64(it.reason) for it in found.skipped])
    blog_work.finish()


def _update(kept: Kept) -> None:
    fields, said = {name: wanted for name, (_, wanted) in kept.changes.items()}, kept.listed.said()
    events = [Event.RESTORE, Event.APPROVE] if kept.returns else []
    if "paused" in fields:
        events.append(Event.PAUSE if fields.pop("paused") else Event.RESUME)
    if "groups" in fields:
        fields["groups"] = kept.listed.groups
    with recording() as log:
        if "feed_url" in fields:
            asking = Blog.objects.locked().filter(
                status=Blog.Status.PENDING, addresses__key=address_key(kept.listed.feed_url)
            )
            for newcomer in asking:
                removing.merge_into(newcomer, kept.blog, log)
        for blog in Blog.objects.locked().filter(pk=kept.blog.pk):
            entry, old_status = entry_of(blog), blog.status
            editing.change(blog, log, is_vouched_for=not kept.is_in_doubt, **fields)
            for event in events:
                if can_happen(event, blog):
                    apply_event(blog, event, log)
            if blog.status != old_status:
                editing.restart_polling(blog, old_status)
            entry.set_by_owner = [name for name in entry.set_by_owner if said.get(name) == entry.said.get(name)]
            entry.state, entry.key, entry.said = ListEntry.State.APPLIED, kept.listed.key, said
            entry.save()


def _drop(blog_id: int) -> None:
    with recording() as log:
        for blog in Blog.objects.locked().public().filter(pk=blog_id):
            editing.change(blog, log, status=Blog.Status.HIDDEN)
            ListEntry.objects.filter(blog=blog).update(state=ListEntry.State.DROPPED)


def in_words(difference: Difference) -> Iterator[str]:
    for listed in difference.new:
        yield f"+ {listed.name or listed.feed_url} ({listed.feed_url}){' paused' if listed.paused else ''}"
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
    added = len(difference.new) + sum(kept.returns for kept in difference.kept)
    changed = sum(bool(kept.changes) and not kept.returns for kept in difference.kept)
    same = len(difference.new) + len(difference.kept) - added - changed
    yield f"{added} added, {changed} changed, {len(difference.gone)} hidden, {same} unchanged"


def _shown(value: Any) -> str:
    if isinstance(value, bool) or not value:
        return {True: "yes", False: "no"}.get(value, "(not set)")
    return f"“{shorten(clean_line(', '.join(value) if isinstance(value, list) else value), 200)}”"
