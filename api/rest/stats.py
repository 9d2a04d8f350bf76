"""Serves counts, graphs and trending topics."""

from dataclasses import dataclass

from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.parameters import number, parameter
from aggregator.queries.listings.paging import MAX_LIMIT
from aggregator.queries.stats import browsing, timeseries, topics, totals
from api.policies import Lifetime
from api.rest.base import View, operation
from api.rest.deriving import page_of, serializer_for
from api.rest.paging import ShortPaging, only_page


@dataclass(frozen=True)
class TagQuery(browsing.CountFilter, ShortPaging):
    limit: int = parameter(number(1, MAX_LIMIT), "Items on a page", default=MAX_LIMIT)


@dataclass(frozen=True)
class ArchiveQuery(browsing.CountFilter, ShortPaging):
    pass


class TotalsView(View):
    permission_classes = [AllowAny]

    @operation("getStats", "Totals and freshness", {200: serializer_for(totals.Stats)}, lifetime=Lifetime.LONG)
    def get(self, request: Request) -> Response:
        return Response(totals.site_totals())


class TimeseriesView(View):
    permission_classes = [AllowAny]

    @operation(
        "getTimeseries",
        "Series for graphs",
        {200: serializer_for(timeseries.Timeseries)},
        query=timeseries.SeriesFilter,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: timeseries.SeriesFilter) -> Response:
        return Response(timeseries.timeseries(query))


class TopicsView(View):
    permission_classes = [AllowAny]

    @operation(
        "listTopics",
        "Trending phrases",
        {200: page_of(serializer_for(topics.Topic))},
        query=topics.TrendingTopicsQuery,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: topics.TrendingTopicsQuery) -> Response:
        return Response(only_page(topics.topics(query, self.origin, self.caller)))


class CategoriesView(View):
    permission_classes = [AllowAny]

    @operation(
        "listCategories",
        "Categories, with post counts",
        {200: page_of(serializer_for(totals.CategoryCount))},
        query=ShortPaging,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.categories(self.caller)))


class LanguagesView(View):
    permission_classes = [AllowAny]

    @operation(
        "listLanguages",
        "Languages, with post counts",
        {200: page_of(serializer_for(totals.LanguageCount))},
        query=ShortPaging,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.languages(self.caller)))


class TagsView(View):
    permission_classes = [AllowAny]

    @operation(
        "listTags",
        "Tags, the most used first",
        {200: page_of(serializer_for(browsing.TagCount))},
        query=TagQuery,
        lifetime=Lifetime.UNTIL_A_CHANGE,
    )
    def get(self, request: Request, query: TagQuery) -> Response:
        tags = browsing.tags(query, query.cursor, query.limit + 1, self.caller)
        return Response(query.page_json_from_cursor(self.address, tags, query.limit))


class ArchiveView(View):
    permission_classes = [AllowAny]

    @operation(
        "listMonths",
        "Months, with post counts",
        {200: page_of(serializer_for(browsing.MonthCount))},
        query=ArchiveQuery,
        lifetime=Lifetime.UNTIL_A_CHANGE,
    )
    def get(self, request: Request, query: ArchiveQuery) -> Response:
        return Response(query.page_json(self.address, browsing.months(query, self.caller)))


class GroupsView(View):
    permission_classes = [AllowAny]

    @operation(
        "listGroups",
        "Groups of blogs",
        {200: page_of(serializer_for(totals.GroupCount))},
        query=ShortPaging,
        lifetime=Lifetime.UNTIL_A_CHANGE,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.groups(self.caller)))
