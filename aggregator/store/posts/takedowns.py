"""Which other posts are hidden because staff hid or erased one.

A takedown reaches the posts of other blogs that are the same article and have no better claim to it. If any post does
have a better claim, then what staff saw was itself a copy, and the takedown is about that copy alone.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from django.db.models import Q, QuerySet

from aggregator.core.addresses import address_key
from aggregator.core.db.prepared import prepared
from aggregator.core.hashing import hash64
from aggregator.models import Blog, Post, Takedown, UnreconciledPost
from aggregator.models.transitions import Event
from aggregator.rules.identity.matching import same_article
from aggregator.rules.identity.site_matches import Home, SiteMatch, addresses_of, site_matches
from aggregator.rules.identity.stock_pages import is_stock
from aggregator.rules.identity.traits import TELLING_TEXT, Traits, is_global
from aggregator.store.mirror import is_mirror

OTHER_WORDS = "?"  # no post's traits have this, so it stands for words that are known only to differ


def traits_of(post: Post) -> Traits:
    return Traits.of(post.guid, post.url, post.title, post.excerpt or post.image_url, post.published_at)


def home_of(blog: Blog) -> Home:
    """A site is vouched for if a person chose its address, or added the blog by it."""
    is_vouched_for = "url" in blog.chosen or blog.addresses.filter(key=address_key(blog.url)).exists()
    return Home(blog.feed_url, blog.url, is_vouched_for)


def sharing_a_name(posts: Sequence[Post]) -> Q:
    """Finds the posts or takedowns that may be about the same articles, by a link or a guid."""
    links = {post.link_key for post in posts} - {0}
    guids = {post.guid_key for post in posts if is_global(post.guid)}
    return Q(link_key__in=links) | Q(guid_key__in=guids)


def queue_for_reconciling(post_ids: Iterable[int]) -> None:
    """Has `articles.reconcile_waiting` look at these posts' articles again. A mirror takes upstream's word."""
    if not is_mirror():
        UnreconciledPost.objects.bulk_create(UnreconciledPost(post_id=post_id) for post_id in post_ids)


def record(blog: Blog, post_ids: Collection[int], event: Event) -> None:
    """Notes that these posts are being taken down, while they still have their text."""
    posts, home = Post.objects.filter(pk__in=post_ids).defer(*Post.TEXTS), home_of(blog)
    if event == Event.ERASE:  # of a hidden post, that only goes further than what was decided before
        Takedown.objects.filter(post__in=post_ids, event=Event.HIDE).update(event=event)
    undecided = list(posts.exclude(own_takedowns__event=event))
    Takedown.objects.bulk_create(
        Takedown(
            post=post,
            event=event,
            reaches_copies=event != Event.RETRACT,
            **{name: getattr(post, name) for name in ("guid", "url", "published_at", "blog_id")},
            **{name: getattr(post, name) for name in ("guid_key", "link_key", "title_key")},
            opening_key=_opening_key(traits_of(post)),
            **home._asdict(),
        )
        for post in undecided
    )
    queue_for_reconciling(
        Post.objects.filter(sharing_a_name(undecided)).exclude(blog=blog).values_list("pk", flat=True)
    )


def lift(post_ids: Collection[int], event: Event) -> None:
    """Forgets that this was done to these posts."""
    lifted = Takedown.objects.filter(post__in=post_ids, event=event)
    queue_for_reconciling(Post.objects.filter(takedown_id__in=lifted.values("pk")).values_list("pk", flat=True))
    lifted.delete()


def outlive(blog: Blog) -> None:
    """Notes how a blog that is being removed would be known again."""
    addresses = list(blog.addresses.values_list("key", flat=True))
    Takedown.objects.filter(blog_id=blog.pk).update(blog_addresses=addresses)


def near(posts: Sequence[Post]) -> list[Takedown]:
    """The takedowns that may have to do with these posts, the oldest first."""
    titles = {post.title_key for post in posts if not post.link_key}
    return _takedowns(sharing_a_name(posts) | Q(link_key=0, title_key__in=titles))


@prepared
def _takedowns(which: Q) -> QuerySet[Takedown]:
    return Takedown.objects.filter(which).order_by("pk")


def reaching(post: Post, takedowns: Sequence[Takedown]) -> Iterator[Takedown]:
    """The takedowns that hide this post although they name another."""
    for takedown in takedowns:
        is_copy = takedown.reaches_copies and _carries(post, takedown) and not _has_better_claim(post, takedown)
        if post.pk not in takedown.spared and (is_copy or is_back(post, takedown)):
            yield takedown


def first_reaching(post: Post, takedowns: Sequence[Takedown]) -> int | None:
    """What `Post.takedown_id` should be."""
    return next((takedown.pk for takedown in reaching(post, takedowns)), None)


def outranks(post: Post, takedown: Takedown) -> bool:
    """Whether this post shows that the one taken down was only a copy."""
    return not post.set_aside and _carries(post, takedown) and _has_better_claim(post, takedown)


def is_back(post: Post, takedown: Takedown) -> bool:
    """Whether this is the very post that was taken down, which was since deleted and has come from its feed again."""
    keys = ("guid_key", "link_key", "title_key")
    if takedown.post_id or any(getattr(post, name) != getattr(takedown, name) for name in keys):
        return False
    # A column may keep its title and link, and whoever takes over a site has a stock page under the very same guid.
    names_may_be_reused = not takedown.guid_key or is_stock(traits_of(post))
    if names_may_be_reused and post.published_at != takedown.published_at:
        return False
    return post.blog_id == takedown.blog_id or post.blog.addresses.filter(key__in=takedown.blog_addresses).exists()


def _carries(post: Post, takedown: Takedown) -> bool:
    shares_a_name = post.link_key == takedown.link_key or post.guid_key == takedown.guid_key
    if post.blog_id == takedown.blog_id or not shares_a_name:
        return False
    traits = traits_of(post)
    title = traits.title if post.title_key == takedown.title_key else OTHER_WORDS
    named = Traits.of(takedown.guid, takedown.url, "", "", None)
    decided = Traits(named.guid, named.link, title, _decided_text(post, traits, takedown), takedown.published_at)
    return same_article(traits, decided)


def _decided_text(post: Post, traits: Traits, takedown: Takedown) -> str:
    """The opening that staff saw, as far as it can be known. An empty one counts neither for nor against."""
    stored = traits_of(takedown.post or Post())
    if stored.text and takedown.opening_key in (0, _opening_key(stored)):
        return stored.text
    if takedown.opening_key == _opening_key(traits):
        return traits.text
    was_compared_earlier = post.takedown_id == takedown.pk
    return "" if was_compared_earlier or not takedown.opening_key else OTHER_WORDS


def _has_better_claim(post: Post, takedown: Takedown) -> bool:
    shared = addresses_of(post.guid, post.url) & addresses_of(takedown.guid, takedown.url)
    decided: list[SiteMatch] = site_matches(
        shared, Home(takedown.feed_url, takedown.site_url, takedown.is_site_vouched_for)
    )
    return site_matches(shared, home_of(post.blog)) > decided


def _opening_key(traits: Traits) -> int:
    return hash64(traits.text[:TELLING_TEXT])
