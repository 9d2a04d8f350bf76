"""Listings of posts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from aggregator.core.db.prepared import LazyQuery, prepared
from aggregator.core.errors import Invalid
from aggregator.models import Caller, Pick, Post, Reader
from aggregator.models.readers import is_read_by, picked_by
from aggregator.queries.listings import front_page
from aggregator.queries.listings.by_date import LATEST, OLDEST, Posts, by_date, places
from aggregator.queries.listings.conditions import (
    Conditions,
    each_article_once,
    is_of_one_blog,
    spans_blogs,
    with_saved_list,
)
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import RANKED_BY, PostFilter, PostSort, SavableFilter
from aggregator.queries.listings.paging import Listing, Page, moment_of, page
from aggregator.queries.listings.public_fields import POST_FIELDS, with_columns
from aggregator.queries.search import filtering, ranking, snippets

RANKED = 1000  # posts; the rest follow newest first
PAGE_CONTENT = 3_000_000  # characters
RANKS = {
    PostSort.POPULAR: ("-clicks", "-listed_at", "-pk"),
    PostSort.TRENDING: ("-heat", "-pk"),
    PostSort.DISCUSSED: ("-mentions", "-listed_at", "-pk"),
}
RANKED_SORTS = (*RANKS, PostSort.RELEVANCE)

Loader = Callable[[QuerySet[Post]], QuerySet[Post]]  # chooses the columns and relations to load


def load_public_fields(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS)


def public_posts(caller: Caller = None, load: Loader = load_public_fields) -> QuerySet[Post]:
    """Without their content. For a reader, each has `read` and `saved`."""
    return _posts_for(caller, load).make()


def _posts_for(caller: Caller, load: Loader, with_sizes: bool = False) -> Posts:
    return LazyQuery(_posts, caller.pk if isinstance(caller, Reader) else None, load=load, with_sizes=with_sizes)


def _posts(reader_id: int | None, *, load: Loader, with_sizes: bool) -> QuerySet[Post]:
    posts = load(Post.objects.public())
    if reader_id is not None:
        is_saved = Exists(picked_by(reader_id, kind=Pick.Kind.SAVED).filter(post=OuterRef("pk")))
        posts = posts.annotate(read=is_read_by(reader_id), saved=is_saved)
    return with_content_size(posts) if with_sizes else posts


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
    content = dict(_contents([post.pk for post in fitting]))
    for post in fitting:
        post.content_html = content.get(post.pk, "")
    return len(fitting)


@prepared
def _contents(ids: list[int]) -> QuerySet[Any, tuple[int, str]]:
    return Post.objects.filter(pk__in=ids).values_list("pk", "content_html")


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
    conditions, posts = each_article_once(filters, caller, now), _posts_for(caller, load, with_sizes=content)
    if sort == PostSort.RELEVANCE and not conditions.search:
        raise Invalid("sort", "relevance needs a search in q")
    is_ranked = sort in RANKED_SORTS
    has_tail = not (isinstance(asked, PostFilter) and asked.ranked_only)
    if not (is_ranked or has_tail):
        raise Invalid("ranked_only", f"this needs a sort that ranks: {', '.join(RANKED_SORTS)}")
    order = OLDEST if sort == PostSort.OLDEST else LATEST

    def tail(head: list[int], cursor: Cursor | None, count: int) -> list[Post]:
        return by_date(posts, conditions.also(~Q(pk__in=head)), cursor, count, is_of_one_blog(filters), order)

    rank = partial(_ranked, sort, conditions) if is_ranked else None
    listing = Listing(
        sort.value, LazyQuery(QuerySet.filter, posts, conditions.whole()), order, rank, tail, has_tail=has_tail
    )
    if spans_blogs(filters) and sort not in (PostSort.RELEVANCE, PostSort.OLDEST):
        listing = replace(listing, front=partial(_fair_front, conditions, has_tail), front_size=front_page.PLACES)
    found = page(listing, cursor, limit)
    if content:
        backwards = bool(cursor and cursor.backwards)
        found = found.cut_to(load_content(found.items[::-1] if backwards else found.items), backwards)
    if with_snippets and conditions.search:
        snippets.add_snippets(found.items, conditions.search)
    return found


def _ranked(sort: PostSort, conditions: Conditions) -> list[int]:
    if not conditions.search:
        return _ranked_ids(conditions.whole(), sort=sort, count=RANKED)
    if sort == PostSort.RELEVANCE:
        return ranking.most_relevant(conditions.search, Post.objects.public().filter(conditions.without_search()))
    if filtering.share_of_newest(conditions.search) > filtering.COMMON:
        return _ranked_ids(conditions.whole(), sort=sort, count=RANKED)
    return _ranked_ids(conditions.without_search() & filtering.by_index(conditions.search), sort=sort, count=RANKED)


@prepared
def _ranked_ids(where: Q, *, sort: PostSort, count: int) -> QuerySet[Any, int]:
    ranked = Post.objects.public().filter(where, (f"{RANKED_BY[sort]}__gt", 0))
    return ranked.order_by(*RANKS[sort]).values_list("pk", flat=True)[:count]


def _fair_front(conditions: Conditions, has_tail: bool, first_posts: list[Post], ranked: list[int]) -> list[int]:
    def first(narrowed: Q) -> list[Post]:
        in_head = places().filter(narrowed).in_bulk(ranked)
        found = [in_head[pk] for pk in ranked if pk in in_head][: front_page.PLACES]
        missing = front_page.PLACES - len(found)
        if missing and has_tail:
            found += by_date(
                LazyQuery(places), conditions.also(narrowed & ~Q(pk__in=ranked)), None, missing, False, LATEST
            )
        return found

    return front_page.fair_first_places(first_posts, first)
