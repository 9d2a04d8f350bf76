"""The rows of new and edited posts, for one locked blog."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings

from aggregator.core.db.bulk_rows import insert_rows, save_fields
from aggregator.core.hashing import hash64
from aggregator.core.secrecy import gives_away
from aggregator.feeds.entries import Entry
from aggregator.feeds.languages import are_neighbours
from aggregator.feeds.topic_filters import TopicFilter
from aggregator.intake.fetching.parsing import EntryText
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.quota import ROW_BYTES, Quota, size_of
from aggregator.models import Blog, Post, Takedown
from aggregator.models.transitions import Event
from aggregator.rules.identity.placement import NEWS, Placement
from aggregator.rules.identity.planning import Incoming
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import entry_ids, indexing, takedowns, topic_filtering, visibility
from aggregator.store.posts.categories import CategoryRules, categorisation_of

HELD = "The blog is held, so its new posts wait for an admin."
OUT_OF_CHARACTER = "It is one of many in a language that the blog has never used, so it waits for an admin."
LOCKED = "It is behind a password."
TOO_OLD = "It is older than the posts that this site keeps."
SHORT = 2000  # characters


@dataclass
class PostWriter:
    blog: Blog
    log: Recorder
    report: Report
    texts: dict[int, EntryText]
    now: datetime
    burst: frozenset[int]
    topic_filter: TopicFilter
    verdicts: dict[int, str]  # that filter's, by source hash
    rules: CategoryRules
    feed_number: int
    quota: Quota | None
    is_in_group: bool  # of several blogs, whose takedowns are looked for at once, and which is undone if there are any
    added: list[tuple[Post, Incoming]] = field(default_factory=list)
    edited: list[tuple[Post, Incoming]] = field(default_factory=list)
    newly_named: list[Post] = field(default_factory=list)  # whose entry ids may be another's
    near_takedowns: set[int] = field(default_factory=set)  # posts that a takedown may reach, or be outranked by

    def add(self, new: list[tuple[Incoming, Placement]], *, is_backlog: bool, archived: bool) -> None:
        """Given the newest first, which gets the highest id."""
        kept = [(item, spot) for item, spot in new if self._is_worth_keeping(item.entry, spot)]
        # The oldest get the room, since they are the first to drop off the feed.
        kept = [(item, spot) for item, spot in reversed(kept) if self._has_room_for(item.entry)][::-1]
        if not kept:
            return
        self.added = added = [(self._new_post(item, spot, is_backlog, archived), item) for item, spot in kept]
        posts = [post for post, _ in reversed(added)]
        nearby = [] if self.is_in_group else takedowns.near(posts)
        for post in posts:
            post.takedown_id = takedowns.first_reaching(post, nearby)
            post.visible = visibility.is_visible(post)
        insert_rows(posts)
        self._note_takedowns(posts, nearby)
        self.newly_named += posts
        indexing.index([(post, self._words(post, item.entry)) for post, item in added])
        visibility.count_in(self.blog, [post for post in posts if post.visible], self.log)
        self._learn_rhythm([post for post in posts if post.state != Post.State.HELD], is_backlog)
        for (post, item), (_, spot) in zip(added, kept, strict=True):
            self.report.added[post.pk] = item
            if post.state == Post.State.HELD:
                self.report.note("held", self._why_held(item.entry), post.pk)
            elif post.kept_out_by:
                self._note_filtered(post)
            else:
                self.report.note("listed_back" if spot.why else "added", spot.why, post.pk)

    def update(self, known: dict[int, Incoming]) -> None:
        """A post that comes out as it was is neither written nor logged."""
        if not known:
            return
        posts = self.blog.posts.filter(pk__in=known).exclude(state=Post.State.ERASED)
        if self.blog.status == Blog.Status.HELD:  # its feed is read whole again when it is released
            posts = posts.filter(state=Post.State.HELD)
        edited, may_show_or_hide = self.edited, []
        events: dict[Event, list[int]] = defaultdict(list)
        for post in posts.order_by("pk"):
            item = known[post.pk]
            if item.entry.is_locked:
                events[Event.VANISH].append(post.pk)
                save_fields(post, missing_since=post.missing_since or self.now)
                self.report.note("withdrawn", LOCKED, post.pk)
                continue
            if not self._has_room_for(item.entry, in_place_of=post):
                continue
            if post.missing_since:
                events[Event.REAPPEAR].append(post.pk)
            if post.state == Post.State.DELETED or post.set_aside == Post.SetAside.STRAY:
                self.report.note("restored", "It is back in the feed.", post.pk)
            if self._edit(post, item):
                edited.append((post, item))
            if self._judge_again(post, item.entry):
                may_show_or_hide.append(post.pk)
        indexing.reindex([(post, self._words(post, item.entry)) for post, item in edited])
        if edited_posts := [post for post, _ in edited]:
            self._note_takedowns(edited_posts, takedowns.near(edited_posts))
        for event, ids in events.items():
            visibility.apply_event(self.blog, ids, event, self.log)
        visibility.publish(self.blog, may_show_or_hide, self.log)

    def _edit(self, post: Post, item: Incoming) -> bool:
        public = self._edited_fields(post, item.entry)
        private = {**_keys(item), "guid": item.entry.guid, "missing_since": None, "check_at": None}
        private["feed_number"] = self.feed_number
        if post.archived and item.entry.guid and not (post.guid or post.entry_id):  # its archive had lost the guid
            public["guid"] = private.pop("guid")
            self.newly_named.append(post)
        elif (first_id := entry_ids.entry_id(post)) != (item.entry.guid or item.entry.url):
            is_secret = gives_away(first_id, self.blog.feed_url, is_withheld=self.blog.reviewed_as_secret)
            private["entry_id"] = "" if is_secret else first_id
        if is_edited := any(getattr(post, name) != value for name, value in public.items()):
            slugs, source = self.rules.categorise(item.entry.tags, self.blog, categorisation_of(post))
            private |= {"updated_at": self.now, "categories": slugs, "category_source": source}
            self._note_edit(post, item)
        if post.link_key != private["link_key"]:
            private["relinked_at"] = self.now
        if post.image_url != item.entry.image_url:
            private["image_is_dead"] = False
        with self.log.totals.changing(post):
            save_fields(post, **public, **private)
        return is_edited

    def _judge_again(self, post: Post, entry: Entry) -> bool:
        """Says whether an edit has moved it on or off topic, or it has proved to be no stray."""
        verdict = post.kept_out_by if self.texts[entry.source_hash].is_left_out else self.verdicts[entry.source_hash]
        set_aside = "" if post.set_aside == Post.SetAside.STRAY else post.set_aside
        changed = save_fields(post, kept_out_by=verdict, set_aside=set_aside)
        if verdict and "kept_out_by" in changed:
            self._note_filtered(post)
        return bool(changed)

    def _has_room_for(self, entry: Entry, in_place_of: Post | None = None) -> bool:
        """An edit costs only what it adds."""
        if not self.quota:
            return True
        fields = entry.post_fields()
        size = size_of(fields | {"guid": entry.guid, "html": self.texts[entry.source_hash].html})
        if post := in_place_of:
            size -= size_of({name: getattr(post, name) for name in (*fields, "guid")} | {"html": post.full_html})
        else:
            size += ROW_BYTES
        if not (fits := self.quota.take(size)):
            self.report.waiting.add(entry.source_hash)
        return fits

    def _note_takedowns(self, posts: list[Post], nearby: list[Takedown]) -> None:
        keys = {key for takedown in nearby for key in (takedown.guid_key, takedown.link_key)} - {0}
        self.near_takedowns |= {post.pk for post in posts if post.takedown_id or keys & {post.guid_key, post.link_key}}

    def _note_filtered(self, post: Post) -> None:
        self.report.note("filtered", self.topic_filter.in_words(post.kept_out_by), post.pk)

    def _is_worth_keeping(self, entry: Entry, spot: Placement) -> bool:
        age = self.now - spot.listed_at if entry.published_at else timedelta(0)
        is_too_old = settings.KEEP_POSTS_DAYS and age > timedelta(days=settings.KEEP_POSTS_DAYS)
        if is_too_old or entry.is_locked:
            title = "" if self._why_held(entry) else entry.title
            self.report.note("skipped", LOCKED if entry.is_locked else TOO_OLD, title=title)
        return not (is_too_old or entry.is_locked)

    def _why_held(self, entry: Entry) -> str:
        if self.blog.status == Blog.Status.HELD:
            return HELD
        return OUT_OF_CHARACTER if entry.source_hash in self.burst else ""

    def _language(self, entry: Entry) -> str:
        """Empty where the entry does not tell."""
        is_mistaken = "language" in self.blog.chosen and are_neighbours(entry.language, self.blog.language)
        return self.blog.language if is_mistaken else entry.language

    def _words(self, post: Post, entry: Entry) -> str:
        """Where a text is too short to tell its language, it was stemmed without the blog's."""
        words = self.texts[entry.source_hash].words
        is_stemmed_wrongly = post.language != entry.language and len(words) < SHORT
        return indexing.words_of(post) if is_stemmed_wrongly or post.withheld_html else words

    def _new_post(self, item: Incoming, spot: Placement, is_backlog: bool, archived: bool) -> Post:
        entry = item.entry
        state = Post.State.HELD if self._why_held(entry) else Post.State.PUBLIC
        slugs, source = self.rules.categorise(entry.tags, self.blog)
        return Post(
            blog=self.blog,
            state=state,
            kept_out_by=self.verdicts[entry.source_hash],
            archived=archived,
            backlog=is_backlog,
            feed_number=self.feed_number,
            listed_at=spot.listed_at,
            found_at=self.now,
            published_at=entry.published_at,
            updated_at=self.now,
            delay=None if is_backlog else self._delay(entry),
            language=self._language(entry) or self.blog.language,
            guid=entry.guid,
            categories=slugs,
            category_source=source,
            **topic_filtering.text_fields(self.blog, self.texts[entry.source_hash].html, entry.excerpt),
            **entry.post_fields(),
            **_keys(item),
        )

    def _edited_fields(self, post: Post, entry: Entry) -> dict[str, Any]:
        text = self.texts[entry.source_hash]
        keeps_its_date = post.published_at and (entry.date_is_edit_time or not entry.published_at)
        return entry.post_fields() | {
            **topic_filtering.text_fields(self.blog, post.full_html if text.is_left_out else text.html, entry.excerpt),
            "language": self._language(entry) or post.language,
            "published_at": post.published_at if keeps_its_date else entry.published_at,
        }

    def _note_edit(self, post: Post, item: Incoming) -> None:
        self.log.post_updated(post)
        keys = _keys(item)
        if (post.guid_key, post.link_key) == (keys["guid_key"], keys["link_key"]):
            self.report.note("updated", post_id=post.pk)
        else:
            self.report.note("merged", "Its guid or link changed, but it is a post that we already had.", post.pk)

    def _learn_rhythm(self, posts: list[Post], is_backlog: bool) -> None:
        """An undated backlog says nothing about when its posts were written."""
        times = [(post.published_at or self.now).timestamp() for post in posts if post.published_at or not is_backlog]
        rhythm = learn(Rhythm.load(self.blog.memory.rhythm), times, self.now.timestamp())
        save_fields(self.blog.memory, rhythm=rhythm.stored())

    def _delay(self, entry: Entry) -> int | None:
        """Unknown where the feed gives the day alone."""
        date = entry.published_at
        if date and not entry.date_is_day and timedelta(0) <= self.now - date < NEWS:
            return int((self.now - date).total_seconds())
        return None


def _keys(item: Incoming) -> dict[str, Any]:
    traits = item.traits
    return {"guid_key": hash64(traits.guid), "link_key": hash64(traits.link), "title_key": hash64(traits.title)}
