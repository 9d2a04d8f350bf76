"""Makes the title, description and links with which one of our feeds describes itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.conf import settings

from aggregator.core.text import shorten
from aggregator.models import Blog, Category, Post
from aggregator.queries.listings.filters import SavableFilter
from aggregator.store.origin import site_address

MAX_NAMED_VALUES = 3  # A title names this many of one filter's values, and counts the rest.
MAX_SUBJECT_LENGTH = 200
# A title describes these filters in this order. Any other filter follows them, under its own name.
PHRASES = {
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
    "mentioning_blog": "linking to {}",
}


@dataclass(frozen=True)
class FeedHeader:
    title: str
    description: str
    home: str
    url: str  # This is empty if nobody has said where the feed will be served.
    next_url: str | None = None

    @classmethod
    def of(cls, filters: Sequence[SavableFilter], origin: str, url: str, next_url: str | None, name: str = "") -> Self:
        """Returns the header of a feed of the API. Its title describes the filters, unless a list's name is given."""
        about = "; ".join(phrase for post_filter in filters for phrase in _phrases(post_filter))
        title = settings.SITE_NAME
        if subject := name or about:
            title = f"{title}: {shorten(subject, MAX_SUBJECT_LENGTH)}"
        description = f"Posts of {settings.SITE_NAME}"
        if about:
            description = f"{description}: {about}"
        return cls(title, description, site_address(origin), url, next_url)


def _phrases(post_filter: SavableFilter) -> list[str]:
    chosen = post_filter.chosen(among=SavableFilter)
    names = [name for name in PHRASES if name in chosen]
    names += [name for name in chosen if name not in PHRASES]
    return [PHRASES.get(name, name + " {}").format(_in_words(name, chosen[name])) for name in names]


def _in_words(filter_name: str, value: Any) -> str:
    values = value if isinstance(value, tuple) else (value,)
    words = [str(label) for label in _labels(filter_name, values)]
    named = ", ".join(words[:MAX_NAMED_VALUES]) or "none"
    if len(words) > MAX_NAMED_VALUES:
        return f"{named} and {len(words) - MAX_NAMED_VALUES} more"
    return named


def _labels(filter_name: str, values: tuple[Any, ...]) -> Iterable[Any]:
    """Returns a filter's values with names in place of ids and slugs. Whatever is not public is left out."""
    if filter_name in ("blog", "exclude_blog", "mentioning_blog"):
        return Blog.objects.public().filter(pk__in=values).order_by("sort_name").values_list("name", flat=True)
    if filter_name == "mentioning":
        return Post.objects.public().filter(pk__in=values).values_list("title", flat=True)
    if filter_name == "category":
        names = dict(Category.objects.values_list("slug", "name"))
        return [names.get(slug, slug) for slug in values]
    return values
