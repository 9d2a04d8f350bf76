"""Makes the files of the static site, which needs no Blogwire to serve it.

Older pages are cut by month, counting from each month's first post, so a new post changes few of them. The variables
that the templates are given are documented for themes, and must keep their names.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db.models import Q

from aggregator.core.db.long_reads import read_only_transaction
from aggregator.models import Blog, Post
from aggregator.models.posts import is_later_copy
from aggregator.outputs.publishing.feed_entries import is_partial, link_of, load_for_feed, published_date
from aggregator.outputs.publishing.feed_formats import FEED_FORMATS
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.outputs.publishing.formulas import FormulaFiles
from aggregator.outputs.publishing.pictures import picture_above_text, with_pictures_for_a_page
from aggregator.outputs.publishing.theme import Theme
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.posts import add_content_sizes, list_posts, load_content
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.store.blogs.listed import public_members

POSTS_PER_PAGE = 20
POSTS_PER_FEED = 50

SiteFile = tuple[str, bytes]  # This is a file's name and its content.


@dataclass(frozen=True)
class OlderPage:
    file: str
    month: date | None  # Undated posts have no month.
    number: int  # The oldest page of each month is number 1.
    post_ids: list[int]  # The newest post comes first.


def site_files(theme: Theme) -> Iterator[SiteFile]:
    """Yields every file of the site. The pages that visitors start from come after the files that they link to."""
    blogs = list(Blog.objects.public().prefetch_related("groups").order_by("sort_name", "pk"))
    blog_contexts = {blog.pk: _blog_context(blog) for blog in blogs}
    older_pages = _older_pages()
    site = {"name": settings.SITE_NAME, "url": settings.SITE_URL}
    formula_files = FormulaFiles()

    def render(template: str, file: str, posts: Sequence[Post] = (), **context: Any) -> SiteFile:
        post_contexts = _post_contexts(posts, blog_contexts)
        context["formulas"] = formula_files.for_page(post_contexts)
        return file, theme.render(template, site=site, file=file, posts=post_contexts, **context)

    yield from theme.assets()

    for index, page in enumerate(older_pages):
        newer = older_pages[index - 1].file if index > 0 else "index.html"
        older = older_pages[index + 1].file if index + 1 < len(older_pages) else ""
        posts = _load_posts(page.post_ids)
        yield render("older.html", page.file, posts, month=page.month, number=page.number, newer=newer, older=older)
    yield render("archive.html", "archive.html", months=_months(older_pages))

    members = [
        blog_contexts[blog.pk] | {"post_count": blog.post_count, "last_post_at": blog.last_post_at} for blog in blogs
    ]
    yield render("members.html", "members.html", members=members)
    yield "opml.xml", write_opml(public_members(), settings.SITE_NAME)

    latest = list_posts(PostFilter(), None, POSTS_PER_FEED, None, content=False, load=load_for_feed).items
    _add_content(latest)
    yield from _feeds(latest)
    front_page = latest[:POSTS_PER_PAGE]
    home = render("index.html", "index.html", front_page, older=_link_after(front_page, older_pages), members=members)
    yield from formula_files.files()
    yield home


def _feeds(posts: Sequence[Post]) -> Iterator[SiteFile]:
    for feed_format in FEED_FORMATS.values():
        if feed_format.static_file:
            header = FeedHeader(
                title=settings.SITE_NAME,
                description=f"Posts of {settings.SITE_NAME}",
                home=settings.SITE_URL or "./",
                url=settings.SITE_URL + feed_format.static_file if settings.SITE_URL else "",
            )
            yield feed_format.static_file, feed_format.write(header, posts)


def _older_pages() -> list[OlderPage]:
    """Returns the pages of the archive, newest first. Between them they hold every article once."""
    posts = Post.objects.public().filter(~is_later_copy(Q())).order_by("listed_at", "pk")
    pages = []
    with read_only_transaction():
        for month, rows in groupby(posts.values_list("listed_at", "pk").iterator(), lambda row: _month_of(row[0])):
            post_ids = [post_id for _, post_id in rows]
            name = f"{month:%Y-%m}" if month else "undated"
            for number, start in enumerate(range(0, len(post_ids), POSTS_PER_PAGE), 1):
                file = f"{name}-{number}.html" if number > 1 else f"{name}.html"
                oldest_first = post_ids[start : start + POSTS_PER_PAGE]
                pages.append(OlderPage(file, month, number, oldest_first[::-1]))
    return pages[::-1]


def _month_of(listed_at: datetime) -> date | None:
    return None if listed_at == LISTED_LAST else listed_at.date().replace(day=1)


def _months(pages: list[OlderPage]) -> list[Json]:
    months = []
    for month, group in groupby(pages, lambda page: page.month):
        pages_of_month = list(group)
        count = sum(len(page.post_ids) for page in pages_of_month)
        months.append({"month": month, "file": pages_of_month[0].file, "count": count})
    return months


def _link_after(front_page: Sequence[Post], older_pages: list[OlderPage]) -> str:
    """Returns a link to the newest post that is not on the front page, or "" if there is none."""
    shown_ids = {post.pk for post in front_page}
    for page in older_pages:
        for post_id in page.post_ids:
            if post_id not in shown_ids:
                return f"{page.file}#post-{post_id}"
    return ""


def _load_posts(post_ids: list[int]) -> list[Post]:
    """Returns the posts with their content, in the order given, leaving out any that has just been hidden."""
    found = load_for_feed(Post.objects.public()).in_bulk(post_ids)
    posts = [found[post_id] for post_id in post_ids if post_id in found]
    _add_content(posts)
    return posts


def _add_content(posts: Sequence[Any]) -> None:
    """Loads the posts' content. If that would make a page too large, the longest posts are left with their excerpts."""
    add_content_sizes(posts)
    shortest_first = sorted(posts, key=lambda post: post.content_size)
    loaded_count = load_content(shortest_first)
    for post in shortest_first[loaded_count:]:
        post.content_html = ""


def _blog_context(blog: Blog) -> Json:
    """Returns what a template is told of a blog. No template gets a model, so none can show what only staff may see."""
    context = {name: getattr(blog, name) for name in ("id", *Blog.DETAILS, "handle", "excerpt_only", "home_url")}
    context["feed_url"] = blog.public_feed_url
    context["image_url"] = "" if blog.image_is_dead else blog.image_url
    context["groups"] = [group.name for group in blog.groups.all()]
    return context


def _post_contexts(posts: Sequence[Post], blog_contexts: Mapping[int, Json]) -> list[Json]:
    # A post's blog is missing if it became public after the blogs were read.
    return [_post_context(post, blog_contexts[post.blog_id]) for post in posts if post.blog_id in blog_contexts]


def _post_context(post: Post, blog_context: Json) -> Json:
    names = ("id", "title", "author", "excerpt", "language", "tags", "image_url", "attachments")
    context = {name: getattr(post, name) for name in (*names, "reading_minutes", "comments", "comments_url")}
    context["is_summary"] = is_partial(post)
    is_undated = post.listed_at == LISTED_LAST and not post.published_at
    context["date"] = None if is_undated else published_date(post)
    context["url"] = link_of(post)
    context["content_html"] = with_pictures_for_a_page(post.content_html)
    context["picture_above_text"] = picture_above_text(post)
    context["blog"] = blog_context
    return context
