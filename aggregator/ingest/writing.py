"""The rows of new and edited posts, for one locked blog."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings

from aggregator.changelog.recording import Recorder, Type
from aggregator.core.bulk_rows import insert_rows, save_fields
from aggregator.core.hashing import hash64
from aggregator.feeds.entries import Entry
from aggregator.fetching.parsing import EntryText
from aggregator.identity.placement import NEWS, Place
from aggregator.identity.planning import Incoming
from aggregator.ingest.poll_log import Report
from aggregator.models import Blog, Post
from aggregator.models.transitions import Event
from aggregator.posts import indexing, visibility
from aggregator.posts.categories import Rules, current_rules
from aggregator.schedule.rhythm import Rhythm, learn

HELD = "The blog looks taken over, so its new posts wait for an admin."


@dataclass
class PostWriter:
    blog: Blog
    log: Recorder
    report: Report
    texts: dict[int, EntryText]
    now: datetime

    def add(self, new: list[tuple[Incoming, Place]], *, is_backlog: bool) -> list[tuple[Post, Incoming]]:
        """Given the newest first, which gets the highest id."""
        kept = [(item, spot) for item, spot in new if self._is_worth_keeping(item.entry, spot)]
        if not kept:
            return []
        rules = current_rules()
        added = [(self._new_post(item, spot, rules, is_backlog), item) for item, spot in kept]
        posts = [post for post, _ in reversed(added)]
        insert_rows(posts)
        indexing.index([(post, self.texts[item.entry.source_hash].words) for post, item in added], self.blog)
        self.log.posts(Type.POST_CREATED, self.blog.pk, [post.pk for post in posts if post.visible])
        self._count(posts)
        self._learn_rhythm(posts, is_backlog)
        for (post, item), (_, spot) in zip(added, kept, strict=True):
            self.report.added[post.pk] = item
            if post.state == Post.State.HELD:
                self.report.note("held", HELD, post.pk)
            else:
                self.report.note("listed_back" if spot.why else "added", spot.why, post.pk)
        return added

    def update(self, known: dict[int, Incoming]) -> None:
        """A post that comes out as it was is neither written nor logged."""
        if not known:
            return
        rules, edited, reappeared = current_rules(), [], []
        for post in self.blog.posts.filter(pk__in=known).order_by("pk"):
            item = known[post.pk]
            if post.missing_since:
                reappeared.append(post.pk)
            if post.state == Post.State.DELETED:
                self.report.note("restored", "It is back in the feed.", post.pk)
            public = self._edited_fields(post, item.entry)
            private = {**_keys(item), "guid": item.entry.guid, "missing_since": None, "check_at": None}
            if any(getattr(post, name) != value for name, value in public.items()):
                private |= {"updated_at": self.now, "categories": rules.categories(item.entry.tags)}
                edited.append((post, self.texts[item.entry.source_hash].words))
                self._note_edit(post, item)
            if post.image_url != item.entry.image_url:
                private["image_is_dead"] = False
            save_fields(post, **public, **private)
        indexing.reindex(edited, self.blog)
        if reappeared:
            visibility.apply_in_blog(self.blog, Post.objects.filter(pk__in=reappeared), Event.REAPPEAR, self.log)

    def _is_worth_keeping(self, entry: Entry, spot: Place) -> bool:
        if not settings.KEEP_POSTS_DAYS or self.now - spot.listed_at <= timedelta(days=settings.KEEP_POSTS_DAYS):
            return True
        title = "" if self.blog.status == Blog.Status.HELD else entry.title
        self.report.note("skipped", "It is older than the posts that this site keeps.", title=title)
        return False

    def _new_post(self, item: Incoming, spot: Place, rules: Rules, is_backlog: bool) -> Post:
        entry = item.entry
        state = Post.State.HELD if self.blog.status == Blog.Status.HELD else Post.State.PUBLIC
        return Post(
            blog=self.blog,
            state=state,
            visible=state in visibility.visible_states(self.blog),
            listed_at=spot.listed_at,
            published_at=entry.published_at,
            updated_at=self.now,
            delay=None if is_backlog else self._delay(entry),
            language=entry.language or self.blog.language,
            guid=entry.guid,
            categories=rules.categories(entry.tags),
            content_html=self.texts[entry.source_hash].html,
            **entry.post_fields(),
            **_keys(item),
        )

    def _edited_fields(self, post: Post, entry: Entry) -> dict[str, Any]:
        text = self.texts[entry.source_hash]
        keeps_its_date = post.published_at and (entry.date_is_edit_time or not entry.published_at)
        return entry.post_fields() | {
            "content_html": post.content_html if text.is_left_out else text.html,
            "language": entry.language or post.language,
            "published_at": post.published_at if keeps_its_date else entry.published_at,
        }

    def _note_edit(self, post: Post, item: Incoming) -> None:
        self.log.post_updated(post)
        keys = _keys(item)
        if (post.guid_key, post.link_key) == (keys["guid_key"], keys["link_key"]):
            self.report.note("updated", post_id=post.pk)
        else:
            self.report.note("merged", "Its guid or link changed, but it is a post that we already had.", post.pk)

    def _count(self, posts: list[Post]) -> None:
        if dates := [post.listed_at for post in posts if post.visible]:
            last = max(*dates, self.blog.last_post_at or dates[0])
            save_fields(self.blog, post_count=self.blog.post_count + len(dates), last_post_at=last)

    def _learn_rhythm(self, posts: list[Post], is_backlog: bool) -> None:
        """An undated backlog says nothing about when its posts were written."""
        times = [(post.published_at or self.now).timestamp() for post in posts if post.published_at or not is_backlog]
        rhythm = learn(Rhythm.load(self.blog.memory.rhythm), times, self.now.timestamp())
        save_fields(self.blog.memory, rhythm=asdict(rhythm))

    def _delay(self, entry: Entry) -> int | None:
        """Unknown where the feed gives the day alone."""
        date = entry.published_at
        if date and not entry.date_is_day and timedelta(0) <= self.now - date < NEWS:
            return int((self.now - date).total_seconds())
        return None


def _keys(item: Incoming) -> dict[str, Any]:
    traits = item.traits
    return {"guid_key": hash64(traits.guid), "link_key": hash64(traits.link), "title_key": hash64(traits.title)}
