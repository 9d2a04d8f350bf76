"""Updates one locked blog's stored posts from their entries, and notes what became of each."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from aggregator.core.secrecy import reveals_withheld_address
from aggregator.feeds.entries import Entry
from aggregator.intake.ingest.post_writer import BEHIND_PASSWORD, PostWriter, WrittenPost, facts_about, identity_keys
from aggregator.models import Blog, Post, PostPage
from aggregator.models.transitions import Event
from aggregator.rules.identity.planning import IncomingEntry
from aggregator.rules.schedule.pages import due_after_edit
from aggregator.store.posts import completing, entry_ids, indexing, takedowns, topic_filtering, visibility
from aggregator.store.posts.categories import categorisation_of
from aggregator.store.posts.saving import save_post
from aggregator.store.spam import suspicions

# Clients and mirrors are told when one of these changes. A count of comments changes too often for that, as clicks do.
LOGGED_FACTS = {"is_summary", "is_sensitive", "reading_minutes", "comments_url"}
# An edit to an older post than this does not have its page read, unless the page has been read before.
MAX_AGE_FOR_FIRST_READING = timedelta(days=30)
EDIT_MAY_BE_SPAM = "An edit to it may be spam, so the post stays as it was unless an admin accepts the edit."


def update_known_posts(writer: PostWriter) -> None:
    """Brings stored posts into line with their entries. A post that has not changed is not written or logged."""
    if not writer.chunk.known:
        return
    posts = writer.blog.posts.filter(pk__in=writer.chunk.known).exclude(state=Post.State.ERASED)
    if writer.blog.status == Blog.Status.HELD:  # the whole feed is read again when the blog is released
        posts = posts.filter(state=Post.State.HELD)
    ids_by_event: dict[Event, list[int]] = defaultdict(list)
    rejudged_ids = []
    pages = completing.pages_of(writer.chunk.known)
    for post in posts.order_by("pk"):
        item = writer.chunk.known[post.pk]
        if item.entry.is_locked:
            ids_by_event[Event.VANISH].append(post.pk)
            save_post(post, writer.log, missing_since=post.missing_since or writer.now)
            writer.report.note("withdrawn", BEHIND_PASSWORD, post.pk)
            continue
        if _hold_edit(writer, post, item.entry) or not writer.has_room_for(item, in_place_of=post):
            continue
        if post.missing_since:
            ids_by_event[Event.REAPPEAR].append(post.pk)
        if post.state == Post.State.DELETED or post.set_aside == Post.SetAside.STRAY:
            writer.report.note("restored", "It is back in the feed.", post.pk)
        if _edit(writer, post, item, pages.get(post.pk)):
            writer.edited.append(WrittenPost(post, item))
        if _judge_again(writer, post, item):
            rejudged_ids.append(post.pk)

    spam = writer.holds.spam
    suspicions.forget_edits([pk for pk, item in writer.chunk.known.items() if item.entry.source_hash not in spam])
    if writer.edited:
        edited_posts = [edited.post for edited in writer.edited]
        indexing.reindex([(edited.post, writer.words_of(edited)) for edited in writer.edited])
        writer.note_takedowns(edited_posts, takedowns.possibly_about(edited_posts))
    for event, post_ids in ids_by_event.items():
        visibility.apply_event(writer.blog, post_ids, event, writer.log)
    visibility.publish(writer.blog, rejudged_ids, writer.log)


def _hold_edit(writer: PostWriter, post: Post, entry: Entry) -> bool:
    """Returns whether the entry has been edited into spam, in which case the post keeps the text that it has."""
    evidence = writer.holds.spam.get(entry.source_hash)
    if not evidence or post.state == Post.State.HELD:  # staff have yet to read a held post, whatever it says
        return False
    suspicions.record_edit(post, entry, evidence)
    writer.report.note("held", EDIT_MAY_BE_SPAM, post.pk)
    return True


def _edit(writer: PostWriter, post: Post, item: IncomingEntry, page: PostPage | None) -> bool:
    """Saves what the entry says now, and returns whether the post must be indexed again."""
    entry = item.entry
    written = _written_fields(writer, post, item)
    fields = _identity_fields(writer, post, item)
    if post.archived and entry.guid and not (post.guid or post.entry_id):
        written["guid"] = entry.guid  # the archive had lost it, and it becomes the post's entry id
        writer.newly_named.append(post)
    else:
        fields |= _pinned_entry_id(writer, post, entry)

    is_edited = any(post.feed_value(name) != value for name, value in written.items())
    if is_edited:
        _note_edit(writer, post, item)
    if is_edited and _has_new_source(writer, post, entry):
        fields |= _take_authors_edit(writer, post, written, page)

    loses_page = False
    if not writer.needs_page(entry):
        fields["page_due_at"] = None
        loses_page = _drop_page(writer, page, entry)
    from_feed = written | facts_about(entry)
    fields |= from_feed | completing.completed_fields(post, from_feed, None if loses_page else page)

    has_new_words = is_edited or loses_page
    if has_new_words:
        slugs, category_source = writer.category_rules.categorise(fields["tags"], writer.blog, categorisation_of(post))
        fields |= {"categories": slugs, "category_source": category_source}
    changed = save_post(post, writer.log, **fields)
    if has_new_words or changed & LOGGED_FACTS:
        writer.log.post_updated(post)
    return has_new_words


def _identity_fields(writer: PostWriter, post: Post, item: IncomingEntry) -> dict[str, Any]:
    """Returns the fields by which later polls know the post, and those that say that it is in its feed."""
    fields = identity_keys(item) | {"guid": item.entry.guid}
    fields |= {"feed_number": writer.feed_number, "missing_since": None, "check_at": None}
    if post.link_key != fields["link_key"]:
        fields["relinked_at"] = writer.now
    return fields


def _take_authors_edit(
    writer: PostWriter, post: Post, written: dict[str, Any], page: PostPage | None
) -> dict[str, Any]:
    """Notes whether the author has rewritten the post, and returns the fields that any edit of theirs sets."""
    if (post.title, post.full_html) != (written["title"], written["withheld_html"] or written["content_html"]):
        writer.rewritten_ids.add(post.pk)
    return {"updated_at": writer.now, "page_due_at": _page_due_after_edit(writer, post, page)}


def _drop_page(writer: PostWriter, page: PostPage | None, entry: Entry) -> bool:
    """Deletes what a post's page gave, and returns whether there was anything."""
    if not page:
        return False
    PostPage.objects.filter(pk=page.pk).delete()
    if entry.is_sensitive:
        writer.log.withdraws_text = True
    return True


def _written_fields(writer: PostWriter, post: Post, item: IncomingEntry) -> dict[str, Any]:
    """Returns the fields that are the post itself, as its feed has them now."""
    entry = item.entry
    text = writer.chunk.text_of(item)
    html = post.full_html if text.is_left_out else text.html
    earlier_date = post.feed_value("published_at")
    keeps_its_date = earlier_date and (entry.date_is_edit_time or not entry.published_at)
    return entry.post_fields() | {
        **topic_filtering.text_fields(writer.blog, html, entry.excerpt),
        "language": writer.language(entry) or post.feed_value("language"),
        "published_at": earlier_date if keeps_its_date else entry.published_at,
    }


def _has_new_source(writer: PostWriter, post: Post, entry: Entry) -> bool:
    """Returns whether the feed has changed the post's entry.

    It has not if new rules of cleaning make something else of the same entry, or if an archive's post is only now
    seen in the feed.
    """
    if post.pk not in writer.last_source_hashes:
        return not post.archived
    return writer.last_source_hashes[post.pk] != entry.source_hash


def _page_due_after_edit(writer: PostWriter, post: Post, page: PostPage | None) -> datetime | None:
    if page:
        return due_after_edit(page.readings, page.tried_at, writer.now)
    return writer.now if post.listed_at > writer.now - MAX_AGE_FOR_FIRST_READING else post.page_due_at


def _pinned_entry_id(writer: PostWriter, post: Post, entry: Entry) -> dict[str, str]:
    """Returns the field that keeps the post's id in our own feeds, if its guid or its address is changing."""
    first_id = entry_ids.entry_id(post)
    if first_id == (entry.guid or entry.url):
        return {}
    is_secret = reveals_withheld_address(first_id, writer.blog.feed_url, is_withheld=writer.blog.reviewed_as_secret)
    return {"entry_id": "" if is_secret else first_id}


def _judge_again(writer: PostWriter, post: Post, item: IncomingEntry) -> bool:
    """Returns whether an edit has moved the post on or off topic, or the post has proved to be no stray."""
    is_without_text = writer.chunk.text_of(item).is_left_out
    broken_rule = post.kept_out_by if is_without_text else writer.chunk.verdicts[item.entry.source_hash]
    set_aside = "" if post.set_aside == Post.SetAside.STRAY else post.set_aside
    changed = save_post(post, writer.log, kept_out_by=broken_rule, set_aside=set_aside)
    if broken_rule and "kept_out_by" in changed:
        writer.note_filtered(post)
    return bool(changed)


def _note_edit(writer: PostWriter, post: Post, item: IncomingEntry) -> None:
    keys = identity_keys(item)
    if post.guid_key == keys["guid_key"] and post.link_key == keys["link_key"]:
        writer.report.note("updated", post_id=post.pk)
    else:
        writer.report.note("merged", "Its guid or link changed, but it is a post that we already had.", post.pk)
