"""Defines the queries for counts, graphs and topics, whose types are the domain's own dataclasses."""

from dataclasses import dataclass
from typing import Any

import strawberry

from aggregator.core.parameters import Parameters, number, parameter
from aggregator.queries.listings.paging import MAX_LIMIT, MAX_OFFSET
from aggregator.queries.stats import browsing, timeseries, topics, totals
from api.graphql.context import Info
from api.graphql.cost import LIKE_A_FULL_PAGE
from api.graphql.deriving import type_of, with_arguments
from api.policies import Lifetime


@dataclass(frozen=True)
class OffsetPaging(Parameters):
    limit: int = parameter(number(1, MAX_LIMIT), "How many", default=MAX_LIMIT)
    offset: int = parameter(number(0, MAX_OFFSET), "How many to pass over", default=0)


@dataclass(frozen=True)
class TagArguments(OffsetPaging, browsing.CountFilter):
    pass


@strawberry.type
class StatsQueries:
    @strawberry.field(graphql_type=type_of(totals.Stats), metadata=LIKE_A_FULL_PAGE)
    def stats(self) -> Any:
        return totals.site_totals()

    @strawberry.field(
        name="timeseries",
        graphql_type=type_of(timeseries.Timeseries),
        description="Series for graphs",
        metadata=LIKE_A_FULL_PAGE,
    )
    @with_arguments(timeseries.SeriesFilter)
    def series(self, query: timeseries.SeriesFilter) -> Any:
        return timeseries.timeseries(query)

    @strawberry.field(
        name="topics",
        graphql_type=type_of(list[topics.Topic]),
        description="Trending phrases",
        metadata=LIKE_A_FULL_PAGE,
    )
    @with_arguments(topics.TrendingTopicsQuery)
    def trending(self, info: Info, query: topics.TrendingTopicsQuery) -> Any:
        return topics.topics(query, info.context.origin, info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.CategoryCount]), metadata=LIKE_A_FULL_PAGE)
    def categories(self, info: Info) -> Any:
        return totals.categories(info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.LanguageCount]), metadata=LIKE_A_FULL_PAGE)
    def languages(self, info: Info) -> Any:
        return totals.languages(info.context.caller)

    @strawberry.field(
        graphql_type=type_of(list[browsing.TagCount]), description="The most used first", metadata=LIKE_A_FULL_PAGE
    )
    @with_arguments(TagArguments)
    def tags(self, info: Info, query: TagArguments) -> Any:
        info.context.limit_lifetime(Lifetime.UNTIL_A_CHANGE)
        return browsing.tags(query, query.offset, query.limit, info.context.caller)

    @strawberry.field(
        graphql_type=type_of(list[browsing.MonthCount]),
        description="Months, the newest first",
        metadata=LIKE_A_FULL_PAGE,
    )
    @with_arguments(browsing.CountFilter)
    def archive(self, info: Info, query: browsing.CountFilter) -> Any:
        info.context.limit_lifetime(Lifetime.UNTIL_A_CHANGE)
        return browsing.months(query, info.context.caller)

    @strawberry.field(graphql_type=type_of(list[totals.GroupCount]), metadata=LIKE_A_FULL_PAGE)
    def groups(self, info: Info) -> Any:
        info.context.limit_lifetime(Lifetime.UNTIL_A_CHANGE)
        return totals.groups(info.context.caller)
