"""Queries for counts, graphs and topics. The domain's own dataclasses are the types."""

from dataclasses import dataclass
from typing import Any

import strawberry

from aggregator.core.parameters import number, parameter
from aggregator.queries.listings.paging import MOST_LIMIT
from aggregator.queries.stats import browsing, timeseries, topics, totals
from api.graphql.context import Info
from api.graphql.deriving import type_of, with_arguments
from api.policies import Lifetime


@dataclass(frozen=True)
class TagQuery(browsing.CountFilter):
    limit: int = parameter(number(1, MOST_LIMIT), "How many", default=MOST_LIMIT)
    offset: int = parameter(number(0, 10**9), "How many to pass over", default=0)


@strawberry.type
class StatsQueries:
    @strawberry.field(graphql_type=type_of(totals.Stats))
    def stats(self) -> Any:
        return totals.site_totals()

    @strawberry.field(name="timeseries", graphql_type=type_of(timeseries.Timeseries), description="Series for graphs")
    @with_arguments(timeseries.SeriesFilter)
    def series(self, asked: timeseries.SeriesFilter) -> Any:
        return timeseries.timeseries(asked)

    @strawberry.field(name="topics", graphql_type=type_of(list[topics.Topic]), description="Trending phrases")
    @with_arguments(topics.TopicFilter)
    def trending(self, info: Info, asked: topics.TopicFilter) -> Any:
        return topics.topics(asked, info.context.origin, info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.CategoryCount]))
    def categories(self, info: Info) -> Any:
        return totals.categories(info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.LanguageCount]))
    def languages(self, info: Info) -> Any:
        return totals.languages(info.context.caller)

    @strawberry.field(graphql_type=type_of(list[browsing.TagCount]), description="The most used first")
    @with_arguments(TagQuery)
    def tags(self, info: Info, asked: TagQuery) -> Any:
        info.context.keep_at_most(Lifetime.UNTIL_A_CHANGE)
        return browsing.tags(asked, asked.offset, asked.limit, info.context.caller)

    @strawberry.field(graphql_type=type_of(list[browsing.MonthCount]), description="Months, the newest first")
    @with_arguments(browsing.CountFilter)
    def archive(self, info: Info, asked: browsing.CountFilter) -> Any:
        info.context.keep_at_most(Lifetime.UNTIL_A_CHANGE)
        return browsing.months(asked, info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.GroupCount]))
    def groups(self, info: Info) -> Any:
        info.context.keep_at_most(Lifetime.UNTIL_A_CHANGE)
        return totals.groups(info.context.caller)
