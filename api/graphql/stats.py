"""Queries for counts, graphs and topics. The domain's own dataclasses are the types."""

from typing import Any

import strawberry

from aggregator.stats import timeseries, topics, totals
from api.freshness import Lifetime
from api.graphql.context import Info
from api.graphql.types import type_of

for choices in (timeseries.Metric, timeseries.Dimension, timeseries.Interval):
    strawberry.enum(choices)


@strawberry.type
class StatsQueries:
    @strawberry.field(graphql_type=type_of(totals.Stats))
    def stats(self) -> Any:
        return totals.site_totals()

    @strawberry.field(name="timeseries", graphql_type=type_of(timeseries.Timeseries), description="Series for graphs")
    def series(
        self,
        metric: timeseries.Metric | None = None,
        by: timeseries.Dimension | None = None,
        interval: timeseries.Interval | None = None,
        days: int | None = None,
    ) -> Any:
        return timeseries.timeseries(timeseries.SeriesFilter.parse(locals()))

    @strawberry.field(name="topics", graphql_type=type_of(list[topics.Topic]), description="Trending terms")
    def trending(self, info: Info, language: list[str] | None = None, limit: int | None = None) -> Any:
        return topics.topics(topics.TopicFilter.parse(locals()), info.context.origin)

    @strawberry.field(graphql_type=type_of(list[totals.CategoryCount]))
    def categories(self) -> Any:
        return totals.categories()

    @strawberry.field(graphql_type=type_of(list[totals.LanguageCount]))
    def languages(self) -> Any:
        return totals.languages()

    @strawberry.field(graphql_type=type_of(list[totals.GroupCount]))
    def groups(self, info: Info) -> Any:
        info.context.keep_at_most(Lifetime.UNTIL_A_CHANGE)
        return totals.groups()
