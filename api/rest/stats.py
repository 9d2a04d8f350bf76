from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.listings import stats, timeseries, topics
from api.freshness import Keep
from api.rest import openapi
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import whole
from api.rest.shapes import of, page_of


class Totals(View):
    @operation("getStats", "Totals and freshness", {200: of(stats.Stats)})
    def get(self, request: Request) -> Response:
        return self.answer(stats.totals(), Keep.LONG)


class Timeseries(View):
    @operation("getTimeseries", "Series for graphs", {200: of(timeseries.Timeseries)}, openapi.SERIES_FILTER)
    def get(self, request: Request) -> Response:
        return self.answer(timeseries.timeseries(timeseries.SeriesFilter.parse(self.given)), Keep.LONG)


class Topics(View):
    @operation("listTopics", "Trending terms", {200: page_of(of(topics.Topic))}, [openapi.LANGUAGE, openapi.LIMIT])
    def get(self, request: Request) -> Response:
        return self.answer(whole(topics.topics(topics.TopicFilter.parse(self.given), self.origin)), Keep.LONG)


class Categories(View):
    @operation("listCategories", "Categories, with post counts", {200: page_of(of(stats.CategoryCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(stats.categories()), Keep.LONG)


class Languages(View):
    @operation("listLanguages", "Languages, with post counts", {200: page_of(of(stats.LanguageCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(stats.languages()), Keep.LONG)


class Groups(View):
    @operation("listGroups", "Groups of blogs", {200: page_of(of(stats.GroupCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(stats.groups()), Keep.UNTIL_A_CHANGE)
