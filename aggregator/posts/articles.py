"""Articles that several blogs carry: which post is the original, and that its copies are hidden and erased with it.

A poll may lock only its own blog, so it marks a post `is_unsettled` and leaves the other blogs' rows to this module.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.changelog.recording import Recorder, recording
from aggregator.core.addresses import address_key
from aggregator.core.bulk_rows import save_fields
from aggregator.core.errors import Conflict
from aggregator.core.prepared import exists
from aggregator.core.stopping import stopping
from aggregator.feeds.entries import Entry
from aggregator.identity.matching import same_article
from aggregator.identity.ownership import Claim, addresses_of, claim_on
from aggregator.identity.traits import Traits, is_global
from aggregator.models import Blog, Label, Post, SearchText
from aggregator.models.transitions import Event, can_happen
from aggregator.posts import visibility

MOST_COPIES = 200
# An erased post is an empty entry's, but for its address and keys. Without those, its feed would bring it back.
NO_TEXT = {name: value for name, value in Entry(0).post_fields().items() if name != "url"}
NO_TEXT |= dict.fromkeys(Post.TEXTS, "")


def is_taken_down(post: Any) -> bool:
    """Whether its copies go with it. Spam that was never shown takes nothing with it: it may itself be a copy."""
    return post.state == Post.State.ERASED or (
        post.state == Post.State.HIDDEN and post.state_before_hiding != Post.State.HELD
    )


def possible_copies(post_id: int) -> QuerySet[Post]:
    """Those that may be the same article, by a link or a guid, with their originals and all their copies."""
    post = Post.objects.only("guid", "guid_key", "link_key").get(pk=post_id)
    keys = {"link_key": post.link_key, "guid_key": post.guid_key if is_global(post.guid) else 0}
    sharing = Q(*((name, key) for name, key in keys.items() if key), pk=post_id, _connector=Q.OR)
    ids = {post_id, *Post.objects.filter(sharing).order_by("pk").values_list("pk", flat=True)[:MOST_COPIES]}
    for _ in range(2):
        ids |= set(filter(None, Post.objects.filter(pk__in=ids).values_list("copy_of", flat=True)))
    return Post.objects.filter(Q(pk__in=ids) | Q(copy_of__in=ids))


def apply_to_post(post_id: int, event: Event) -> None:
    """Hides, restores, releases or erases it, and with an original its copies. Doing so twice changes nothing."""
    with _locked(post_id) as article:
        article.settle()
        post = article.posts.defer(*Post.TEXTS).get(pk=post_id)
        if event == Event.RESTORE and post.hidden_as_copy and article.posts.filter(pk=post.copy_of or 0).exists():
            raise Conflict(f"This post is hidden with its original, post {post.copy_of}. Restore that.")
        if event == Event.RESTORE and post.state == Post.State.ERASED:
            raise Conflict("This post has been erased, which cannot be undone.")
        save_fields(post, hidden_as_copy=False)
        article.apply(post, event)
        article.settle()


def settle(post_ids: Iterable[int]) -> None:
    for post_id in post_ids:
        with suppress(Post.DoesNotExist), _locked(post_id) as article:
            article.settle()


def any_waiting() -> bool:
    return exists(Post, is_unsettled=True)


def settle_waiting() -> None:
    waiting = Post.objects.filter(is_unsettled=True).order_by("pk").values_list("pk", flat=True)
    while not stopping.is_set() and (post_id := waiting.first()):
        settle([post_id])


@contextmanager
def _locked(post_id: int) -> Iterator["_Article"]:
    others = possible_copies(post_id).order_by("pk").values_list("pk", "blog_id")[:MOST_COPIES]
    members = dict([*others, Post.objects.values_list("pk", "blog_id").get(pk=post_id)])
    with recording() as log:
        blogs = Blog.objects.select_for_update().filter(pk__in=members.values()).order_by("pk")
        yield _Article({blog.pk: blog for blog in blogs}, Post.objects.filter(pk__in=members).order_by("pk"), log)
        Post.objects.filter(pk=post_id).update(is_unsettled=False)


@dataclass
class _Article:
    blogs: dict[int, Blog]  # locked
    posts: QuerySet[Post]
    log: Recorder

    def apply(self, post: Post, event: Event) -> None:
        row = Post.objects.filter(pk=post.pk)
        visibility.apply_in_blog(self.blogs[post.blog_id], row, event, self.log)
        if event == Event.ERASE:
            row.update(**NO_TEXT, categories=[], category_source=Post.CategorySource.TAGS)
            Label.objects.filter(post=post).delete()
            SearchText.objects.filter(post=post).delete()

    def settle(self) -> None:
        posts, taken_down = self.posts.defer(*Post.TEXTS).in_bulk(), set()
        for post in posts.values():
            original = posts.get(post.copy_of or post.pk)
            if original and original.copy_of:  # it came while its original was being replaced
                original = posts.get(original.copy_of)
            if original and is_taken_down(original):
                taken_down.add(post.pk)
                if post != original:
                    self._take_down(post, original)
            elif original and post.hidden_as_copy:
                save_fields(post, hidden_as_copy=False)
                self.apply(post, Event.RESTORE)
        for alike in _group_alike(list(self.posts.defer(*Post.TEXTS).exclude(pk__in=taken_down))):
            self._choose_original(alike)

    def _take_down(self, copy: Post, original: Post) -> None:
        event = Event.ERASE if original.state == Post.State.ERASED else Event.HIDE
        if can_happen(event, copy):
            self.apply(copy, event)
            save_fields(copy, hidden_as_copy=event == Event.HIDE)
        save_fields(copy, copy_of=original.pk)

    def _choose_original(self, posts: list[Post]) -> None:
        """Of those that are public, the one on its own blog's site; or else the first that came."""
        counts = Counter(address for post in posts for address in addresses_of(post.guid, post.url))
        shared = [address for address, count in counts.items() if count > 1]

        def rank(post: Post) -> tuple[bool, list[Claim], int]:
            blog = self.blogs[post.blog_id]
            is_vouched = bool(shared) and is_site_vouched_for(blog)
            claims = [claim_on(it, blog.url, blog.feed_url, is_vouched_for=is_vouched) for it in shared]
            return post.visible, sorted(claims, reverse=True), -post.pk

        original = max(posts, key=rank)
        for post in posts:
            if save_fields(post, copy_of=None if post == original else original.pk):
                save_fields(post, updated_at=timezone.now())
                self.log.post_updated(post)


def is_site_vouched_for(blog: Blog) -> bool:
    """A person chose its address, or added the blog by it."""
    return "url" in blog.chosen or blog.addresses.filter(key=address_key(blog.url)).exists()


def _group_alike(posts: list[Post]) -> list[list[Post]]:
    """By article, as they are now: an edit may part two posts, or bring them together again."""
    traits = {it: Traits.of(it.guid, it.url, it.title, it.excerpt or it.image_url, it.published_at) for it in posts}

    def is_same(one: Post, other: Post) -> bool:
        return one.blog_id != other.blog_id and same_article(traits[one], traits[other])

    groups: list[list[Post]] = []
    for post in posts:
        alike = [group for group in groups if any(is_same(post, other) for other in group)]
        groups = [group for group in groups if group not in alike]
        groups.append([*(other for group in alike for other in group), post])
    return groups
