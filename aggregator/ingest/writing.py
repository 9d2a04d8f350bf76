"""Carrying out a plan: new posts, edits, returns and departures, for one locked blog."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings

from aggregator.changelog.recording import Recorder, Type
from aggregator.core.bulk_rows import insert_rows
from aggregator.core.hashing import hash64
from aggregator.feeds.entries import Entry
from aggregator.fetching.parsing import EntryText
from aggregator.identity.placement import NEWS, Place
from aggregator.identity.planning import Incoming
from aggregator.identity.traits import Traits
from aggregator.models import Blog, Post
from aggregator.posts import indexing, visibility
from aggregator.posts.categories import current_rules

LOGGED_ENTRIES = 30


def keys_of(traits: Traits) -> dict[str, int]:
    return {"guid_key": hash64(traits.guid), "link_key": hash64(traits.link), "title_key": hash64(traits.title)}


def usual_language(languages: list[str]) -> str:
    counts = Counter(filter(None, languages))
    return max(sorted(counts), key=counts.__getitem__, default="")


@dataclass
class Writer:
    blog: Blog
    log: Recorder
    now: datetime
    texts: dict[int, EntryText]
    notes: list[dict[str, Any]]  # for the blog's poll log

    def add(self, new: list[tuple[Incoming, Place]], *, first_import: bool) -> list[tuple[Post, Incoming]]:
        """Given the newest first, which gets the highest id."""
        if not new:
            return []
        blog, rules, held = self.blog, current_rules(), self.blog.status == Blog.Status.HELD
        added: list[tuple[Post, Incoming, Place]] = []
        for item, spot in new:
            if settings.KEEP_POSTS_DAYS and self.now - spot.listed_at > timedelta(days=settings.KEEP_POSTS_DAYS):
                self.note("skipped", "It is older than the posts that this site keeps.", title=item.entry.title)
                continue
            post = Post(
                blog=blog,
                state=Post.State.HELD if held else Post.State.PUBLIC,
                visible=blog.is_public and not held,
                listed_at=spot.listed_at,
                published_at=item.entry.published_at,
                updated_at=self.now,
                delay=None if first_import else self._delay(item.entry),
                language=item.entry.language or blog.language,
                guid=item.entry.guid,
                categories=rules.categories(item.entry.tags),
                **self._content(item.entry),
                **keys_of(item.traits),
            )
            added.append((post, item, spot))
        posts = [post for post, _, _ in reversed(added)]
        insert_rows(posts)
        indexing.index([(post, self.texts[item.entry.digest].words) for post, item, _ in added], blog)
        self.log.posts(Type.POST_CREATED, blog.pk, [post.pk for post in posts if post.visible])
        for post, _, spot in added:
            why = "The blog looks taken over, so its new posts wait for an admin." if held else spot.why
            self.note("held" if held else "listed_back" if spot.why else "added", why, post.pk)
        return [(post, item) for post, item, _ in added]

    def update(self, known: dict[int, Incoming]) -> None:
        if not known:
            return
        rules, edited, returned = current_rules(), [], False
        for post in self.blog.posts.filter(pk__in=known).order_by("pk"):
            entry, keys = known[post.pk].entry, keys_of(known[post.pk].traits)
            date = post.published_at if entry.date_is_edit_time else entry.published_at
            public = self._content(entry) | {
                "language": entry.language or post.language,
                "published_at": date or post.published_at or entry.published_at,
            }
            private: dict[str, Any] = {**keys, "guid": entry.guid, "missing_since": None, "check_at": None}
            renamed = (post.guid_key, post.link_key) != (keys["guid_key"], keys["link_key"])
            if post.state == Post.State.DELETED:
                private["state"], returned = Post.State.PUBLIC, True
                self.note("restored", "It is back in the feed.", post.pk)
            if post.image_url != entry.image_url:
                private["image_is_dead"] = False
            if any(getattr(post, name) != value for name, value in public.items()):
                private |= {"updated_at": self.now, "categories": rules.categories(entry.tags)}
                edited.append((post, self.texts[entry.digest].words))
                self.log.posts(Type.POST_UPDATED, post.blog_id, [post.pk] if post.visible else [])
                why = "Its guid or link changed, but it is a post that we already had." if renamed else ""
                self.note("merged" if renamed else "updated", why, post.pk)
            changed = {name: value for name, value in (public | private).items() if getattr(post, name) != value}
            for name, value in changed.items():
                setattr(post, name, value)
            post.save(update_fields=changed)
        indexing.reindex(edited, self.blog)
        if returned:
            visibility.publish(self.blog, self.log)

    def suspect_deleted(self, missing: set[int]) -> None:
        if missing:
            posts = self.blog.posts.filter(pk__in=missing, state=Post.State.PUBLIC).exclude(url="")
            posts.update(missing_since=self.now, check_at=self.now)

    def note(self, action: str, why: str = "", post_id: int | None = None, title: str = "") -> None:
        """The log is public, so a stored post is named by its id alone: it may be hidden, now or later."""
        if len(self.notes) < LOGGED_ENTRIES:
            title = "" if self.blog.status == Blog.Status.HELD else title
            self.notes.append({"action": action, "why": why, "post": post_id, "title": title})

    def _delay(self, entry: Entry) -> int | None:
        """Unknown where the feed gives the day alone."""
        date = entry.published_at
        if date and not entry.date_is_day and timedelta(0) <= self.now - date < NEWS:
            return int((self.now - date).total_seconds())
        return None

    def _content(self, entry: Entry) -> dict[str, Any]:
        fields = {name: getattr(entry, name) for name in ("url", "title", "author", "excerpt", "image_url")}
        return fields | {"content_html": self.texts[entry.digest].html, "tags": list(entry.tags)}
