"""Listings of posts."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.lookups import among
from aggregator.identity.placement import BOTTOM
from aggregator.listings import front_page
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import PostFilter, PostSort, SavableFilter, Window
from aggregator.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.listings.public_fields import POST_FIELDS, with_columns
from aggregator.models import Blog, Caller, Label, Post, Reader, SavedList
from aggregator.models.posts import is_later_copy
from aggregator.posts.indexing import author_key, category_key, tag_key
from aggregator.search import filtering, ranking, snippets
from aggregator.terms.queries import Search, terms

RANKED = 1000  # posts; the rest follow newest first
PAGE_CONTENT = 3_000_000  # characters
MERGED_LABELS = 4  # up to this many are read one by one, and merged
RANKS = {  # a column that must be above 0, and the order
    PostSort.POPULAR: ("clicks", ("-clicks", "-listed_at", "-pk")),
    PostSort.TRENDING: ("clicks", ("-heat", "-pk")),
    PostSort.DISCUSSED: ("mentions", ("-mentions", "-listed_at", "-pk")),
}
LATEST, OLDEST = Order("listed_at", datetime), Order("listed_at", datetime, descending=False)
TRIES, MOST_DRAWN_FROM = (30, 1000), 2000  # for a random post

Loader = Callable[[QuerySet[Post]], QuerySet[Post]]  # chooses the columns and relations to load


@dataclass(frozen=True)
class Conditions:
    """What a post must meet. Labels and words stand apart, since each has an index of its own to start from."""

    plain: Q
    labels: list[list[str]]  # any key of each list
    search: Search

    def whole(self) -> Q:
        labelled = [Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys)) for keys in self.labels]
        return self.plain & Q(*labelled) & (filtering.in_post(self.search) if self.search else Q())

    def without_search(self) -> Q:
        return replace(self, search=()).whole()


def load_public_fields(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS)


def public_posts(caller: Caller = None, load: Loader = load_public_fields) -> QuerySet[Post]:
    """Without their content. For a reader, each has `read`."""
    posts = load(Post.objects.public())
    return posts.annotate(read=caller.has_read()) if isinstance(caller, Reader) else posts


def with_content_size(posts: QuerySet[Post]) -> QuerySet[Post]:
    """For `load_content`."""
    return posts.annotate(content_size=Length("content_html"))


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
    filters, now = _with_saved_list(asked, caller), moment_of(cursor)
    sort = next((each.sort for each in filters if each.sort), PostSort.LATEST)
    conditions, posts = _each_article_once(filters, caller, now), public_posts(caller, load)
    if sort == PostSort.RELEVANCE and not conditions.search:
        raise Invalid("sort", "relevance needs a search in q")
    if content:
        posts = with_content_size(posts)

    def tail(head: list[int], cursor: Cursor | None, count: int) -> list[Post]:
        rest = posts.filter(~among(head)) if head else posts
        take = _oldest if sort == PostSort.OLDEST else partial(_in_order, order=LATEST)
        return take(rest, conditions, cursor, count, _is_of_one_blog(filters))

    rank = partial(_ranked, sort, conditions) if sort in (*RANKS, PostSort.RELEVANCE) else None
    listing = Listing(sort.value, lambda: posts.filter(conditions.whole()), LATEST, rank, tail)
    if _spans_blogs(filters) and sort not in (PostSort.RELEVANCE, PostSort.OLDEST):
        listing = replace(listing, front=partial(_fair_front, conditions), front_size=front_page.PLACES)
    found = page(listing, cursor, limit)
    if content:
        backwards = bool(cursor and cursor.backwards)
        found = found.cut_to(load_content(found.items[::-1] if backwards else found.items), backwards)
    if with_snippets and conditions.search:
        snippets.add_snippets(found.items, conditions.search)
    return found


def random_id(asked: SavableFilter, caller: Caller) -> int | None:
    """Each match is as likely, since ids are drawn. Where that finds none, the matches are few enough to list."""
    if asked.sort:
        raise Invalid("sort", "a random post has no order")
    filters = _with_saved_list(asked, caller)
    conditions, posts = _each_article_once(filters, caller, timezone.now()), Post.objects.public()
    ids = Post.objects.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    for tries in TRIES:
        drawn = among(random.randint(ids["first"], ids["last"]) for _ in range(tries))
        if found := list(posts.filter(drawn, conditions.whole()).values_list("pk", flat=True)):
            return random.choice(found)
    few = _in_order(posts.only("listed_at"), conditions, None, MOST_DRAWN_FROM, _is_of_one_blog(filters), LATEST)
    return random.choice(few).pk if few else None


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """By blog: the posts that a listing with this filter and `unread` would hold."""
    filters, now = _with_saved_list(asked, reader), timezone.now()
    wanted, is_read = _conditions(filters, reader, now).whole(), Q(reader.has_read())

    def by_blog(*more: Q) -> Counter[int]:
        return Counter(dict(Post.objects.public().filter(wanted, *more).values_list("blog").annotate(Count("pk"))))

    # Read posts and copies are few, so taking them away is quicker than counting the rest.
    counts = by_blog() if wanted else Counter(dict(Blog.objects.public().values_list("pk", "post_count")))
    counts -= by_blog(is_read, Q(blog__in=reader.marks.values("blog")))
    if later_copies := _later_copies(filters, reader, now):
        counts -= by_blog(later_copies, ~is_read)
    return dict(sorted(counts.items()))


def _with_saved_list(asked: SavableFilter, caller: Caller) -> list[SavableFilter]:
    if not isinstance(asked, PostFilter) or asked.list is None:
        return [asked]
    if not (saved := SavedList.objects.owned_by(caller).filter(pk=asked.list).first()):
        raise Invalid("list", "give the id of one of your lists, and send your token")
    return [asked, SavableFilter.parse(saved.filter)]


def _conditions(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    plain = Q(*(condition for each in filters for condition in each.conditions()))
    if length := next((each.window for each in filters if each.window), Window.ALL).length:
        plain &= Q(listed_at__gte=now - length)
    if any(each.q and not terms(each.q) for each in filters):
        plain &= Q(pk__in=[])
    if any(each.unread for each in filters):
        if not isinstance(caller, Reader):
            raise Invalid("unread", "this needs a reader's token")
        plain &= ~Q(caller.has_read())
    labels = [
        list(map(key, values))
        for each in filters
        for key, values in ((tag_key, each.tag), (author_key, each.author), (category_key, each.category))
        if values
    ]
    return Conditions(plain, labels, tuple(term for each in filters for term in terms(each.q)))


def _each_article_once(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    conditions, later_copies = _conditions(filters, caller, now), _later_copies(filters, caller, now)
    return replace(conditions, plain=conditions.plain & ~later_copies) if later_copies else conditions


def _ranked(sort: PostSort, conditions: Conditions) -> list[int]:
    posts: QuerySet[Post] = Post.objects.public().filter(conditions.without_search())
    if sort == PostSort.RELEVANCE:
        return ranking.most_relevant(conditions.search, posts)
    column, order = RANKS[sort]
    posts = posts.filter((f"{column}__gt", 0)).order_by(*order)
    if search := conditions.search:
        posts = (
            posts.filter(filtering.in_post(search)) if filtering.is_common(search) else filtering.indexed(posts, search)
        )
    return list(posts.values_list("pk", flat=True)[:RANKED])


def _is_of_one_blog(filters: list[SavableFilter]) -> bool:
    return any(each.blog and len(each.blog) == 1 for each in filters)


def _spans_blogs(filters: list[SavableFilter]) -> bool:
    """And was not asked for particular posts."""
    return not _is_of_one_blog(filters) and all(each.ids is None for each in filters)


def _fair_front(conditions: Conditions, first_posts: list[Post], ranked: list[int]) -> list[int]:
    def first(narrowed: Q) -> list[Post]:
        posts = Post.objects.public().filter(narrowed).only(*front_page.COLUMNS)
        in_head = posts.in_bulk(ranked)
        found = [in_head[pk] for pk in ranked if pk in in_head][: front_page.PLACES]
        if missing := front_page.PLACES - len(found):
            found += _in_order(posts.exclude(pk__in=ranked), conditions, None, missing, False, LATEST)
        return found

    return front_page.fair_first_places(first_posts, first)


def _later_copies(filters: list[SavableFilter], caller: Caller, now: datetime) -> Q | None:
    """What a listing leaves out so that each article shows once."""
    if not _spans_blogs(filters):
        return None
    read_or_not = [replace(each, unread=False) for each in filters]  # reading an article must not bring out its copy
    return is_later_copy(_conditions(read_or_not, caller, now).whole())


def _oldest(
    posts: QuerySet[Post], conditions: Conditions, cursor: Cursor | None, count: int, is_of_one_blog: bool
) -> list[Post]:
    """Undated posts come last here too."""
    parts = [posts.filter(listed_at__gt=BOTTOM), posts.filter(listed_at__lte=BOTTOM)]
    at, step = int(bool(cursor and cursor.key == 0)), -1 if cursor and cursor.backwards else 1
    found = _in_order(parts[at], conditions, cursor, count, is_of_one_blog, OLDEST)
    if len(found) < count and at + step in (0, 1):
        found += _in_order(
            parts[at + step], conditions, None, count - len(found), is_of_one_blog, OLDEST if step > 0 else LATEST
        )
    return found


def _in_order(
    posts: QuerySet[Post], conditions: Conditions, cursor: Cursor | None, count: int, is_of_one_blog: bool, order: Order
) -> list[Post]:
    """From the cursor on, by whichever index narrows them most."""
    newest_first, labels = order.descending != bool(cursor and cursor.backwards), conditions.labels
    if conditions.search:
        posts = order.onwards(posts.filter(conditions.without_search()), cursor)
        return filtering.first_matches(conditions.search, posts, count, backwards=not newest_first)
    if labels and len(labels[0]) <= MERGED_LABELS and not is_of_one_blog:
        posts = posts.filter(replace(conditions, labels=labels[1:]).whole())
        found = {post for key in labels[0] for post in _labelled(posts, key, cursor, order)[:count]}
        return sorted(found, key=lambda post: (post.listed_at, post.pk), reverse=newest_first)[:count]
    return list(order.onwards(posts.filter(conditions.whole()), cursor)[:count])


def _labelled(posts: QuerySet[Post], key: str, cursor: Cursor | None, order: Order) -> QuerySet[Post]:
    """Read from the label's index, which holds its posts in order, however rare or common it is."""
    posts = posts.filter(labels__key=key).alias(label_at=F("labels__listed_at"), label_post=F("labels__post"))
    return replace(order, key="label_at", id="label_post").onwards(posts, cursor)
