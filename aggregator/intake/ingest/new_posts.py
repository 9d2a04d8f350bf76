"""Makes the rows of one locked blog's new posts, and notes what became of each new entry."""

from datetime import timedelta

from django.conf import settings

from aggregator.feeds.entries import Entry
from aggregator.intake.ingest.chunks import NewEntry
from aggregator.intake.ingest.post_writer import BEHIND_PASSWORD, PostWriter, WrittenPost, facts_about, identity_keys
from aggregator.models import Blog, Post, Takedown
from aggregator.rules.identity.placement import MAX_NEWS_AGE
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.store.posts import topic_filtering
from aggregator.store.spam import suspicions

BLOG_IS_HELD = "The blog is held, so its new posts wait for an admin."
IN_A_BURST = "It is one of many in a language that the blog has never used, so it waits for an admin."
MAY_BE_SPAM = "It is unlike the blog's other posts and may be spam, so it waits for an admin."
TOO_OLD = "It is older than the posts that this site keeps."


def make_new_posts(writer: PostWriter) -> None:
    """Fills `writer.added` with unsaved posts. The oldest get the quota's room, since they drop off the feed first."""
    newest_first = [new for new in reversed(writer.chunk.new) if _is_worth_keeping(writer, new)]
    for new in reversed(newest_first):
        if writer.has_room_for(new.item):
            writer.added.append(WrittenPost(_new_post(writer, new), new.item, new.placement.why))


def note_new_posts(writer: PostWriter, nearby_takedowns: list[Takedown]) -> None:
    """Records the posts in `writer.added`, once they have been saved."""
    if not writer.added:
        return
    posts = [added.post for added in writer.added]
    writer.newly_named += posts
    writer.note_takedowns(posts, nearby_takedowns)
    _learn_rhythm(writer, posts)
    for post, item, _ in writer.added:
        if evidence := writer.holds.spam.get(item.entry.source_hash):
            suspicions.record_post(post, item.entry, evidence)
    for post, item, why_listed_back in reversed(writer.added):
        writer.report.added[post.pk] = item
        if post.state == Post.State.HELD:
            writer.report.note("held", _why_held(writer, item.entry), post.pk)
        elif post.kept_out_by:
            writer.note_filtered(post)
        elif why_listed_back:
            writer.report.note("listed_back", why_listed_back, post.pk)
        else:
            writer.report.note("added", post_id=post.pk)


def _is_worth_keeping(writer: PostWriter, new: NewEntry) -> bool:
    entry = new.item.entry
    if entry.is_locked:
        why_not = BEHIND_PASSWORD
    elif entry.published_at and is_past_retention(writer.now - new.placement.listed_at):
        why_not = TOO_OLD
    else:
        return True
    # The poll log is public, so it does not quote what would have been held.
    writer.report.note("skipped", why_not, title="" if _why_held(writer, entry) else entry.title)
    return False


def is_past_retention(age: timedelta) -> bool:
    return bool(settings.KEEP_POSTS_DAYS) and age > timedelta(days=settings.KEEP_POSTS_DAYS)


def _why_held(writer: PostWriter, entry: Entry) -> str:
    if writer.blog.status == Blog.Status.HELD:
        return BLOG_IS_HELD
    if entry.source_hash in writer.holds.spam:
        return MAY_BE_SPAM
    if entry.source_hash in writer.holds.burst:
        return IN_A_BURST
    return ""


def _new_post(writer: PostWriter, new: NewEntry) -> Post:
    entry = new.item.entry
    slugs, category_source = writer.category_rules.categorise(entry.tags, writer.blog)
    return Post(
        blog=writer.blog,
        state=Post.State.HELD if _why_held(writer, entry) else Post.State.PUBLIC,
        kept_out_by=writer.chunk.verdicts[entry.source_hash],
        archived=writer.chunk.comparison.is_of_archive,
        backlog=writer.chunk.is_backlog,
        feed_number=writer.feed_number,
        listed_at=new.placement.listed_at,
        found_at=writer.now,
        absent_at=None if writer.chunk.is_backlog else writer.blog.health.last_read_at,
        published_at=entry.published_at,
        updated_at=writer.now,
        delay=_delay(writer, entry),
        language=writer.language(entry) or writer.blog.language,
        guid=entry.guid,
        categories=slugs,
        category_source=category_source,
        # Of a backlog, only the newest posts have their pages read. The first visit to the blog's site queues those.
        page_due_at=writer.now if writer.needs_page(entry) and not writer.chunk.is_backlog else None,
        **topic_filtering.text_fields(writer.blog, writer.chunk.text_of(new.item).html, entry.excerpt),
        **entry.post_fields(),
        **facts_about(entry),
        **identity_keys(new.item),
    )


def _delay(writer: PostWriter, entry: Entry) -> int | None:
    """Returns the seconds from publication to now, if the entry is news and its feed gives the time of day."""
    if writer.chunk.is_backlog or not entry.published_at or entry.date_is_day:
        return None
    delay = writer.now - entry.published_at
    return int(delay.total_seconds()) if timedelta(0) <= delay < MAX_NEWS_AGE else None


def _learn_rhythm(writer: PostWriter, posts: list[Post]) -> None:
    times = []
    for post in posts:
        if post.state == Post.State.HELD:
            continue
        if post.published_at:
            times.append(post.published_at.timestamp())
        elif not writer.chunk.is_backlog:  # an undated backlog says nothing about when its posts were written
            times.append(writer.now.timestamp())
    rhythm = learn(Rhythm.load(writer.blog.memory.rhythm), times, writer.now.timestamp())
    writer.blog.memory.rhythm = rhythm.stored()
