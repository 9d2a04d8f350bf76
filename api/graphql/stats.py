"""Queries for counts, graphs and topics. The domain's own dataclasses are the types."""

from typing import Any

import strawberry

from aggregator.listings import stats, timeseries, topics
from api.freshness import Keep
from api.graphql.context import Info
from api.graphql.types import type_of

for choices in (timeseries.Metric, timeseries.Dimension, timeseries.Interval):
    strawberry.enum(choices)


@strawberry.type
class StatsQueries:
    @strawberry.field(name="stats", graphql_type=type_of(stats.Stats))
    def totals(self) -> Any:
        return stats.totals()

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

    @strawberry.field(graphql_type=type_of(list[stats.CategoryCount]))
    def categories(self) -> Any:
        return stats.categories()

    @strawberry.field(graphql_type=type_of(list[stats.LanguageCount]))
    def languages(self) -> Any:
        return stats.languages()

    @strawberry.field(graphql_type=type_of(list[stats.GroupCount]))
    def groups(self, info: Info) -> Any:
        info.context.keep_at_most(Keep.UNTIL_A_CHANGE)
        return stats.groups()
