"""Walks through the periods of one filter's digests, and has those made and stored that are missing."""

from dataclasses import replace
from datetime import timedelta
from functools import cached_property

from django.db.models import Max, Q
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.core.local_time import day_of, day_start, today
from aggregator.models import Caller, DigestSpan, Post, Reader
from aggregator.queries.digests.filters import DigestFilter
from aggregator.queries.digests.making import Gap
from aggregator.queries.listings.conditions import (
    Conditions,
    listing_conditions,
    mute_condition,
    require_reader,
    with_saved_list,
)
from aggregator.queries.listings.filters import as_time
from aggregator.rules.digests.periods import FIRST_DAY
from aggregator.store.digests import SeriesName, save_spans

SPANS_PER_QUERY = 64


class Series:
    """The digests that one request asks for, as its caller is to see them."""

    def __init__(self, asked: DigestFilter, caller: Caller) -> None:
        for name in asked.personal:
            require_reader(name, caller)
        self.every = asked.every
        self._filters = with_saved_list(asked, caller)
        # Unless the filter is a reader's own, everyone shares its digests, so no reader's mutes may shape them.
        self._owner = caller if asked.needs_a_token and isinstance(caller, Reader) else None
        self._name = SeriesName(asked.every, asked.of_posts().query_string(), self._owner.pk if self._owner else None)
        self._spans = DigestSpan.objects.filter(series=self._name.key)
        self.is_shown = mute_condition(self._filters, caller)

    @property
    def key(self) -> str:
        return self._name.key

    def periods(self) -> range:
        """Returns the finished periods that reach into the times that were asked for, the oldest first."""
        first = 0
        last = self._last_finished_period()
        for post_filter in self._filters:
            if post_filter.after:
                first = max(first, self._period_at(post_filter.after))
            if post_filter.before:
                last = min(last, self._period_at(post_filter.before, is_an_end=True))
        window = next((post_filter.window for post_filter in self._filters if post_filter.window), None)
        if window and window.length:
            first = max(first, self.every.period_of(day_of(timezone.now() - window.length)))
        return range(first, last + 1)

    def first_digests(self, periods: range, count: int, even_emptied: bool = False) -> list[DigestSpan]:
        """Returns the first digests in these periods, which may run backwards.

        A digest that has no post left to show is passed over, unless `even_emptied` is set.
        """
        found: list[DigestSpan] = []
        while periods and len(found) < count:
            spans = self._stored_spans(periods)
            unbroken, rest = _take_unbroken(spans, periods)
            if unbroken:
                digests = [span for span in unbroken if span.places]
                found += digests if even_emptied else self.with_shown_posts(digests)
                periods = rest
            else:
                missing = _before_span(periods, spans[0]) if spans else periods
                gap = Gap(self.key, self.every, self._conditions, missing)
                save_spans(self._name, gap.make_spans(count - len(found)))
        return found[:count]

    def with_shown_posts(self, spans: list[DigestSpan]) -> list[DigestSpan]:
        post_ids = [post_id for span in spans for post_id in span.post_ids]
        shown_ids = set(Post.objects.public().filter(among(post_ids), self.is_shown).values_list("pk", flat=True))
        return [span for span in spans if not shown_ids.isdisjoint(span.post_ids)]

    def _last_finished_period(self) -> int:
        """Returns -1 on a site that has no past yet, so that the digests of its first import are not fixed as empty."""
        current = self.every.period_of(today())
        last_stored = self._spans.aggregate(last=Max("last_period"))["last"]
        if last_stored is not None:
            return max(current - 1, last_stored)  # A period that has finished stays so in any other time zone.
        past = Q(listed_at__gte=day_start(FIRST_DAY), listed_at__lt=day_start(self.every.first_day_of(current)))
        return current - 1 if Post.objects.public().filter(past).exists() else -1

    def _period_at(self, moment: str, is_an_end: bool = False) -> int:
        """Returns the period that holds a filter's date or time. An end is itself no part of what was asked for."""
        instant = min(max(as_time(moment), day_start(FIRST_DAY)), timezone.now())
        if is_an_end:
            instant -= timedelta.resolution
        return self.every.period_of(day_of(instant))

    @cached_property
    def _conditions(self) -> Conditions:
        timeless = [replace(post_filter, after="", before="", window=None) for post_filter in self._filters]
        return listing_conditions(timeless, self._owner, timezone.now())

    def _stored_spans(self, periods: range) -> list[DigestSpan]:
        """Returns the first spans that reach into the periods, in the periods' order."""
        if periods.step > 0:
            spans = self._spans.filter(last_period__gte=periods[0], first_period__lte=periods[-1])
            return list(spans.order_by("last_period")[:SPANS_PER_QUERY])
        spans = self._spans.filter(first_period__lte=periods[0], last_period__gte=periods[-1])
        return list(spans.order_by("-first_period")[:SPANS_PER_QUERY])


def _take_unbroken(spans: list[DigestSpan], periods: range) -> tuple[list[DigestSpan], range]:
    """Returns the spans that cover the first of the periods with no gap, and the periods that come after those."""
    unbroken = []
    for span in spans:
        if not span.first_period <= periods.start <= span.last_period:
            break
        unbroken.append(span)
        next_period = span.last_period + 1 if periods.step > 0 else span.first_period - 1
        periods = range(next_period, periods.stop, periods.step)
    return unbroken, periods


def _before_span(periods: range, span: DigestSpan) -> range:
    """Returns the periods that are passed on the way to the span."""
    nearest_end = span.first_period if periods.step > 0 else span.last_period
    return range(periods.start, nearest_end, periods.step)
