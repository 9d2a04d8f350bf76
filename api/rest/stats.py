from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.stats import timeseries, topics, totals
from api.policies import Lifetime
from api.rest.base import View, operation
from api.rest.deriving import of, page_of
from api.rest.paging import ShortPaging


class Totals(View):
    permission_classes = [AllowAny]

    @operation("getStats", "Totals and freshness", {200: of(totals.Stats)}, lifetime=Lifetime.LONG)
    def get(self, request: Request) -> Response:
        return Response(totals.site_totals())


class Timeseries(View):
    permission_classes = [AllowAny]

    @operation(
        "getTimeseries",
        "Series for graphs",
        {200: of(timeseries.Timeseries)},
        query=timeseries.SeriesFilter,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: timeseries.SeriesFilter) -> Response:
        return Response(timeseries.timeseries(query))


class Topics(View):
    permission_classes = [AllowAny]

    @operation(
        "listTopics",
        "Trending terms",
        {200: page_of(of(topics.Topic))},
        query=topics.TopicFilter,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: topics.TopicFilter) -> Response:
        return Response({"next": None, "previous": None, "results": topics.topics(query, self.origin)})


class Categories(View):
    permission_classes = [AllowAny]

    @operation(
        "listCategories",
        "Categories, with post counts",
        {200: page_of(of(totals.CategoryCount))},
        query=ShortPaging,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.categories()))


class Languages(View):
    permission_classes = [AllowAny]

    @operation(
        "listLanguages",
        "Languages, with post counts",
        {200: page_of(of(totals.LanguageCount))},
        query=ShortPaging,
        lifetime=Lifetime.LONG,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.languages()))


class Groups(View):
    permission_classes = [AllowAny]

    @operation(
        "listGroups",
        "Groups of blogs",
        {200: page_of(of(totals.GroupCount))},
        query=ShortPaging,
        lifetime=Lifetime.UNTIL_A_CHANGE,
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, totals.groups()))
