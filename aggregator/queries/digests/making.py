"""Makes the spans of periods that nobody has asked for yet."""

from datetime import datetime

from django.db.models import Q

from aggregator.core.local_time import day_of, day_start
from aggregator.models import DigestSpan, Post
from aggregator.queries.digests.candidates import candidates_for
from aggregator.queries.listings.by_date import BARE_POSTS, LATEST, OLDEST, by_listed_at
from aggregator.queries.listings.conditions import Conditions
from aggregator.queries.listings.keyset import Scan
from aggregator.rules.digests.choosing import choose
from aggregator.rules.digests.periods import Every


class Gap:
    """A run of periods for which a series has no span. `periods` runs forwards or backwards, as it is to be filled."""

    def __init__(self, series_key: str, every: Every, conditions: Conditions, periods: range) -> None:
        self.series_key = series_key
        self.every = every
        self.conditions = conditions
        self.periods = periods
        self._stored_starts = self._starts_set_by_neighbours()

    def make_spans(self, digest_count: int) -> list[DigestSpan]:
        """Returns unsaved spans from the gap's beginning, until so many have posts or the gap is full.

        Empty periods get a span too, or a post that arrived late would give them a digest.
        """
        posts = Post.objects.public().filter(self.conditions.for_many_matches())
        spans = []
        remaining = self.periods
        while remaining and digest_count:
            empty_count = self._count_empty(remaining)
            if empty_count:
                spans.append(self._empty_span(remaining[:empty_count]))
                remaining = remaining[empty_count:]
            if remaining:
                span = self._empty_span(remaining[:1])
                span.places = choose(candidates_for(span, posts))
                spans.append(span)
                remaining = remaining[1:]
                digest_count -= 1
        return spans

    def _count_empty(self, periods: range) -> int:
        """Returns how many of the periods come before the first that has a post."""
        whole = self._empty_span(periods)
        conditions = self.conditions.also(Q(listed_at__gte=whole.starts_at, listed_at__lt=whole.ends_at))
        order = OLDEST if periods.step > 0 else LATEST
        nearest = by_listed_at(BARE_POSTS, conditions, order, Scan(1))
        if not nearest:
            return len(periods)
        period = self.every.period_of(day_of(nearest[0].listed_at))
        # After a change of time zone, the span's ends may reach some hours into the periods on either side.
        period = min(max(period, whole.first_period), whole.last_period)
        return periods.index(period)

    def _empty_span(self, periods: range) -> DigestSpan:
        first_period, last_period = sorted((periods[0], periods[-1]))
        return DigestSpan(
            series_id=self.series_key,
            first_period=first_period,
            last_period=last_period,
            starts_at=self._start_of(first_period),
            ends_at=self._start_of(last_period + 1),
            places=[],
        )

    def _start_of(self, period: int) -> datetime:
        return self._stored_starts.get(period) or day_start(self.every.first_day_of(period))

    def _starts_set_by_neighbours(self) -> dict[int, datetime]:
        """Returns the times at which the gap meets stored spans, by the period that starts then.

        Those spans may have been cut in another time zone. Meeting them exactly leaves no post out, and none in two.
        """
        first_period, last_period = sorted((self.periods[0], self.periods[-1]))
        spans = DigestSpan.objects.filter(series=self.series_key)
        starts = {}
        if before := spans.filter(last_period=first_period - 1).first():
            starts[first_period] = before.ends_at
        if after := spans.filter(first_period=last_period + 1).first():
            starts[last_period + 1] = after.starts_at
        return starts
