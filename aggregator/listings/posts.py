"""Listings of posts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.listings.cursors import Cursor
from aggregator.listings.filters import PostFilter, PostSort, Window
from aggregator.listings.paging import Listing, Order, Page, moment_of, page
from aggregator.models import Blog, Label, Post, Reader
from aggregator.posts.indexing import category_key, tag_key
from aggregator.readers import lists, marks
from aggregator.search import matching
from aggregator.site.credentials import Caller

RANKED = 1000  # posts; the rest follow newest first
PAGE_CONTENT = 3_000_000  # characters
MERGED_LABELS = 4  # up to this many are read one by one, and merged
RANKS = {PostSort.POPULAR: ("-clicks", "-listed_at", "-pk"), PostSort.TRENDING: ("-heat", "-pk")}
LATEST = Order("listed_at", datetime)
SHOWN = (
    *("title", "excerpt", "url", "author", "language", "tags", "categories", "image_url", "image_is_dead"),
    *("published_at", "listed_at", "updated_at", "clicks", "copy_of", "blog__name", "blog__url"),
)


@dataclass(frozen=True)
class Terms:
    """What a post must meet. Labels and words stand apart, since each has an index of its own to start from."""

    plain: Q
    labels: list[list[str]]  # any key of each list
    query: str

    def whole(self) -> Q:
        labelled = [Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys)) for keys in self.labels]
        return self.plain & Q(*labelled) & (matching.in_post(self.query) if self.query else Q())


def visible(caller: Caller = None, *, content: bool = False) -> QuerySet[Post]:
    """Every public post, with the columns that are shown of it."""
    posts = Post.objects.filter(visible=True).select_related("blog").only(*SHOWN, *["content_html"] * content)
    return posts.annotate(read=marks.is_read(caller)) if isinstance(caller, Reader) else posts


def measured(caller: Caller = None) -> QuerySet[Post]:
    """For `load_content`."""
    return visible(caller).annotate(content_size=Length("content_html"))


def load_content(posts: Sequence[Any]) -> int:
    """Gives measured posts their content, from the first, until a page would be too large. Returns how many got it."""
    sizes = accumulate(post.content_size for post in posts)
    fitting = posts[: max(1, sum(size <= PAGE_CONTENT for size in sizes))]
    content = dict(Post.objects.filter(pk__in=[post.pk for post in fitting]).values_list("pk", "content_html"))
    for post in fitting:
        post.content_html = content.get(post.pk, "")
    return len(fitting)


def list_posts(asked: PostFilter, cursor: Cursor | None, limit: int, caller: Caller, content: bool) -> Page[Post]:
    filters = _with_saved_list(asked, caller)
    sort = next((each.sort for each in filters if each.sort), PostSort.LATEST)
    one_blog = any(each.blog and len(each.blog) == 1 for each in filters)
    terms = _terms(filters, caller, moment_of(cursor))
    if not one_blog and all(each.ids is None for each in filters):
        # Reading an article must not bring out its copy.
        read_or_not = _terms([replace(each, unread=False) for each in filters], caller, moment_of(cursor))
        terms = replace(terms, plain=terms.plain & _first_of_its_copies(read_or_not.whole()))
    posts = measured(caller) if content else visible(caller)

    def rank() -> Sequence[int]:
        clicked = Post.objects.filter(terms.whole(), visible=True, clicks__gt=0).order_by(*RANKS[sort])
        if terms.query and not matching.is_common(terms.query):
            clicked = matching.indexed(clicked, terms.query)
        return list(clicked.values_list("pk", flat=True)[:RANKED])

    def tail(head: list[int], cursor: Cursor | None, count: int) -> list[Post]:
        rest, backwards = posts.exclude(pk__in=head) if head else posts, bool(cursor and cursor.backwards)
        if terms.query:
            rest = LATEST.onwards(rest.filter(replace(terms, query="").whole()), cursor)
            return matching.first_matches(terms.query, rest, count, backwards)
        if terms.labels and len(terms.labels[0]) <= MERGED_LABELS and not one_blog:
            rest = rest.filter(replace(terms, labels=terms.labels[1:]).whole())
            found = {post for key in terms.labels[0] for post in _labelled(rest, key, cursor)[:count]}
            return sorted(found, key=lambda post: (post.listed_at, post.pk), reverse=not backwards)[:count]
        return list(LATEST.onwards(rest.filter(terms.whole()), cursor)[:count])

    ranked = posts.filter(terms.whole()) if sort in RANKS else posts.none()
    found = page(Listing(sort.value, ranked, LATEST, rank if sort in RANKS else None, tail), cursor, limit)
    backwards = bool(cursor and cursor.backwards)
    return found.cut_to(load_content(found.items[:: -1 if backwards else 1]), backwards) if content else found


def unread_counts(asked: PostFilter, reader: Reader) -> dict[int, int]:
    """By blog, among the posts that the filter matches."""
    wanted = _terms(_with_saved_list(asked, reader), reader, timezone.now()).whole()

    def by_blog(*conditions: Any) -> dict[int, int]:
        return dict(Post.objects.filter(wanted, *conditions, visible=True).values_list("blog").annotate(Count("pk")))

    totals = by_blog() if wanted else dict(Blog.objects.public().values_list("pk", "post_count"))
    read = by_blog(marks.is_read(reader), Q(blog__in=reader.marks.values("blog")))
    return {blog: count - read.get(blog, 0) for blog, count in sorted(totals.items()) if count > read.get(blog, 0)}


def _with_saved_list(asked: PostFilter, caller: Caller) -> list[PostFilter]:
    return [asked, lists.filter_of(asked.list, caller)] if asked.list else [asked]


def _terms(filters: list[PostFilter], caller: Caller, now: datetime) -> Terms:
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
        if each.q and not matching.phrases(each.q):
            wanted &= Q(pk__in=[])
        if each.unread:
            if not isinstance(caller, Reader):
                raise Invalid("unread", "this needs a reader's token")
            wanted &= ~Q(marks.is_read(caller))
    labels = [list(map(tag_key, each.tag)) for each in filters]
    labels += [list(map(category_key, each.category)) for each in filters]
    query = " ".join(f'"{phrase}"' for each in filters for phrase in matching.phrases(each.q))
    return Terms(wanted, list(filter(None, labels)), query)


def _first_of_its_copies(wanted: Q) -> Q:
    """An article that several blogs carry shows once: as the earliest of its copies that this listing holds."""
    earlier = Q(pk=OuterRef("copy_of")) | Q(copy_of=OuterRef("copy_of"), pk__lt=OuterRef("pk"))
    return Q(copy_of=None) | ~Q(Exists(Post.objects.filter(earlier, wanted, visible=True)))


def _labelled(posts: QuerySet[Post], key: str, cursor: Cursor | None) -> QuerySet[Post]:
    """Read from the label's index, which holds its posts in order, however rare or common it is."""
    posts = posts.filter(labels__key=key).alias(label_at=F("labels__listed_at"), label_post=F("labels__post"))
    return Order("label_at", datetime, id="label_post").onwards(posts, cursor)
