"""What one of our feeds says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.conf import settings

from aggregator.core.text import shorten
from aggregator.models import Blog, Category, Post
from aggregator.queries.listings.filters import SavableFilter

NAMED = 3  # values of one filter
PHRASES = {  # in the order of a title. Any other filter is given under its own name
    "sort": "{}",
    "unread": "unread",
    "saved": "bookmarked",
    "following": "from followed blogs",
    "ids": "chosen by hand",
    "window": "of the last {}",
    "q": "matching {}",
    "category": "in {}",
    "tag": "tagged {}",
    "author": "by {}",
    "blog": "from {}",
    "group": "from the group {}",
    "exclude_blog": "not from {}",
    "mentioning": "linking to {}",
}


@dataclass(frozen=True)
class FeedHeader:
    title: str
    description: str
    home: str
    url: str  # empty where nobody has said where it will be served
    origin: str = ""  # of the API, where there is one
    next_url: str | None = None

    @classmethod
    def of(cls, filters: Sequence[SavableFilter], origin: str, url: str, next_url: str | None, name: str = "") -> Self:
        about = "; ".join(phrase for asked in filters for phrase in _phrases(asked))
        title = f"{settings.SITE_NAME}: {shorten(name or about, 200)}" if name or about else settings.SITE_NAME
        description = f"Posts of {settings.SITE_NAME}" + (f": {about}" if about else "")
        return cls(title, description, settings.SITE_URL or f"{origin}/", url, origin, next_url)


def _phrases(asked: SavableFilter) -> list[str]:
    chosen = asked.chosen(among=SavableFilter)
    in_order = sorted(chosen, key=lambda name: [*PHRASES, name].index(name))
    return [PHRASES.get(name, name + " {}").format(_in_words(name, chosen[name])) for name in in_order]


def _in_words(name: str, value: Any) -> str:
    values: Any = value if isinstance(value, tuple) else (value,)
    if name in ("blog", "exclude_blog"):
        values = Blog.objects.public().filter(pk__in=values).order_by("sort_name").values_list("name", flat=True)
    elif name == "mentioning":
        values = Post.objects.public().filter(pk=value).values_list("title", flat=True)
    elif name == "category":
        names = dict(Category.objects.values_list("slug", "name"))
        values = [names.get(slug, slug) for slug in values]
    words = list(map(str, values))
    more = f" and {len(words) - NAMED} more" if len(words) > NAMED else ""
    return (", ".join(words[:NAMED]) or "none") + more
