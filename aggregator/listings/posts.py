"""Listings of posts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.lookups import among
from aggregator.listings import front_page
from aggregator.listings.by_date import LATEST, in_order, oldest_first
from aggregator.listings.conditions import (
    Conditions,
    conditions_of,
    each_article_once,
    is_of_one_blog,
    later_copies,
    spans_blogs,
    with_saved_list,
)
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import PostFilter, PostSort, SavableFilter
from aggregator.listings.paging import Listing, Page, moment_of, page
from aggregator.listings.public_fields import POST_FIELDS, with_columns
from aggregator.models import Blog, Caller, Pick, Post, Reader
from aggregator.search import filtering, ranking, snippets

RANKED = 1000  # posts; the rest follow newest first
PAGE_CONTENT = 3_000_000  # characters
RANKS = {  # a column that must be above 0, and the order
    PostSort.POPULAR: ("clicks", ("-clicks", "-listed_at", "-pk")),
    PostSort.TRENDING: ("clicks", ("-heat", "-pk")),
    PostSort.DISCUSSED: ("mentions", ("-mentions", "-listed_at", "-pk")),
}

Loader = Callable[[QuerySet[Post]], QuerySet[Post]]  # chooses the columns and relations to load


def load_public_fields(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS)


def public_posts(caller: Caller = None, load: Loader = load_public_fields) -> QuerySet[Post]:
    """Without their content. For a reader, each has `read` and `saved`."""
    posts = load(Post.objects.public())
    if not isinstance(caller, Reader):
        return posts
    is_saved = Exists(caller.picked(Pick.Kind.SAVED).filter(post=OuterRef("pk")))
    return posts.annotate(read=caller.has_read(), saved=is_saved)


def with_content_size(posts: QuerySet[Post]) -> QuerySet[Post]:
    """For `load_content`."""
    return posts.annotate(content_size=Length("content_html"))


def add_content_sizes(posts: Sequence[Any]) -> None:
    """The same, for posts that are already loaded."""
    sizes = dict(Post.objects.filter(pk__in=[post.pk for post in posts]).values_list("pk", Length("content_html")))
    for post in posts:
        post.content_size = sizes.get(post.pk, 0)


def load_content(posts: Sequence[Any]) -> int:
    """Gives posts their content, from the first, until a page would be too large. Returns how many got it."""
    sizes = accumulate(post.content_size for post in posts)
    fitting = posts[: max(1, sum(size <= PAGE_CONTENT for size in sizes))]
    content = dict(Post.objects.filter(pk__in=[post.pk for post in fitting]).values_list("pk", "content_html"))
    for post in fitting:
        post.content_html = content.get(post.pk, "")
    return len(fitting)


def list_posts(
    asked: SavableFilter,
    cursor: Cursor | None,
    limit: int,
    caller: Caller,
    content: bool,
    load: Loader = load_public_fields,
    with_snippets: bool = False,
) -> Page[Post]:
    filters, now = with_saved_list(asked, caller), moment_of(cursor)
    sort = next((each.sort for each in filters if each.sort), PostSort.LATEST)
    conditions, posts = each_article_once(filters, caller, now), public_posts(caller, load)
    if sort == PostSort.RELEVANCE and not conditions.search:
        raise Invalid("sort", "relevance needs a search in q")
    if content:
        posts = with_content_size(posts)

    def tail(head: list[int], cursor: Cursor | None, count: int) -> list[Post]:
        rest = posts.filter(~among(head)) if head else posts
        take = oldest_first if sort == PostSort.OLDEST else partial(in_order, order=LATEST)
        return take(rest, conditions, cursor, count, is_of_one_blog(filters))

    rank = partial(_ranked, sort, conditions) if sort in (*RANKS, PostSort.RELEVANCE) else None
    listing = Listing(sort.value, lambda: posts.filter(conditions.whole()), LATEST, rank, tail)
    if spans_blogs(filters) and sort not in (PostSort.RELEVANCE, PostSort.OLDEST):
        listing = replace(listing, front=partial(_fair_front, conditions), front_size=front_page.PLACES)
    found = page(listing, cursor, limit)
    if content:
        backwards = bool(cursor and cursor.backwards)
        found = found.cut_to(load_content(found.items[::-1] if backwards else found.items), backwards)
    if with_snippets and conditions.search:
        snippets.add_snippets(found.items, conditions.search)
    return found


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """By blog: the posts that a listing with this filter and `unread` would hold."""
    filters, now = with_saved_list(asked, reader), timezone.now()
    wanted, is_read = conditions_of(filters, reader, now).whole(), Q(reader.has_read())

    def by_blog(*more: Q) -> Counter[int]:
        return Counter(dict(Post.objects.public().filter(wanted, *more).values_list("blog").annotate(Count("pk"))))

    # Marked posts and copies are few, so correcting for them is quicker than counting the rest.
    polled = Blog.objects.public().exclude(pk__in=reader.muted).values_list("pk", F("post_count") - F("archived_count"))
    counts = by_blog(Q(archived=False)) if any(each.chosen() for each in filters) else Counter(dict(polled))
    counts -= by_blog(is_read, Q(archived=False, blog__in=reader.marks.values("blog")))
    counts += by_blog(Q(archived=True, pk__in=reader.marks.filter(read=False).values("post")))
    if copies := later_copies(filters, reader, now):
        counts -= by_blog(copies, ~is_read)
    return dict(sorted(counts.items()))


def _ranked(sort: PostSort, conditions: Conditions) -> list[int]:
    posts: QuerySet[Post] = Post.objects.public().filter(conditions.without_search())
    if sort == PostSort.RELEVANCE:
        return ranking.most_relevant(conditions.search, posts)
    column, order = RANKS[sort]
    posts = posts.filter((f"{column}__gt", 0)).order_by(*order)
    if conditions.search and filtering.is_common(conditions.search):
        posts = posts.filter(filtering.in_post(conditions.search))
    elif conditions.search:
        posts = filtering.indexed(posts, conditions.search)
    return list(posts.values_list("pk", flat=True)[:RANKED])


def _fair_front(conditions: Conditions, first_posts: list[Post], ranked: list[int]) -> list[int]:
    def first(narrowed: Q) -> list[Post]:
        posts = Post.objects.public().filter(narrowed).only(*front_page.COLUMNS)
        in_head = posts.in_bulk(ranked)
        found = [in_head[pk] for pk in ranked if pk in in_head][: front_page.PLACES]
        if missing := front_page.PLACES - len(found):
            found += in_order(posts.exclude(pk__in=ranked), conditions, None, missing, False, LATEST)
        return found

    return front_page.fair_first_places(first_posts, first)
