"""Lists posts: it chooses their order, ranks them, and loads their content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from aggregator.core.errors import Invalid
from aggregator.models import Caller, Pick, Post, Reader
from aggregator.models.readers import picked_by
from aggregator.queries.listings import front_page, post_rows, rankings
from aggregator.queries.listings.by_date import BARE_POSTS, LATEST, OLDEST, with_undated_last
from aggregator.queries.listings.conditions import Conditions, listing_conditions, sort_of, spans_blogs, with_saved_list
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import RANKED_BY, PostFilter, PostSort, SavableFilter
from aggregator.queries.listings.keyset import KeysetOrder, Scan
from aggregator.queries.listings.listing import Listing
from aggregator.queries.listings.paging import Page, read_page
from aggregator.queries.listings.post_rows import CONTENT_BYTES, CONTENT_SIZE, Loader, PostRows
from aggregator.queries.listings.public_fields import POST_FIELDS, with_columns
from aggregator.queries.search import filtering, ranking, snippets
from aggregator.rules.terms.queries import Search, read_search, wanted

MAX_RANKED_POSTS = 1000  # The other posts follow the ranking, newest first.
MAX_PAGE_CHARACTERS = 3_000_000  # A page ends early rather than hold more characters of content than this.
WHOLE_POSTS_PER_QUERY = 250
RANK_ORDERINGS = {
    PostSort.POPULAR: ("-clicks", "-listed_at", "-pk"),
    PostSort.TRENDING: ("-heat", "-pk"),
    PostSort.DISCUSSED: ("-mentions", "-listed_at", "-pk"),
}
RANKED_SORTS = (*RANK_ORDERINGS, PostSort.RELEVANCE)
LAST_SAVED_FIRST = KeysetOrder("pick_number", int)
ORDERS = {PostSort.OLDEST: OLDEST, PostSort.SAVED: LAST_SAVED_FIRST}  # Every other sort goes by `LATEST`.
SORTS_WITHOUT_FRONT_PAGE = (PostSort.RELEVANCE, PostSort.OLDEST)


def load_public_fields(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS)


def public_posts(caller: Caller = None, load: Loader = load_public_fields) -> QuerySet[Post]:
    """Returns the public posts, without their content. For a reader, each has `read` and `saved`."""
    return PostRows(load, _reader_id(caller)).queryset()


def list_posts(
    asked: SavableFilter,
    cursor: Cursor | None,
    limit: int,
    caller: Caller,
    content: bool,
    load: Loader = load_public_fields,
    with_snippets: bool = False,
    with_partial_matches: bool = False,
) -> Page[Post]:
    """Returns one page of the posts that were asked for. With `content`, the page may end before `limit`.

    With `with_partial_matches`, a listing by relevance goes on to posts that have only most of the words, and each post
    has `is_partial_match`. Feeds and saved lists never do.
    """
    rows = PostRows(load, _reader_id(caller), size=CONTENT_SIZE if content else None)
    listing = _listing(asked, cursor, caller, rows, with_partial_matches)
    page = read_page(listing, cursor, limit)
    if content:
        backwards = cursor is not None and cursor.backwards
        nearest_first = page.items[::-1] if backwards else page.items
        page = page.cut_to(load_content(nearest_first), backwards)
    if listing.required != listing.conditions.search:
        _mark_partial_matches(page.items, listing.conditions.search)
    if with_snippets and listing.conditions.search:
        snippets.add_snippets(page.items, listing.conditions.search)
    return page


def whole_posts(ids: Sequence[int], caller: Caller, load: Loader) -> Iterator[Post]:
    """Yields those of the posts that are public, in the order given, with their content. It holds a page at a time."""
    rows = PostRows(load, _reader_id(caller), size=CONTENT_BYTES)
    for start in range(0, len(ids), WHOLE_POSTS_PER_QUERY):
        batch = ids[start : start + WHOLE_POSTS_PER_QUERY]
        by_id = {post.pk: post for post in rows.matching(Q(pk__in=batch))}
        waiting = [by_id.pop(post_id) for post_id in batch if post_id in by_id]
        while waiting:
            loaded_count = load_content(waiting)
            yield from waiting[:loaded_count]
            del waiting[:loaded_count]


def _mark_partial_matches(posts: Sequence[Any], search: Search) -> None:
    whole_matches = Post.objects.filter(filtering.in_post(search), pk__in=[post.pk for post in posts])
    whole_ids = set(whole_matches.values_list("pk", flat=True))
    for post in posts:
        post.is_partial_match = post.pk not in whole_ids


@dataclass(frozen=True, kw_only=True)
class PostListing(Listing[Post]):
    rows: PostRows
    conditions: Conditions
    required: Search  # A ranked post must meet these clauses of the search. Any other post must meet all of them.

    def rank(self) -> list[int]:
        sort = PostSort(self.sort)
        if sort == PostSort.RELEVANCE:
            posts = Post.objects.public().filter(self.conditions.from_rare_labels())
            return ranking.most_relevant(self.conditions.search, posts, self.required)
        where = self.conditions.for_many_matches()
        has_rank = Q((f"{RANKED_BY[sort]}__gt", 0))
        return post_rows.first_ids(where & has_rank, ordering=RANK_ORDERINGS[sort], count=MAX_RANKED_POSTS)

    def rows_with_ids(self, ids: list[int]) -> list[Post]:
        return self.rows.matching(replace(self.conditions, search=self.required).whole() & Q(pk__in=ids))

    def rows_in_order(self, scan: Scan, excluded_ids: list[int]) -> list[Post]:
        if self.order == LAST_SAVED_FIRST:
            return self._bookmarks(scan)
        return with_undated_last(self.rows, self.conditions.also(~Q(pk__in=excluded_ids)), self.order, scan)

    def _bookmarks(self, scan: Scan) -> list[Post]:
        """Orders bookmarks by the numbers of their picks, which rise with time."""
        assert self.rows.reader_id  # The conditions have refused any other caller.
        is_listed = Exists(Post.objects.public().filter(self.conditions.whole(), pk=OuterRef("post")))
        picks = picked_by(self.rows.reader_id, kind=Pick.Kind.SAVED).filter(is_listed)
        first_picks = replace(self.order, key_column="number", id_column="post_id").apply(picks, scan)[: scan.count]
        numbers = dict(first_picks.values_list("post", "number"))
        posts: list[Any] = self.rows.matching(Q(pk__in=list(numbers)))
        for post in posts:
            post.pick_number = numbers[post.pk]
        return sorted(posts, key=self.order.position_of, reverse=self.order.descends(scan))

    def fair_front_page(self, first_rows: list[Post], ranked_ids: list[int]) -> list[int]:
        if not self.front_page_size:
            return []
        return front_page.fair_first_places(first_rows, partial(self._first_matching, ranked_ids))

    def _first_matching(self, ranked_ids: list[int], condition: Q) -> list[Post]:
        """Returns enough posts for a front page from those that meet a further condition, the ranked ones first."""
        ranked = BARE_POSTS.queryset().filter(condition).in_bulk(ranked_ids)
        posts = [ranked[post_id] for post_id in ranked_ids if post_id in ranked][: self.front_page_size]
        missing = self.front_page_size - len(posts)
        if missing and not self.ranked_only:
            unranked = self.conditions.also(condition & ~Q(pk__in=ranked_ids))
            posts += with_undated_last(BARE_POSTS, unranked, self.order, Scan(missing))
        return posts


def _listing(
    asked: SavableFilter, cursor: Cursor | None, caller: Caller, rows: PostRows, with_partial_matches: bool
) -> PostListing:
    filters = with_saved_list(asked, caller)
    conditions = listing_conditions(filters, caller, rankings.listing_time(cursor))
    sort = sort_of(filters)
    ranked_only = isinstance(asked, PostFilter) and asked.ranked_only
    if sort == PostSort.RELEVANCE and not conditions.search:
        raise Invalid("sort", "relevance needs a search in q")
    if ranked_only and sort not in RANKED_SORTS:
        raise Invalid("ranked_only", f"this needs a sort that ranks: {', '.join(RANKED_SORTS)}")
    has_front_page = spans_blogs(filters) and sort not in SORTS_WITHOUT_FRONT_PAGE
    required = conditions.search
    if with_partial_matches and sort == PostSort.RELEVANCE:
        optional = wanted(read_search(asked.q))
        of_saved_list = [clause for saved in filters[1:] for clause in read_search(saved.q)]
        required = tuple(clause for clause in required if clause not in optional or clause in of_saved_list)
    return PostListing(
        sort=sort.value,
        order=ORDERS.get(sort, LATEST),
        is_ranked=sort in RANKED_SORTS,
        ranked_only=ranked_only,
        front_page_size=front_page.PLACES if has_front_page else 0,
        rows=rows,
        conditions=conditions,
        required=required,
    )


def _reader_id(caller: Caller) -> int | None:
    return caller.pk if isinstance(caller, Reader) else None


def with_content_size(posts: QuerySet[Post]) -> QuerySet[Post]:
    """Annotates each post with the `content_size` that `load_content` needs."""
    return posts.annotate(content_size=CONTENT_SIZE)


def add_content_sizes(posts: Sequence[Any]) -> None:
    """Sets the `content_size` that `load_content` needs, on posts that are already loaded."""
    sizes = dict(Post.objects.filter(pk__in=[post.pk for post in posts]).values_list("pk", CONTENT_SIZE))
    for post in posts:
        post.content_size = sizes.get(post.pk, 0)


def load_content(posts: Sequence[Any]) -> int:
    """Sets `content_html` on as many of the first posts as fit on a page, and returns how many those are.

    The first post always fits, however large it is, so that paging can go on past it.
    """
    fitting: list[Any] = []
    characters = 0
    for post in posts:
        characters += post.content_size
        if fitting and characters > MAX_PAGE_CHARACTERS:
            break
        fitting.append(post)
    contents = dict(post_rows.ids_and_contents([post.pk for post in fitting]))
    for post in fitting:
        post.content_html = contents.get(post.pk, "")
    return len(fitting)
