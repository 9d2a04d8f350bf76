"""Decides where new posts go in the newest-first listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

MAX_NEWS_AGE = timedelta(days=3)  # A post that is older than this when it is found is not news.
TOP_WINDOW = timedelta(minutes=30)  # A post that is listed within this time of the present counts as being at the top.
MAX_POSTS_AT_TOP = 3
LISTED_LAST = datetime(1970, 1, 1, tzinfo=UTC)  # A post that is listed at this time comes after all others.
TOO_OLD_REASON = "It was over 3 days old when found, so it is listed at its own date."


@dataclass(frozen=True, slots=True)
class Placement:
    listed_at: datetime
    why: str = ""  # This sentence says why the post is not at the top. It is empty if the post is.


def place_new_posts(dates: Sequence[datetime | None], *, first_import: bool, now: datetime) -> list[Placement]:
    """Returns a placement for each of a poll's new posts, given their dates.

    Only a few posts of one poll may take the top. The newest win, then the dated ones, then the first in the feed.
    """
    own_dates = [min(date or now, now) for date in dates]
    newest_first = sorted(range(len(dates)), key=lambda index: (now - own_dates[index], dates[index] is None))
    placements = {}
    places_left = MAX_POSTS_AT_TOP
    for rank, index in enumerate(newest_first):
        own_date = own_dates[index]
        age = now - own_date
        offset = timedelta(microseconds=rank)  # This keeps the order of posts that are listed at the same time.
        if first_import and not dates[index]:
            placements[index] = Placement(
                LISTED_LAST, "It has no date, and the blog's first poll lists such posts last."
            )
        elif first_import and age >= TOP_WINDOW:
            placements[index] = Placement(own_date, "The blog's first poll lists posts at their own dates.")
        elif age >= MAX_NEWS_AGE:
            placements[index] = Placement(own_date, TOO_OLD_REASON)
        elif places_left:
            placements[index] = Placement(own_date if first_import else now - offset)
            places_left -= 1
        else:
            listed_at = now - TOP_WINDOW - offset if age < TOP_WINDOW else own_date
            placements[index] = Placement(listed_at, f"Only {MAX_POSTS_AT_TOP} posts of one poll take the top.")
    return [placements[index] for index in range(len(dates))]
