"""Declares what digests can be asked for."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from aggregator.core.parameters import choice, parameter, text
from aggregator.queries.listings.filters import RANKED_BY, PostFilter
from aggregator.rules.digests.periods import Every
from aggregator.rules.terms.queries import tidy_query

EVERY_HELP = "The length of each digest's period; `week` by default"
ON_HELP = "Only the digest whose period holds this date"


def _read_date(given: str) -> str:
    try:
        return date.fromisoformat(given).isoformat()
    except ValueError:
        raise ValueError("give a date, such as 2024-03-01") from None


@dataclass(frozen=True)
class DigestFilter(PostFilter):
    """The filters of posts, of which `after`, `before` and `window` choose periods, and the rest choose posts."""

    every: Every = parameter(choice(Every), EVERY_HELP, default=Every.WEEK)
    on: str = parameter(text(_read_date), ON_HELP, default="")

    def checked(self) -> Self:
        """Drops a sort that only orders posts, since a digest has an order of its own."""
        checked = super().checked()
        checked = replace(checked, q=tidy_query(checked.q))
        has_its_lists_sort = checked.list is not None and checked.sort is None
        if checked.ranked_only and (checked.sort in RANKED_BY or has_its_lists_sort):
            return checked
        return replace(checked, sort=None, ranked_only=False)

    @property
    def needs_a_token(self) -> bool:
        return bool(self.personal) or self.list is not None

    def of_posts(self) -> PostFilter:
        """Returns the part that chooses posts. Requests that agree in it and in `every` get the same digests."""
        post_filter = PostFilter(**self.chosen(among=PostFilter))
        return replace(post_filter, after="", before="", window=None)
