"""Cuts time into the days and hours of a time zone, which is the site's unless another is given.

Every instant that is returned is in UTC. Django's own time zone stays UTC, so that the API's times keep their form.
"""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from django.conf import settings
from django.utils import timezone


def site_time(moment: datetime) -> datetime:
    """Returns the moment as the site's clocks show it."""
    return moment.astimezone(settings.SITE_TIME_ZONE)


def today() -> date:
    return day_of(timezone.now())


def day_of(moment: datetime, zone: tzinfo | None = None) -> date:
    """Returns the last day that had started at this moment."""
    local = moment.astimezone(zone or settings.SITE_TIME_ZONE)
    if local.fold:  # Clocks that go back just after midnight show the old date again, though the new day has begun.
        next_day = local.date() + timedelta(days=1)
        if moment >= day_start(next_day, zone):
            return next_day
    return local.date()


def month_after(first_day: date) -> date:
    """Takes the first day of a month, and returns that of the next."""
    return (first_day + timedelta(days=31)).replace(day=1)


def day_start(day: date, zone: tzinfo | None = None) -> datetime:
    """Returns the day's first instant. That is at 01:00 where the clocks skip midnight."""
    return instant_of(datetime.combine(day, time.min), zone)


def instant_of(clock_time: datetime, zone: tzinfo | None = None) -> datetime:
    """Returns when the clocks first show a time. One that they skip is read as if they had not yet changed."""
    try:
        return clock_time.replace(tzinfo=zone or settings.SITE_TIME_ZONE).astimezone(UTC)
    except OverflowError:  # Programs give the first or the last day of the calendar to mean "no limit".
        return clock_time.replace(tzinfo=UTC)


def hour_start(moment: datetime, zone: tzinfo | None = None) -> datetime:
    """Returns when the clocks last showed a whole hour. In Colombo, that is at half past an hour of UTC."""
    local = moment.astimezone(zone or settings.SITE_TIME_ZONE)
    past_the_hour = timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
    start = moment.astimezone(UTC) - past_the_hour
    if start.astimezone(local.tzinfo).utcoffset() != local.utcoffset():  # The clocks changed within this hour.
        return hour_start(start, zone)
    return start
