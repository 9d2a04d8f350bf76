"""Holds what every view needs to make its answer, and renders that answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from aggregator.core.catalogues import Catalogue, catalogue, catalogues
from aggregator.core.errors import Missing
from aggregator.core.parameters import Parameters
from aggregator.models import Blog, Post
from aggregator.outputs.publishing import contexts
from aggregator.outputs.publishing.theme import Theme
from aggregator.outputs.site.addresses import Address
from aggregator.outputs.site.frame import site_frame
from aggregator.queries.listings.public_fields import POST_FIELDS, Json, click_url, with_columns
from aggregator.store.origin import site_address
from aggregator.store.pictures.links import BLOG_COLUMNS, icon_url, thumbnail_urls

# These are the columns that a byline reads, and that `home_url` needs for a post with no address.
BYLINE_COLUMNS = ("name", "handle", "excerpt_only", *BLOG_COLUMNS, *Blog.FEED_COLUMNS)


def load_for_page(posts: QuerySet[Post]) -> QuerySet[Post]:
    return with_columns(posts, POST_FIELDS, *(f"blog__{column}" for column in BYLINE_COLUMNS))


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a view has found. The fields that `contexts.Head` has too mean what they do there."""

    template: str
    context: Json = field(default_factory=dict)
    title: str = ""
    subject: str = ""
    picture: str = ""
    is_article: bool = False
    is_indexed: bool = True
    canonical: str = ""  # Without one, the page is its own canonical address.
    feed_name: str = "posts"
    feed_filter: Parameters = field(default_factory=Parameters)
    address: Address | None = None  # This replaces the address that was asked for, in the page's links to itself.


@dataclass(frozen=True)
class Visit:
    address: Address
    origin: str

    @property
    def words(self) -> Catalogue:
        return catalogue(self.address.lang)

    def blog(self) -> Json:
        """Returns the blog that the address names, or nothing if it names none. Raises Missing if it is not public."""
        if not self.address.get("blog"):
            return {}
        blog = Blog.objects.public().filter(pk=self.address.get("blog")).first()
        if not blog:
            raise Missing
        return self.member(blog)

    def member(self, blog: Blog) -> Json:
        return contexts.blog_context(blog, "") | self.byline(blog)

    def byline(self, blog: Blog) -> Json:
        """Returns what a post shows of its blog. The icon is our own copy, so a listing calls on no other host."""
        page = self.address.link_to(blog=blog.pk)
        return {"name": blog.name, "handle": blog.handle, "image_url": icon_url(blog, self.origin), "page": page}

    def cards(self, posts: Sequence[Post]) -> list[Json]:
        cards = []
        for post in posts:
            card = contexts.card_context(post, self.byline(post.blog))
            if post.url and (post.is_summary or post.blog.excerpt_only):  # Our page would add nothing to the card.
                card["ping"] = click_url(post, self.origin)
            else:
                card["page"] = self.address.link_to(post=post.pk)
            if thumbnails := thumbnail_urls(post, self.origin):
                card["thumbnail"] = thumbnails["small"]
            cards.append(card)
        return cards

    def picture_of(self, posts: Sequence[Post]) -> str:
        """Returns a picture for a link's preview. Our own copy comes first, since some hosts refuse other sites."""
        post = contexts.first_pictured(posts)
        if not post:
            return ""
        thumbnails = thumbnail_urls(post, self.origin)
        return thumbnails["large"] if thumbnails else post.image_url


def render(visit: Visit, answer: Answer) -> bytes:
    address = answer.address or visit.address
    home = site_address(visit.origin)
    url = _absolute(home, address)
    api = f"{visit.origin}/api/v1/"
    feed = f"{api}{answer.feed_name}.atom"
    feed_query = answer.feed_filter.query_string()
    head = contexts.Head(
        language=visit.words.code,
        feed=f"{feed}?{feed_query}" if feed_query else feed,
        title=answer.title,
        subject=answer.subject,
        url=url if answer.is_indexed else "",
        canonical=(answer.canonical or url) if answer.is_indexed else "",
        picture=answer.picture,
        is_article=answer.is_article,
        is_indexed=answer.is_indexed,
    )
    links = {
        "home": address.link_to(),
        "digest": address.link_to(view="digest"),
        "archive": address.link_to(view="archive"),
        "members": address.link_to(view="blogs"),
        "about": address.link_to(view="about"),
        "subscribe": head.feed,  # A browser that opens a feed is told what it is.
        "atom": f"{api}posts.atom",
        "rss": f"{api}posts.rss",
        "opml": f"{api}blogs.opml",
    }
    context: dict[str, Any] = {
        "site": contexts.site_context(home),
        "page": head,
        "links": links,
        "file": address.link() if answer.is_indexed else "",
        "frame": site_frame(),
        "lang": address.lang,
        "translations": _translations(home, address),
        "untranslated_url": _absolute(home, replace(address, lang="")),
    }
    return _theme().render(answer.template, **context, **answer.context)


def _translations(home: str, address: Address) -> list[Json]:
    """Returns the page in each language. A link names even the site's own, so that the scripts take it as a choice."""
    found = []
    for code, words in catalogues().items():
        url = _absolute(home, replace(address, lang="" if code == settings.SITE_LANGUAGE else code))
        found.append({"code": code, "name": words.name, "link": address.link(lang=code), "url": url})
    return found


def _absolute(home: str, address: Address) -> str:
    return f"{home}?{query}" if (query := address.query()) else home


@cache
def _theme() -> Theme:
    """Returns the static site's templates, with those laid over them that only the served site needs."""
    return Theme(Path(__file__).parent / "templates")
