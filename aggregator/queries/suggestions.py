"""Offers words, tags and blogs for a search box as it is typed in."""

from dataclasses import dataclass

from aggregator.core.parameters import Parameters, number, parameter
from aggregator.models import Blog, Caller
from aggregator.models.readers import muted_by
from aggregator.queries.listings import blogs
from aggregator.queries.listings.filters import SEARCH
from aggregator.queries.search import completing, directory
from aggregator.queries.stats import browsing

MAX_LIMIT = 10


@dataclass(frozen=True)
class SuggestionFilter(Parameters):
    q: str = parameter(SEARCH, "What has been typed so far", default="")
    limit: int = parameter(number(1, MAX_LIMIT), "How many of each kind at most", default=5)


@dataclass(frozen=True)
class Suggestions:
    words: list[str]
    tags: list[browsing.TagCount]
    blogs: list[Blog]


def suggestions(asked: SuggestionFilter, caller: Caller) -> Suggestions:
    return Suggestions(
        words=completing.completed_queries(asked.q, asked.limit),
        tags=browsing.tags_beginning(asked.q, asked.limit, caller),
        blogs=_blogs(asked, caller),
    )


def _blogs(asked: SuggestionFilter, caller: Caller) -> list[Blog]:
    """Returns the blogs that the directory finds: first those that it finds by name, and then those with most posts."""
    found = Blog.objects.public().filter(directory.in_blog(asked.q)).exclude(pk__in=muted_by(caller))
    best_first = found.order_by(directory.name_first(asked.q), "-post_count", "pk")
    ids = list(best_first.values_list("pk", flat=True)[: asked.limit])
    loaded = blogs.load_public_fields(Blog.objects.public()).in_bulk(ids)
    return [loaded[blog_id] for blog_id in ids if blog_id in loaded]
