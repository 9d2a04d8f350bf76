"""Describing each operation for the OpenAPI schema."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from aggregator.listings import filters
from aggregator.listings.paging import MOST_LIMIT
from aggregator.models import Blog
from aggregator.stats import timeseries
from api.rest import serializers


def _one(name: str, description: str, kind: Any = str, enum: Iterable[str] = ()) -> OpenApiParameter:
    return OpenApiParameter(name, kind, description=description, enum=[str(value) for value in enum] or None)


def _any_of(name: str, description: str, kind: type = str, enum: Iterable[str] = ()) -> OpenApiParameter:
    values = [str(value) for value in enum] or None
    return OpenApiParameter(name, kind, description=description, enum=values, many=True, style="form", explode=False)


LIMIT = _one("limit", "Items on a page", {"type": "integer", "minimum": 1, "maximum": MOST_LIMIT})
PAGING = [LIMIT, _one("cursor", "From `next` or `previous`")]
INCLUDE = _one("include", "Adds `content_html`", enum=["content"])
LANGUAGE, GROUP = _any_of("language", "BCP 47 codes"), _any_of("group", "Names of groups of blogs")
WINDOW = _one("window", "How far back `listed_at` may lie", enum=filters.Window)
BLOG, IDS = _any_of("blog", "Ids of blogs", int), _any_of("ids", "Only these", int)
SEARCH = _one("q", 'Words and "quoted phrases", all of which must occur')
SINCE = _one("since", "A cursor from an earlier answer")
CHANGE_CURSOR = OpenApiParameter(
    "Blogwire-Cursor",
    location=OpenApiParameter.HEADER,
    description="Where to follow `changes/` from. Only on answers to requests with no token",
    response=[200],
)
UNMARKING = [_any_of("posts", "Ids of posts", int), _one("blog", "The id of a blog", int)]
POST_FILTER = [
    _one("sort", "`latest` by default", enum=filters.PostSort),
    *(WINDOW, LANGUAGE, _any_of("category", "Slugs"), _any_of("tag", "Tags"), BLOG, GROUP, SEARCH, IDS),
    _one("list", "The id of one of the caller's saved lists", int),
    _one("unread", "Only what this reader has not read", bool),
]
BLOG_FILTER = [
    _one("sort", "`name` by default", enum=filters.BlogSort),
    *(WINDOW, LANGUAGE, GROUP, SEARCH, IDS, _one("url", "The address of its site or feed")),
    _any_of("tier", "Bands of the activity score", enum=Blog.Tier.values),
    _any_of("status", "`pending` and `hidden` match only for staff", enum=Blog.Status.values),
]
SERIES_FILTER = [
    _one("metric", "`posts` by default. `freshness` is the mean delay in seconds", enum=timeseries.Metric),
    _one("by", "One series for each of the 20 largest", enum=timeseries.Dimension),
    _one("interval", "`day` by default", enum=timeseries.Interval),
    _one("days", "Up to 366 by day (30 by default), or 14 by hour (2)", int),
]


def operation(
    name: str,
    summary: str,
    answers: dict[Any, Any],
    parameters: Iterable[OpenApiParameter] = (),
    body: Any = None,
    needs_token: bool = False,
) -> Any:
    problem = OpenApiResponse(serializers.Problem, "An RFC 9457 problem document")
    problems = {(status, "application/problem+json"): problem for status in ("4XX", "503")}
    auth: list[Any] = [{"token": []}] if needs_token else [{}, {"token": []}, {"clientKey": []}]
    return extend_schema(
        operation_id=name,
        summary=summary,
        description="",
        parameters=list(parameters),
        request=body,
        responses={**answers, **problems},
        auth=auth,
    )
