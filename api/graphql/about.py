"""Defines the query for what describes the site itself."""

from typing import Any

import strawberry

from api.graphql.context import Info
from api.graphql.cost import FREE
from api.graphql.deriving import type_of
from api.landing_pages import Site


@strawberry.type
class AboutQueries:
    @strawberry.field(graphql_type=type_of(Site), description="The site's name and addresses", metadata=FREE)
    def site(self, info: Info) -> Any:
        return Site.at(info.context.origin)
