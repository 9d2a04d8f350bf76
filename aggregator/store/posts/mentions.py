"""Who wrote about a post: the posts of other blogs that link to it.

A job keeps the links, from the change log, so that no poll waits for them and a mirror has them too.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from django.db import transaction
from django.db.models import Q, QuerySet

from aggregator.core.db.bulk_rows import insert_rows, save_fields
from aggregator.core.steps import run
from aggregator.models import Link, Post
from aggregator.models.posts import is_later_copy
from aggregator.rules.learning import pages
from aggregator.sandbox import lanes
from aggregator.store.changelog.catching_up import Pass
from aggregator.store.posts import batches

LINKS = Pass("links", 1, 200, follows_changes=True)
KEYS_AT_ONCE = 2000


def mentions_of(post_id: int) -> Q:
    """For a listing, which by itself leaves out what is not public."""
    own = Link.objects.filter(post=post_id, is_own=True, post__visible=True).values("key")
    carriers = Link.objects.filter(key__in=own, is_own=True, post__visible=True).values("post__blog")
    linking = Link.objects.filter(key__in=own, is_own=False).values("post")
    return Q(pk__in=linking) & ~Q(blog__in=carriers) & ~is_later_copy(Q())


def keep_links() -> None:
    LINKS.run(_keep)


def _keep(ids: list[int]) -> None:
    """Links and counts commit together, since a link that has gone is the only sign of the count that it changes."""
    wanted: set[tuple[int, int, bool]] = set()
    sites = dict(Post.objects.public().filter(pk__in=ids).values_list("pk", "blog__url"))
    for posts in batches.with_content(Post.objects.filter(pk__in=sites), "url"):
        sources = {post.pk: (post.url, sites[post.pk], post.content_html) for post in posts}
        for post_id, (own, others) in run(lanes.call(lanes.SandboxUsage(), pages.keys_of_each, sources)).items():
            wanted |= {(post_id, key, key == own) for key in {own, *others} - {0}}
    stored: set[tuple[int, int, bool]] = set(Link.objects.filter(post__in=ids).values_list("post", "key", "is_own"))
    changed = {post_id for post_id, _, _ in wanted ^ stored}
    with transaction.atomic():
        Link.objects.filter(post__in=changed).delete()
        insert_rows([Link(post_id=pk, key=key, is_own=is_own) for pk, key, is_own in sorted(wanted) if pk in changed])
        counts = {post_id: 0 for post_id, _, is_own in stored - wanted if is_own}
        keys = iter({key for _, key, _ in wanted | stored})
        while some := list(islice(keys, KEYS_AT_ONCE)):
            counts |= _counts(some)
        _save(counts)


def _counts(keys: Collection[int]) -> dict[int, int]:
    """For the posts that are at these pages, where they have or had a mention."""
    targets = list(_public(keys, is_own=True).values_list("key", "post", "post__blog", "post__mentions"))
    linking = _public({key for key, *_ in targets}, is_own=False)
    copies = Post.objects.filter(is_later_copy(Q()), pk__in=linking.values("post"))
    blogs = defaultdict(set)
    for key, blog_id in linking.exclude(post__in=copies).values_list("key", "post__blog").distinct():
        blogs[key].add(blog_id)
    for key, _, blog_id, _ in targets:
        blogs[key].discard(blog_id)
    return {post_id: len(blogs[key]) for key, post_id, _, present in targets if present or blogs[key]}


def _public(keys: Collection[int], is_own: bool) -> QuerySet[Link]:
    return Link.objects.filter(key__in=keys, is_own=is_own, post__visible=True)


def _save(counts: dict[int, int]) -> None:
    for post in batches.under_lock(counts, Post.objects.only("blog_id", "mentions")):
        save_fields(post, mentions=counts[post.pk])
