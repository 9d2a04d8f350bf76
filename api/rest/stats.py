from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.stats import timeseries, topics, totals
from api.freshness import Lifetime
from api.rest import openapi
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import whole
from api.rest.serializers import of, page_of


class Totals(View):
    @operation("getStats", "Totals and freshness", {200: of(totals.Stats)})
    def get(self, request: Request) -> Response:
        return self.answer(totals.site_totals(), Lifetime.LONG)


class Timeseries(View):
    @operation("getTimeseries", "Series for graphs", {200: of(timeseries.Timeseries)}, openapi.SERIES_FILTER)
    def get(self, request: Request) -> Response:
        return self.answer(timeseries.timeseries(timeseries.SeriesFilter.parse(self.given)), Lifetime.LONG)


class Topics(View):
    @operation("listTopics", "Trending terms", {200: page_of(of(topics.Topic))}, [openapi.LANGUAGE, openapi.LIMIT])
    def get(self, request: Request) -> Response:
        return self.answer(whole(topics.topics(topics.TopicFilter.parse(self.given), self.origin)), Lifetime.LONG)


class Categories(View):
    @operation("listCategories", "Categories, with post counts", {200: page_of(of(totals.CategoryCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(totals.categories()), Lifetime.LONG)


class Languages(View):
    @operation("listLanguages", "Languages, with post counts", {200: page_of(of(totals.LanguageCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(totals.languages()), Lifetime.LONG)


class Groups(View):
    @operation("listGroups", "Groups of blogs", {200: page_of(of(totals.GroupCount))})
    def get(self, request: Request) -> Response:
        return self.answer(whole(totals.groups()), Lifetime.UNTIL_A_CHANGE)
