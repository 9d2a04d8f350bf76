"""Works out the rows of one locked blog's new and edited posts, and notes what became of each entry."""

from collections import defaultdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings

from aggregator.core.hashing import hash64
from aggregator.core.secrecy import reveals_withheld_address
from aggregator.feeds.entries import Entry
from aggregator.feeds.languages import are_lookalikes
from aggregator.intake.ingest.chunks import Chunk, NewEntry
from aggregator.intake.ingest.quota import ROW_BYTES, Quota, size_of
from aggregator.models import Blog, Post, Takedown
from aggregator.models.transitions import Event
from aggregator.rules.identity.placement import MAX_NEWS_AGE
from aggregator.rules.identity.planning import IncomingEntry
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import entry_ids, indexing, takedowns, topic_filtering, visibility
from aggregator.store.posts.categories import CategoryRules, categorisation_of
from aggregator.store.posts.saving import save_post

BLOG_IS_HELD = "The blog is held, so its new posts wait for an admin."
OUT_OF_CHARACTER = "It is one of many in a language that the blog has never used, so it waits for an admin."
BEHIND_PASSWORD = "It is behind a password."
TOO_OLD = "It is older than the posts that this site keeps."
SHORT_TEXT_CHARACTERS = 2000


class WrittenPost(NamedTuple):
    post: Post
    item: IncomingEntry
    why_listed_back: str = ""


class PostWriter:
    def __init__(self, chunk: Chunk, blog: Blog, log: Recorder, category_rules: CategoryRules) -> None:
        self.chunk = chunk
        self.blog = blog
        self.log = log
        self.category_rules = category_rules
        self.now = chunk.now
        self.feed_number = chunk.comparison.verdict.feed_number
        self.report = chunk.report.copy()  # the transaction may fail, and the chunk be tried again
        self.quota = self._quota()
        self.added: list[WrittenPost] = []  # oldest first
        self.edited: list[WrittenPost] = []
        self.newly_named: list[Post] = []  # the posts whose entry ids have yet to be made unique
        self.ids_near_takedowns: set[int] = set()  # the posts that a takedown may reach, or be outranked by

    def _quota(self) -> Quota | None:
        """Returns None for an archive, which a person chose, and for a first import, which has a limit of its own."""
        is_first_import = self.chunk.is_backlog and self.blog.status != Blog.Status.PENDING and not self.feed_number
        if self.chunk.comparison.is_of_archive or is_first_import:
            return None
        return Quota(self.blog, self.now)

    # New posts

    def make_new_posts(self) -> None:
        """Fills `added` with unsaved posts. The oldest get the quota's room, since they drop off the feed first."""
        newest_first = [new for new in reversed(self.chunk.new) if self._is_worth_keeping(new)]
        for new in reversed(newest_first):
            if self._has_room_for(new.item):
                self.added.append(WrittenPost(self._new_post(new), new.item, new.placement.why))

    def note_new_posts(self, nearby_takedowns: list[Takedown]) -> None:
        """Records the posts in `added`, once they have been saved."""
        if not self.added:
            return
        posts = [added.post for added in self.added]
        self.newly_named += posts
        self._note_takedowns(posts, nearby_takedowns)
        self._learn_rhythm(posts)
        for post, item, why_listed_back in reversed(self.added):
            self.report.added[post.pk] = item
            if post.state == Post.State.HELD:
                self.report.note("held", self._why_held(item.entry), post.pk)
            elif post.kept_out_by:
                self._note_filtered(post)
            elif why_listed_back:
                self.report.note("listed_back", why_listed_back, post.pk)
            else:
                self.report.note("added", post_id=post.pk)

    def _is_worth_keeping(self, new: NewEntry) -> bool:
        entry = new.item.entry
        if entry.is_locked:
            why_not = BEHIND_PASSWORD
        elif entry.published_at and self._is_past_retention(self.now - new.placement.listed_at):
            why_not = TOO_OLD
        else:
            return True
        # The poll log is public, so it does not quote what would have been held.
        self.report.note("skipped", why_not, title="" if self._why_held(entry) else entry.title)
        return False

    @staticmethod
    def _is_past_retention(age: timedelta) -> bool:
        return bool(settings.KEEP_POSTS_DAYS) and age > timedelta(days=settings.KEEP_POSTS_DAYS)

    def _why_held(self, entry: Entry) -> str:
        if self.blog.status == Blog.Status.HELD:
            return BLOG_IS_HELD
        if not self.chunk.is_backlog and entry.source_hash in self.chunk.comparison.burst:
            return OUT_OF_CHARACTER
        return ""

    def _new_post(self, new: NewEntry) -> Post:
        entry = new.item.entry
        slugs, category_source = self.category_rules.categorise(entry.tags, self.blog)
        return Post(
            blog=self.blog,
            state=Post.State.HELD if self._why_held(entry) else Post.State.PUBLIC,
            kept_out_by=self.chunk.verdicts[entry.source_hash],
            archived=self.chunk.comparison.is_of_archive,
            backlog=self.chunk.is_backlog,
            feed_number=self.feed_number,
            listed_at=new.placement.listed_at,
            found_at=self.now,
            published_at=entry.published_at,
            updated_at=self.now,
            delay=self._delay(entry),
            language=self._language(entry) or self.blog.language,
            guid=entry.guid,
            categories=slugs,
            category_source=category_source,
            **topic_filtering.text_fields(self.blog, self.chunk.text_of(new.item).html, entry.excerpt),
            **entry.post_fields(),
            **_identity_keys(new.item),
        )

    def _delay(self, entry: Entry) -> int | None:
        """Returns the seconds from publication to now, if the entry is news and its feed gives the time of day."""
        if self.chunk.is_backlog or not entry.published_at or entry.date_is_day:
            return None
        delay = self.now - entry.published_at
        return int(delay.total_seconds()) if timedelta(0) <= delay < MAX_NEWS_AGE else None

    def _learn_rhythm(self, posts: list[Post]) -> None:
        times = []
        for post in posts:
            if post.state == Post.State.HELD:
                continue
            if post.published_at:
                times.append(post.published_at.timestamp())
            elif not self.chunk.is_backlog:  # an undated backlog says nothing about when its posts were written
                times.append(self.now.timestamp())
        rhythm = learn(Rhythm.load(self.blog.memory.rhythm), times, self.now.timestamp())
        self.blog.memory.rhythm = rhythm.stored()

    # Edited posts

    def update_known_posts(self) -> None:
        """Brings stored posts into line with their entries. A post that has not changed is not written or logged."""
        if not self.chunk.known:
            return
        posts = self.blog.posts.filter(pk__in=self.chunk.known).exclude(state=Post.State.ERASED)
        if self.blog.status == Blog.Status.HELD:  # the whole feed is read again when the blog is released
            posts = posts.filter(state=Post.State.HELD)
        ids_by_event: dict[Event, list[int]] = defaultdict(list)
        rejudged_ids = []
        for post in posts.order_by("pk"):
            item = self.chunk.known[post.pk]
            if item.entry.is_locked:
                ids_by_event[Event.VANISH].append(post.pk)
                save_post(post, self.log, missing_since=post.missing_since or self.now)
                self.report.note("withdrawn", BEHIND_PASSWORD, post.pk)
                continue
            if not self._has_room_for(item, in_place_of=post):
                continue
            if post.missing_since:
                ids_by_event[Event.REAPPEAR].append(post.pk)
            if post.state == Post.State.DELETED or post.set_aside == Post.SetAside.STRAY:
                self.report.note("restored", "It is back in the feed.", post.pk)
            if self._edit(post, item):
                self.edited.append(WrittenPost(post, item))
            if self._judge_again(post, item):
                rejudged_ids.append(post.pk)

        if self.edited:
            edited_posts = [edited.post for edited in self.edited]
            indexing.reindex([(edited.post, self.words_of(edited)) for edited in self.edited])
            self._note_takedowns(edited_posts, takedowns.possibly_about(edited_posts))
        for event, post_ids in ids_by_event.items():
            visibility.apply_event(self.blog, post_ids, event, self.log)
        visibility.publish(self.blog, rejudged_ids, self.log)

    def _edit(self, post: Post, item: IncomingEntry) -> bool:
        """Saves what the entry says now, and returns whether readers can see a difference."""
        entry = item.entry
        public = self._public_fields(post, item)
        private = _identity_keys(item) | {"feed_number": self.feed_number, "missing_since": None, "check_at": None}
        if post.archived and entry.guid and not (post.guid or post.entry_id):
            public["guid"] = entry.guid  # the archive had lost it, and it becomes the post's entry id
            self.newly_named.append(post)
        else:
            private["guid"] = entry.guid
            private |= self._pinned_entry_id(post, entry)
        is_edited = any(getattr(post, name) != value for name, value in public.items())
        if is_edited:
            slugs, category_source = self.category_rules.categorise(entry.tags, self.blog, categorisation_of(post))
            private |= {"updated_at": self.now, "categories": slugs, "category_source": category_source}
            self._note_edit(post, item)
        if post.link_key != private["link_key"]:
            private["relinked_at"] = self.now
        if post.image_url != entry.image_url:
            private["image_is_dead"] = False
        save_post(post, self.log, **public, **private)
        return is_edited

    def _public_fields(self, post: Post, item: IncomingEntry) -> dict[str, Any]:
        entry = item.entry
        text = self.chunk.text_of(item)
        html = post.full_html if text.is_left_out else text.html
        keeps_its_date = post.published_at and (entry.date_is_edit_time or not entry.published_at)
        return entry.post_fields() | {
            **topic_filtering.text_fields(self.blog, html, entry.excerpt),
            "language": self._language(entry) or post.language,
            "published_at": post.published_at if keeps_its_date else entry.published_at,
        }

    def _pinned_entry_id(self, post: Post, entry: Entry) -> dict[str, str]:
        """Returns the field that keeps the post's id in our own feeds, if its guid or its address is changing."""
        first_id = entry_ids.entry_id(post)
        if first_id == (entry.guid or entry.url):
            return {}
        is_secret = reveals_withheld_address(first_id, self.blog.feed_url, is_withheld=self.blog.reviewed_as_secret)
        return {"entry_id": "" if is_secret else first_id}

    def _judge_again(self, post: Post, item: IncomingEntry) -> bool:
        """Returns whether an edit has moved the post on or off topic, or the post has proved to be no stray."""
        is_without_text = self.chunk.text_of(item).is_left_out
        broken_rule = post.kept_out_by if is_without_text else self.chunk.verdicts[item.entry.source_hash]
        set_aside = "" if post.set_aside == Post.SetAside.STRAY else post.set_aside
        changed = save_post(post, self.log, kept_out_by=broken_rule, set_aside=set_aside)
        if broken_rule and "kept_out_by" in changed:
            self._note_filtered(post)
        return bool(changed)

    def _note_edit(self, post: Post, item: IncomingEntry) -> None:
        self.log.post_updated(post)
        keys = _identity_keys(item)
        if post.guid_key == keys["guid_key"] and post.link_key == keys["link_key"]:
            self.report.note("updated", post_id=post.pk)
        else:
            self.report.note("merged", "Its guid or link changed, but it is a post that we already had.", post.pk)

    # Both kinds

    def finish(self) -> None:
        if self.quota:
            self.quota.record()
        if not self.chunk.is_last:
            return
        plan = self.chunk.comparison.plan
        ids_by_title = {item.entry.title: post_id for post_id, item in (self.report.added | plan.known).items()}
        for entry in plan.repeats:
            self.report.note("skipped", "It stands twice in the feed.", ids_by_title.get(entry.title))
        if undecoded := self.chunk.comparison.parsed.feed.undecoded:
            self.report.warn("undecoded", undecoded)

    def words_of(self, written: WrittenPost) -> str:
        """Returns the post's words for the search index. The sandbox has usually worked them out already."""
        post = written.post
        words = self.chunk.text_of(written.item).words
        # A text that is too short to tell its language was stemmed without knowing the blog's.
        is_stemmed_wrongly = post.language != written.item.entry.language and len(words) < SHORT_TEXT_CHARACTERS
        if is_stemmed_wrongly or post.withheld_html:
            return indexing.words_of(post)
        return words

    def _language(self, entry: Entry) -> str:
        """Returns the entry's language, or "" if it does not tell. A chosen language wins over its close neighbours."""
        if "language" in self.blog.chosen and are_lookalikes(entry.language, self.blog.language):
            return self.blog.language
        return entry.language

    def _has_room_for(self, item: IncomingEntry, in_place_of: Post | None = None) -> bool:
        """Takes the entry's size from the quota, if it fits. An edit costs only what it adds."""
        if not self.quota:
            return True
        fields = item.entry.post_fields() | {"guid": item.entry.guid}
        size = size_of(fields | {"html": self.chunk.text_of(item).html})
        if in_place_of:
            old_fields = {name: getattr(in_place_of, name) for name in fields}
            size -= size_of(old_fields | {"html": in_place_of.full_html})
        else:
            size += ROW_BYTES
        fits = self.quota.take(size)
        if not fits:
            self.report.waiting.add(item.entry.source_hash)
        return fits

    def _note_takedowns(self, posts: list[Post], nearby_takedowns: list[Takedown]) -> None:
        keys = {key for takedown in nearby_takedowns for key in (takedown.guid_key, takedown.link_key) if key}
        for post in posts:
            if post.takedown_id or post.guid_key in keys or post.link_key in keys:
                self.ids_near_takedowns.add(post.pk)

    def _note_filtered(self, post: Post) -> None:
        self.report.note("filtered", self.chunk.topic_filter.in_words(post.kept_out_by), post.pk)


def _identity_keys(item: IncomingEntry) -> dict[str, Any]:
    traits = item.traits
    return {"guid_key": hash64(traits.guid), "link_key": hash64(traits.link), "title_key": hash64(traits.title)}
