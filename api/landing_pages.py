"""What a person sees who opens an address of the API in a browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from aggregator.models import Post
from aggregator.outputs.publishing.feed_headers import FeedHeader
from aggregator.outputs.publishing.syndication import link_of
from aggregator.rules.identity.placement import BOTTOM

HEADERS = {
    "Content-Security-Policy": "default-src 'self' data:; script-src 'self'; style-src 'self' 'unsafe-inline'",
    "Cache-Control": "private, no-store",
    "Vary": "Accept",
}


@dataclass(frozen=True)
class Site:
    name: str
    site_url: str | None
    posts: str
    feed: str
    docs: str
    graphql: str
    admin: str

    @classmethod
    def at(cls, origin: str) -> "Site":
        return cls(
            name=settings.SITE_NAME,
            site_url=settings.SITE_URL or None,
            posts=origin + reverse("posts"),
            feed=origin + reverse("feed", args=["atom"]),
            docs=origin + reverse("docs"),
            graphql=origin + reverse("graphql"),
            admin=origin + reverse("admin:index"),
        )


def signpost(origin: str) -> HttpResponse:
    return _page("signpost", site=Site.at(origin))


def graphiql() -> HttpResponse:
    return _page("graphiql")


def rest_explorer() -> HttpResponse:
    return _page("rest")


def feed_page(channel: FeedHeader, posts: Sequence[Post]) -> HttpResponse:
    entries = [(post, link_of(post, channel.origin), post.listed_at > BOTTOM) for post in posts]
    return _page("feed", channel=channel, entries=entries)


def _page(template: str, **context: Any) -> HttpResponse:
    page = render_to_string(f"landing/{template}.html", {"name": settings.SITE_NAME, **context})
    return HttpResponse(page, headers=HEADERS)
