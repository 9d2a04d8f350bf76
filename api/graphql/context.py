"""Defines what every resolver is told about its request."""

from dataclasses import dataclass
from functools import cached_property

import strawberry
from django.http import HttpRequest

from aggregator.models import Caller, StaffToken
from aggregator.queries.listings.public_fields import Viewer
from api.policies import Lifetime, Work


@dataclass
class Context:
    request: HttpRequest
    caller: Caller
    origin: str
    selection_key: bytes  # This is equal for requests that select the same fields.
    work: Work  # This is what the gateway took the request for.
    lifetime: Lifetime = Lifetime.LONG

    @cached_property
    def viewer(self) -> Viewer:
        return Viewer(self.origin, isinstance(self.caller, StaffToken))

    def limit_lifetime(self, lifetime: Lifetime) -> None:
        """Shortens the time for which the response may be cached, which is that of its shortest-lived part."""
        self.lifetime = min(self.lifetime, lifetime)


Info = strawberry.Info[Context, None]
