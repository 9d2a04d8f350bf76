"""The files of a site that needs no server.

Older pages are cut by month, and from each month's first post, so a new post changes few of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db.models import Q

from aggregator.core.db.long_reads import one_moment
from aggregator.models import Blog, Post
from aggregator.models.posts import is_later_copy
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.outputs.publishing.syndication import link_of, load_for_feed, write_feed
from aggregator.outputs.publishing.theme import Theme
from aggregator.queries.listings import posts
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.identity.placement import BOTTOM
from aggregator.store.blogs.listed import public_members

ON_A_PAGE = 20
IN_A_FEED = 50
FEEDS = {"atom.xml": "atom", "rss20.xml": "rss"}


@dataclass(frozen=True)
class OlderPage:
    file: str
    month: date | None  # None for undated posts
    number: int  # within its month, from the oldest
    ids: list[int]  # newest first


def site_files(theme: Theme) -> Iterator[tuple[str, bytes]]:
    """What links to a file comes after it."""
    blogs = {blog.pk: blog for blog in Blog.objects.public().prefetch_related("groups").order_by("sort_name", "pk")}
    shown = {pk: _blog(blog) for pk, blog in blogs.items()}
    older, site = _older_pages(), {"name": settings.SITE_NAME, "url": settings.SITE_URL}

    def page(template: str, file: str, some: Sequence[Post] = (), **context: Any) -> tuple[str, bytes]:
        with_blogs = [_post(post, shown[post.blog_id]) for post in some if post.blog_id in shown]
        return file, theme.render(template, site=site, file=file, posts=with_blogs, **context)

    yield from theme.assets()
    files = ["index.html", *(it.file for it in older), ""]
    for newer, it, further in zip(files, older, files[2:], strict=False):
        found = load_for_feed(Post.objects.public()).in_bulk(it.ids)
        _add_content(some := [found[pk] for pk in it.ids if pk in found])
        yield page("older.html", it.file, some, month=it.month, number=it.number, newer=newer, older=further)
    yield page("archive.html", "archive.html", months=list(_months(older)))
    members = [shown[pk] | {"post_count": it.post_count, "last_post_at": it.last_post_at} for pk, it in blogs.items()]
    yield page("members.html", "members.html", members=members)
    yield "opml.xml", write_opml(public_members(), settings.SITE_NAME)

    latest = posts.list_posts(PostFilter(), None, IN_A_FEED, None, content=False, load=load_for_feed).items
    _add_content(latest)
    for file, form in FEEDS.items():
        url = settings.SITE_URL and settings.SITE_URL + file
        channel = FeedHeader(settings.SITE_NAME, f"Posts of {settings.SITE_NAME}", settings.SITE_URL or "./", url)
        yield file, write_feed(form, channel, latest)
    first = {post.pk for post in latest[:ON_A_PAGE]}
    rest = (f"{it.file}#post-{pk}" for it in older for pk in it.ids if pk not in first)
    yield page("index.html", "index.html", latest[:ON_A_PAGE], older=next(rest, ""), members=members)


def _older_pages() -> list[OlderPage]:
    """Newest first. Between them they hold every article once."""
    rows = Post.objects.public().filter(~is_later_copy(Q())).order_by("listed_at", "pk").values_list("listed_at", "pk")
    pages = []
    with one_moment():
        by_month = groupby(rows.iterator(), lambda row: row[0].date().replace(day=1) if row[0] != BOTTOM else None)
        for month, dated in by_month:
            ids, name = [pk for _, pk in dated], f"{month:%Y-%m}" if month else "undated"
            for number, start in enumerate(range(0, len(ids), ON_A_PAGE), 1):
                file = f"{name}-{number}.html" if number > 1 else f"{name}.html"
                pages.append(OlderPage(file, month, number, ids[start : start + ON_A_PAGE][::-1]))
    return pages[::-1]


def _months(pages: list[OlderPage]) -> Iterator[Json]:
    for month, of_month in groupby(pages, lambda page: page.month):
        some = list(of_month)
        yield {"month": month, "file": some[0].file, "count": sum(len(page.ids) for page in some)}


def _add_content(some: Sequence[Any]) -> None:
    """Where a page would grow too large, the longest posts have only their excerpts."""
    posts.add_content_sizes(some)
    by_size = sorted(some, key=lambda post: post.content_size)
    for post in by_size[posts.load_content(by_size) :]:
        post.content_html = ""


def _blog(blog: Blog) -> Json:
    """Templates get no rows, so none can show what is for staff alone."""
    fields = {name: getattr(blog, name) for name in ("id", *Blog.DETAILS, "handle", "excerpt_only")}
    groups = [group.name for group in blog.groups.all()]
    image_url = "" if blog.image_is_dead else blog.image_url
    addresses = {"feed_url": blog.public_feed_url, "home_url": blog.home_url, "image_url": image_url}
    return fields | addresses | {"groups": groups}


def _post(post: Post, blog: Json) -> Json:
    names = ("id", "title", "author", "excerpt", "language", "tags", "image_url", "attachments")
    when = post.published_at or (post.listed_at if post.listed_at != BOTTOM else None)
    html = post.content_html.replace("<img ", "<img loading=lazy ")  # unquoted, so it is harmless inside a value too
    worked_out = {"url": link_of(post), "date": when, "content_html": html, "blog": blog}
    return {name: getattr(post, name) for name in names} | worked_out
