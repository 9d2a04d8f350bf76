from dataclasses import dataclass

import strawberry
from django.http import HttpRequest

from aggregator.credentials import Caller
from api.freshness import Keep


@dataclass
class Context:
    request: HttpRequest
    caller: Caller
    origin: str
    keep: Keep = Keep.LONG

    def keep_at_most(self, keep: Keep) -> None:
        """An answer holds only as long as its shortest-lived part."""
        self.keep = min(self.keep, keep)


Info = strawberry.Info[Context, None]
