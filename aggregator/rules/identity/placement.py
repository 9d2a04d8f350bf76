"""Where new posts go in the newest-first listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

NEWS = timedelta(days=3)  # a post found later than this is no longer news
TOP = timedelta(minutes=30)  # a date this recent is as good as the top
PLACES_AT_TOP = 3
BOTTOM = datetime(1970, 1, 1, tzinfo=UTC)
NO_NEWS = "It was over 3 days old when found, so it is listed at its own date."


@dataclass(frozen=True, slots=True)
class Placement:
    listed_at: datetime
    why: str = ""  # empty for the top


def place(dates: Sequence[datetime | None], *, first_import: bool, now: datetime) -> list[Placement]:
    """A place for each date. Among posts that want the top the newest win, then the first in the feed."""
    own = [min(date or now, now) for date in dates]
    places = {}
    left = PLACES_AT_TOP
    for turn, index in enumerate(sorted(range(len(own)), key=lambda index: (now - own[index], dates[index] is None))):
        age, apart = now - own[index], timedelta(microseconds=turn)  # so that they keep their order
        if first_import and not dates[index]:
            places[index] = Placement(BOTTOM, "It has no date, and the blog's first poll lists such posts last.")
        elif first_import and age >= TOP:
            places[index] = Placement(own[index], "The blog's first poll lists posts at their own dates.")
        elif age >= NEWS:
            places[index] = Placement(own[index], NO_NEWS)
        elif left:
            places[index] = Placement(own[index] if first_import else now - apart)
            left -= 1
        else:
            listed_at = now - TOP - apart if age < TOP else own[index]
            places[index] = Placement(listed_at, f"Only {PLACES_AT_TOP} posts of one poll take the top.")
    return [places[index] for index in range(len(own))]
