"""Queries for counts, graphs and topics. The domain's own dataclasses are the types."""

from typing import Any

import strawberry

from aggregator.stats import timeseries, topics, totals
from api.graphql.context import Info
from api.graphql.deriving import type_of, with_arguments
from api.policies import Lifetime


@strawberry.type
class StatsQueries:
    @strawberry.field(graphql_type=type_of(totals.Stats))
    def stats(self) -> Any:
        return totals.site_totals()

    @strawberry.field(name="timeseries", graphql_type=type_of(timeseries.Timeseries), description="Series for graphs")
    @with_arguments(timeseries.SeriesFilter)
    def series(self, asked: timeseries.SeriesFilter) -> Any:
        return timeseries.timeseries(asked)

    @strawberry.field(name="topics", graphql_type=type_of(list[topics.Topic]), description="Trending terms")
    @with_arguments(topics.TopicFilter)
    def trending(self, info: Info, asked: topics.TopicFilter) -> Any:
        return topics.topics(asked, info.context.origin)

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
