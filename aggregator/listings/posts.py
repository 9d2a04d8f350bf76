"""Listings of posts."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from aggregator.credentials import Caller
from aggregator.errors import Invalid
from aggregator.listings import search
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import PostFilter, PostSort, Window
from aggregator.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.models import Blog, Label, Post, Reader
from aggregator.posts.indexing import category_key, tag_key
from aggregator.readers import lists, marks

RANKED = 1000  # posts; the rest follow newest first
RANKS = {PostSort.POPULAR: ("-clicks", "-listed_at", "-pk"), PostSort.TRENDING: ("-heat", "-pk")}
LATEST = Order("listed_at", datetime)
SHOWN = (
    *("title", "excerpt", "url", "author", "language", "tags", "categories", "image_url", "image_is_dead"),
    *("published_at", "listed_at", "updated_at", "clicks", "copy_of", "blog__name", "blog__url"),
)


def visible(caller: Caller = None, *, content: bool = False) -> QuerySet[Post]:
    """Every public post, with the columns that are shown of it."""
    posts = Post.objects.filter(visible=True).select_related("blog").only(*SHOWN, *["content_html"] * content)
    return posts.annotate(read=marks.is_read(caller)) if isinstance(caller, Reader) else posts


def list_posts(asked: PostFilter, cursor: Cursor | None, limit: int, caller: Caller, content: bool) -> Page[Post]:
    filters = _with_saved_list(asked, caller)
    sort = next((each.sort for each in filters if each.sort), PostSort.LATEST)
    query = " ".join(each.q if search.phrases(each.q) else "" for each in filters)
    wanted = _matching(filters, caller, moment_of(cursor))
    one_blog = any(each.blog and len(each.blog) == 1 for each in filters)
    if not one_blog and all(each.ids is None for each in filters):
        wanted &= _first_of_its_copies(wanted)
    posts, order = visible(caller, content=content).filter(wanted), LATEST

    def rank() -> Sequence[int]:
        clicked = Post.objects.filter(wanted, visible=True, clicks__gt=0).order_by(*RANKS[sort])
        return list(
            (search.indexed(clicked, query) if query.strip() else clicked).values_list("pk", flat=True)[:RANKED]
        )

    listing = partial(Listing, sort.value, rank=rank if sort in RANKS else None)
    if query.strip():
        return page(listing(posts, order, first=partial(_first_matches, query)), cursor, limit)
    if lone := next((keys[0] for each in filters for keys in _labels(each) if len(keys) == 1 and not one_blog), None):
        # That label's index holds its posts in order, however rare or common it is.
        posts = posts.filter(labels__key=lone).annotate(label_at=F("labels__listed_at"), label_post=F("labels__post"))
        order = Order("label_at", datetime, id="label_post")
    return page(listing(posts, order), cursor, limit)


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """By blog, among the posts that the filter matches."""
    wanted = _matching(_with_saved_list(asked, reader), reader, timezone.now())

    def by_blog(*conditions: Any) -> dict[int, int]:
        return dict(Post.objects.filter(wanted, *conditions, visible=True).values_list("blog").annotate(Count("pk")))

    totals = by_blog() if wanted else dict(Blog.objects.public().values_list("pk", "post_count"))
    read = by_blog(marks.is_read(reader), Q(blog__in=reader.marks.values("blog")))
    return {blog: count - read.get(blog, 0) for blog, count in sorted(totals.items()) if count > read.get(blog, 0)}


def _with_saved_list(asked: PostFilter, caller: Caller) -> list[PostFilter]:
    return [asked, lists.filter_of(asked.list, caller)] if asked.list else [asked]


def _matching(filters: list[PostFilter], caller: Caller, now: datetime) -> Q:
    wanted = Q()
    if length := next((each.window for each in filters if each.window), Window.ALL).length:
        wanted &= Q(listed_at__gte=now - length)
    for each in filters:
        if each.language:
            wanted &= Q(language__in=each.language)
        if each.blog is not None:
            wanted &= Q(blog__in=each.blog)
        if each.ids is not None:
            wanted &= Q(pk__in=each.ids)
        if each.group:
            wanted &= Q(blog__in=Blog.groups.through.objects.filter(group__key__in=each.group).values("blog_id"))
        for keys in _labels(each):
            wanted &= Q(Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys)))
        if each.q:
            wanted &= search.containing(each.q, "search_text__words")
        if each.unread:
            if not isinstance(caller, Reader):
                raise Invalid("unread", "this needs a reader's token")
            wanted &= ~Q(marks.is_read(caller))
    return wanted


def _labels(asked: PostFilter) -> list[list[str]]:
    return [keys for keys in (list(map(tag_key, asked.tag)), list(map(category_key, asked.category))) if keys]


def _first_of_its_copies(wanted: Q) -> Q:
    """An article that several blogs carry shows once: as the earliest of its copies that this listing holds."""
    earlier = Q(pk=OuterRef("copy_of")) | Q(copy_of=OuterRef("copy_of"), pk__lt=OuterRef("pk"))
    return Q(copy_of=None) | ~Q(Exists(Post.objects.filter(earlier, wanted, visible=True)))


def _first_matches(query: str, posts: QuerySet[Post], cursor: Cursor | None, count: int) -> list[Post]:
    if cursor and cursor.backwards:
        return list(search.indexed(posts, query)[:count])
    return search.newest_matches(posts, query, LATEST.beyond(cursor) if cursor else Q(), count)
