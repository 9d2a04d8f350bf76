from dataclasses import dataclass

import strawberry
from django.http import HttpRequest

from aggregator.site.credentials import Caller
from api.freshness import Lifetime


@dataclass
class Context:
    request: HttpRequest
    caller: Caller
    origin: str
    keep: Lifetime = Lifetime.LONG

    def keep_at_most(self, keep: Lifetime) -> None:
        """An answer holds only as long as its shortest-lived part."""
        self.keep = min(self.keep, keep)


Info = strawberry.Info[Context, None]
