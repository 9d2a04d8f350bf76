"""Articles that several blogs carry: which post is the original, and which are hidden by a takedown.

A poll may lock only its own blog, so it notes an `UnreconciledPost` and leaves the other blogs' rows to this module.
"""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.prepared import exists
from aggregator.core.stopping import stopping
from aggregator.models import Blog, Post, Takedown, UnreconciledPost
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.identity.matching import same_article
from aggregator.rules.identity.site_matches import SiteMatch, addresses_of, site_matches
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import sqlite_batches, takedowns, visibility

MOST_COPIES = 200


def reconcile(post_ids: Iterable[int]) -> None:
    for post_id in post_ids:
        with locked(post_id):
            pass


def any_waiting() -> bool:
    return exists(UnreconciledPost)


def reconcile_waiting(until: float = math.inf) -> None:
    """Takes the latest first, since somebody may be waiting to see those. `until` is a monotonic time."""
    waiting = UnreconciledPost.objects.order_by("-pk").values_list("post_id", flat=True)
    while not stopping.is_set() and time.monotonic() < until and (post_id := waiting.first()):
        with sqlite_batches.leaving_room():
            reconcile([post_id])


@contextmanager
def locked(post_id: int) -> Iterator["Article"]:
    """Locks the blogs that may carry this post's article, and settles it as the transaction ends."""
    noted = list(UnreconciledPost.objects.filter(post_id=post_id).values_list("pk", flat=True))
    members = _possible_copies(post_id)
    with recording() as log:
        blogs = Blog.objects.select_for_update().filter(pk__in=members.values()).order_by("pk")
        article = Article({blog.pk: blog for blog in blogs}, Post.objects.filter(pk__in=members).order_by("pk"), log)
        yield article
        article.settle()
        # Posts with the very same names have the very same copies, so they are settled too.
        names = article.posts.filter(pk=post_id).values("guid_key", "link_key").first()
        twins = article.posts.filter(**names).values("pk") if names else []
        UnreconciledPost.objects.filter(Q(pk__in=noted) | Q(post_id__in=twins)).delete()


def _possible_copies(post_id: int) -> dict[int, int]:
    """Maps the post, those that share a link or a guid with it, their originals and all their copies to their blogs."""
    named = list(Post.objects.filter(pk=post_id).only("blog_id", "guid", "guid_key", "link_key"))
    sharing = Post.objects.filter(takedowns.sharing_a_name(named)).order_by("pk")
    ids = {post_id, *sharing.values_list("pk", flat=True)[:MOST_COPIES]}
    for _ in range(2):
        ids |= set(filter(None, Post.objects.filter(pk__in=ids).values_list("copy_of", flat=True)))
    related = Post.objects.filter(Q(pk__in=ids) | Q(copy_of__in=ids)).order_by("pk")
    return dict(related.values_list("pk", "blog_id")[:MOST_COPIES]) | {post.pk: post.blog_id for post in named}


@dataclass
class Article:
    blogs: dict[int, Blog]  # locked
    posts: QuerySet[Post]
    log: Recorder

    def settle(self) -> None:
        self._apply_takedowns(self._loaded())
        for alike in _group_alike(self._loaded()):
            self._choose_original(alike)

    def _loaded(self) -> list[Post]:
        posts = list(self.posts.defer(*Post.TEXTS))
        for post in posts:
            post.blog = self.blogs[post.blog_id]
        return posts

    def _apply_takedowns(self, posts: list[Post]) -> None:
        nearby = takedowns.near(posts)
        for takedown in nearby:
            if takedown.reaches_copies and any(takedowns.outranks(post, takedown) for post in posts):
                save_fields(takedown, reaches_copies=False)
                takedowns.queue_for_reconciling(
                    Post.objects.filter(takedown_id=takedown.pk).values_list("pk", flat=True)
                )
            if back := next((post for post in posts if takedowns.is_back(post, takedown)), None):
                self._take_down_again(back, takedown)
        for post in posts:
            if save_fields(post, takedown_id=takedowns.first_reaching(post, nearby)):
                visibility.publish(post.blog, [post.pk], self.log)

    def _take_down_again(self, post: Post, takedown: Takedown) -> None:
        event = Event(takedown.event)
        if can_happen(event, post):
            save_fields(takedown, post_id=post.pk, blog_id=post.blog_id)
            visibility.apply_event(post.blog, [post.pk], event, self.log)
            post.refresh_from_db(fields=["state"])

    def _choose_original(self, posts: list[Post]) -> None:
        """Of those that are public, the one with the best claim; or else the first that came under its present link."""
        counts = Counter(address for post in posts for address in addresses_of(post.guid, post.url))
        shared = [address for address, count in counts.items() if count > 1]

        def rank(post: Post) -> tuple[bool, list[SiteMatch], bool, int]:
            claims = site_matches(shared, takedowns.home_of(post.blog)) if shared else []
            return post.visible, claims, not post.relinked_at, -post.pk

        original = max(posts, key=rank)
        for post in posts:
            if save_fields(post, copy_of=None if post == original else original.pk):
                save_fields(post, updated_at=timezone.now())
                self.log.post_updated(post)


def _group_alike(posts: list[Post]) -> list[list[Post]]:
    """By article, as they are now: an edit may part two posts, or bring them together again."""
    traits = {post: takedowns.traits_of(post) for post in posts}

    def is_same(one: Post, other: Post) -> bool:
        return one.blog_id != other.blog_id and same_article(traits[one], traits[other])

    groups: list[list[Post]] = []
    for post in posts:
        alike = [group for group in groups if any(is_same(post, other) for other in group)]
        groups = [group for group in groups if group not in alike]
        groups.append([*(other for group in alike for other in group), post])
    return groups
