"""Makes what the pages' templates are told, for the static site and the served one alike.

No template gets a model, so none can show what only staff may see. The names are documented for themes, and must stay.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from aggregator.core.catalogues import Catalogue, catalogue
from aggregator.core.local_time import site_time
from aggregator.core.text import shorten
from aggregator.models import Blog, Post
from aggregator.outputs.publishing.feed_entries import is_partial, link_of, published_date
from aggregator.outputs.publishing.page_html import html_for_a_page
from aggregator.outputs.publishing.pictures import picture_above_text
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.identity.placement import LISTED_LAST

MAX_DESCRIPTION_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Head:
    """What a page says of itself to browsers, search engines and link previews. Templates know it as `page`."""

    language: str  # This is the code of the catalogue that the page's own words come from.
    feed: str
    title: str = ""  # The front page has only the site's name.
    subject: str = ""  # This describes the page. Without it, the site's description does.
    url: str = ""  # This and `canonical` are empty if nobody has said where the page will be served.
    canonical: str = ""
    picture: str = ""
    is_article: bool = False
    is_indexed: bool = True

    @property
    def direction(self) -> str:
        return catalogue(self.language).direction

    @property
    def description(self) -> str:
        described = self.subject or settings.SITE_DESCRIPTION
        if not described:
            described = catalogue(self.language).say("Posts from the blogs of {site}", site=settings.SITE_NAME)
        return shorten(described, MAX_DESCRIPTION_LENGTH)


def site_context(url: str) -> Json:
    return {"name": settings.SITE_NAME, "description": settings.SITE_DESCRIPTION, "url": url}


def blog_context(blog: Blog, page: str) -> Json:
    """Returns what a template is told of a blog, whose groups must have been prefetched. `page` links to its page."""
    context = {name: getattr(blog, name) for name in ("id", *Blog.DETAILS, "handle", "excerpt_only", "home_url")}
    context["feed_url"] = blog.public_feed_url
    context["image_url"] = live_image(blog)
    context["groups"] = [group.name for group in blog.groups.all()]
    context["post_count"] = blog.post_count
    context["last_post_at"] = blog.last_post_at
    context["page"] = page
    return context


def describe_blog(blog: Json, words: Catalogue) -> str:
    return blog["description"] or words.say("Posts from {blog}", blog=blog["name"])


def card_context(post: Post, blog: Json) -> Json:
    """Returns what a template is told of a post that is listed by its excerpt. Its content is not read."""
    names = ("id", "title", "author", "excerpt", "language", "tags", "image_url", "attachments")
    context = {name: getattr(post, name) for name in (*names, "reading_minutes", "comments", "comments_url")}
    is_undated = post.listed_at == LISTED_LAST and not post.published_at
    context["date"] = None if is_undated else site_time(published_date(post))
    context["url"] = link_of(post)
    context["blog"] = blog
    return context


def post_context(post: Post, blog: Json) -> Json:
    """Returns what a template is told of a post that is shown whole."""
    context = card_context(post, blog)
    context["is_summary"] = is_partial(post)
    context["content_html"] = html_for_a_page(post.content_html)
    context["picture_above_text"] = picture_above_text(post)
    return context


def live_image(owner: Post | Blog) -> str:
    return "" if owner.image_is_dead else owner.image_url


def first_pictured(posts: Sequence[Post]) -> Post | None:
    """Returns the post whose picture stands for a page of posts in a link's preview, which anyone may see."""
    return next((post for post in posts if live_image(post) and not post.is_sensitive), None)
