"""Defines the queries for what describes the site itself."""

from typing import Any

import strawberry

from aggregator.queries.about import About, AboutQuery, about_page
from api.graphql.context import Info
from api.graphql.cost import FREE, LIKE_A_FULL_PAGE
from api.graphql.deriving import type_of, with_arguments
from api.landing_pages import Site
from api.policies import Lifetime


@strawberry.type
class AboutQueries:
    @strawberry.field(graphql_type=type_of(Site), description="The site's name and addresses", metadata=FREE)
    def site(self, info: Info) -> Any:
        return Site.at(info.context.origin)

    @strawberry.field(graphql_type=type_of(About), description="The About page", metadata=LIKE_A_FULL_PAGE)
    @with_arguments(AboutQuery)
    def about(self, info: Info, query: AboutQuery) -> Any:
        info.context.limit_lifetime(Lifetime.BRIEFLY)
        return about_page(query.language) or About()
