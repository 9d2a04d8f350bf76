"""Offers words, tags and blogs for a search box as it is typed in."""

from dataclasses import dataclass

from aggregator.core.parameters import Parameters, number, parameter
from aggregator.models import Blog, Caller
from aggregator.models.readers import muted_by
from aggregator.queries.listings import blogs
from aggregator.queries.listings.filters import SEARCH
from aggregator.queries.search import completing, directory
from aggregator.queries.stats import browsing
from aggregator.rules.terms.search_text import searchable

MAX_LIMIT = 10
MAX_RANKED_BLOGS = 300  # If more blogs match, as they may for one letter, the best are chosen among the oldest.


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
    """Returns the blogs that have words which begin so: first those with them in their names, then the largest."""
    found = Blog.objects.filter(directory.in_blog(asked.q, other_forms=False)).public()
    found = found.exclude(pk__in=muted_by(caller))
    start = searchable(asked.q).rstrip()
    standings = []
    for blog_id, words, post_count in found.order_by("pk").values_list("pk", "words", "post_count")[:MAX_RANKED_BLOGS]:
        name, _, _ = words.partition("|")
        standings.append((not name.startswith(start), start not in name, -post_count, blog_id))
    ids = [blog_id for *_, blog_id in sorted(standings)[: asked.limit]]
    loaded = blogs.load_public_fields(Blog.objects.public()).in_bulk(ids)
    return [loaded[blog_id] for blog_id in ids if blog_id in loaded]
