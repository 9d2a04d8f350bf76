"""Listings of posts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.listings import front_page
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import PostFilter, PostSort, SavableFilter, Window
from aggregator.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.listings.public_fields import POST_FIELDS, with_columns
from aggregator.models import Blog, Caller, Label, Post, Reader, SavedList
from aggregator.models.posts import is_later_copy
from aggregator.posts.indexing import category_key, tag_key
from aggregator.search import filtering
from aggregator.search.queries import phrases

RANKED = 1000  # posts; the rest follow newest first
PAGE_CONTENT = 3_000_000  # characters
MERGED_LABELS = 4  # up to this many are read one by one, and merged
RANKS = {PostSort.POPULAR: ("-clicks", "-listed_at", "-pk"), PostSort.TRENDING: ("-heat", "-pk")}
LATEST = Order("listed_at", datetime)

Loader = Callable[[QuerySet[Post]], QuerySet[Post]]  # chooses the columns and relations to load


@dataclass(frozen=True)
class Conditions:
    """What a post must meet. Labels and words stand apart, since each has an index of its own to start from."""

    plain: Q
    labels: list[list[str]]  # any key of each list
    query: str

    def whole(self) -> Q:
        labelled = [Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys)) for keys in self.labels]
        return self.plain & Q(*labelled) & (filtering.in_post(self.query) if self.query else Q())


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
) -> Page[Post]:
    filters, now = _with_saved_list(asked, caller), moment_of(cursor)
    sort = next((each.sort for each in filters if each.sort), PostSort.LATEST)
    conditions = _conditions(filters, caller, now)
    if later_copies := _later_copies(filters, caller, now):
        conditions = replace(conditions, plain=conditions.plain & ~later_copies)
    posts = public_posts(caller, load)
    if content:
        posts = with_content_size(posts)

    def rank() -> Sequence[int]:
        clicked: QuerySet[Post] = Post.objects.public().filter(conditions.whole(), clicks__gt=0).order_by(*RANKS[sort])
        if conditions.query and not filtering.is_common(conditions.query):
            clicked = filtering.indexed(clicked, conditions.query)
        return list(clicked.values_list("pk", flat=True)[:RANKED])

    def tail(head: list[int], cursor: Cursor | None, count: int) -> list[Post]:
        rest = posts.exclude(pk__in=head) if head else posts
        return _newest(rest, conditions, cursor, count, _is_of_one_blog(filters))

    listing = Listing(
        sort.value, lambda: posts.filter(conditions.whole()), LATEST, rank if sort in RANKS else None, tail
    )
    if _spans_blogs(filters):
        listing = replace(listing, front=partial(_fair_front, conditions), front_size=front_page.PLACES)
    found = page(listing, cursor, limit)
    if not content:
        return found
    backwards = bool(cursor and cursor.backwards)
    return found.cut_to(load_content(found.items[::-1] if backwards else found.items), backwards)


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
    if any(each.q and not phrases(each.q) for each in filters):
        plain &= Q(pk__in=[])
    if any(each.unread for each in filters):
        if not isinstance(caller, Reader):
            raise Invalid("unread", "this needs a reader's token")
        plain &= ~Q(caller.has_read())
    labels = [list(map(tag_key, each.tag)) for each in filters if each.tag]
    labels += [list(map(category_key, each.category)) for each in filters if each.category]
    query = " ".join(f'"{phrase}"' for each in filters for phrase in phrases(each.q))
    return Conditions(plain, labels, query)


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
            found += _newest(posts.exclude(pk__in=ranked), conditions, None, missing, False)
        return found

    return front_page.fair_first_places(first_posts, first)


def _later_copies(filters: list[SavableFilter], caller: Caller, now: datetime) -> Q | None:
    """What a listing leaves out so that each article shows once."""
    if not _spans_blogs(filters):
        return None
    read_or_not = [replace(each, unread=False) for each in filters]  # reading an article must not bring out its copy
    return is_later_copy(_conditions(read_or_not, caller, now).whole())


def _newest(
    posts: QuerySet[Post], conditions: Conditions, cursor: Cursor | None, count: int, is_of_one_blog: bool
) -> list[Post]:
    """From the cursor on, by whichever index narrows them most."""
    backwards, labels = bool(cursor and cursor.backwards), conditions.labels
    if conditions.query:
        posts = LATEST.onwards(posts.filter(replace(conditions, query="").whole()), cursor)
        return filtering.first_matches(conditions.query, posts, count, backwards)
    if labels and len(labels[0]) <= MERGED_LABELS and not is_of_one_blog:
        posts = posts.filter(replace(conditions, labels=labels[1:]).whole())
        found = {post for key in labels[0] for post in _labelled(posts, key, cursor)[:count]}
        return sorted(found, key=lambda post: (post.listed_at, post.pk), reverse=not backwards)[:count]
    return list(LATEST.onwards(posts.filter(conditions.whole()), cursor)[:count])


def _labelled(posts: QuerySet[Post], key: str, cursor: Cursor | None) -> QuerySet[Post]:
    """Read from the label's index, which holds its posts in order, however rare or common it is."""
    posts = posts.filter(labels__key=key).alias(label_at=F("labels__listed_at"), label_post=F("labels__post"))
    return Order("label_at", datetime, id="label_post").onwards(posts, cursor)
