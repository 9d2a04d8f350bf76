"""Renders the responses that matter most into the shared cache, before anyone asks for them."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from threading import Timer

from django.core.cache import cache
from django.db import OperationalError
from django.urls import reverse

from aggregator.core.stopping import stopping
from aggregator.models import Category
from aggregator.queries.listings.filters import PostFilter, PostSort, Window
from aggregator.queries.stats import totals
from aggregator.store import job_state
from aggregator.store.changelog.recording import current_log
from aggregator.store.origin import site_origin
from api.deadlines import Stoppable
from api.gateway import cached_responses
from api.gateway.cache_keys import CacheKey
from api.policies import LONG_SECONDS

ROUND_EVERY_SECONDS = 20  # A round of warming runs once in this many seconds.
MIN_SECONDS_BETWEEN_ROUNDS = ROUND_EVERY_SECONDS - 2
# An older response might expire before the next round has ended.
RENEW_AFTER_SECONDS = LONG_SECONDS - ROUND_EVERY_SECONDS - 5
MAX_LANGUAGES = 6
MAX_CATEGORIES = 50

DEMAND_CACHE_KEY = "demand"  # Under this cache key, web processes report which responses are most asked for.
REPORT_EVERY_SECONDS = ROUND_EVERY_SECONDS / 2
FORGET_DEMAND_AFTER_SECONDS = 600
MAX_DEMANDED_RESPONSES = 50
MAX_RENDER_SECONDS = 0.25  # A response that takes longer is not warmed, however often it is asked for.
MAX_SECONDS_FOR_DEMAND = 2  # Each round spends no longer than this on the responses that were asked for.

# Maps each cache key to its score and the time at which it was last reported.
Demand = dict[CacheKey, tuple[float, float]]


def report_demand(hits: Counter[CacheKey]) -> None:
    """Adds a web process's recent cache hits to the shared record of which responses are most asked for.

    If two processes report at once, one report may be lost, and the next makes up for it.
    """
    now = time.time()
    demand: Demand = {}
    for key, (score, reported_at) in _read_demand().items():
        if reported_at > now - FORGET_DEMAND_AFTER_SECONDS:
            demand[key] = (score, reported_at)
    for key, count in hits.most_common(MAX_DEMANDED_RESPONSES):
        old_score, _ = demand.get(key, (0, now))
        demand[key] = (count + old_score / 2, now)
    highest_first = sorted(demand.items(), key=lambda item: item[1], reverse=True)
    with suppress(OSError):  # The disk may be full.
        cache.set(DEMAND_CACHE_KEY, dict(highest_first[:MAX_DEMANDED_RESPONSES]), FORGET_DEMAND_AFTER_SECONDS)


def _read_demand() -> Demand:
    return cache.get(DEMAND_CACHE_KEY) or {}


def has_readers() -> bool:
    """Returns whether any web process has lately served an anonymous read."""
    return cache.has_key(DEMAND_CACHE_KEY)


def warm_responses() -> None:
    """Runs one round of warming, unless another worker has just run one."""
    if not job_state.acquire("warming", timedelta(seconds=MIN_SECONDS_BETWEEN_ROUNDS)):
        return
    with suppress(OSError):  # The disk may be full.
        _warm(_standard_keys(site_origin()))
        _warm_until_deadline(_read_demand())


def _warm_until_deadline(keys: Iterable[CacheKey]) -> None:
    work = Stoppable()
    deadline = Timer(MAX_SECONDS_FOR_DEMAND, work.stop)
    deadline.start()
    try:
        work.run(_warm, keys)
    except OperationalError:
        if not work.is_stopped:
            raise
    finally:
        deadline.cancel()


def _warm(keys: Iterable[CacheKey]) -> None:
    for key in keys:
        if stopping.is_set():
            return
        log = current_log()
        cached = cached_responses.get_shared(key, log)
        if cached and time.time() - cached.made_at < RENEW_AFTER_SECONDS:
            continue
        rendered = cached_responses.render_for_cache(key, log)
        if isinstance(rendered, cached_responses.CachedResponse):
            cached_responses.put_shared(key, rendered)


def _standard_keys(origin: str) -> Iterator[CacheKey]:
    """Yields the keys that are warmed whatever the demand: the figures, and the first pages of the usual listings."""
    for view_name in ("stats", "topics", "categories", "languages"):
        yield CacheKey(origin, reverse(view_name))
    for parameters in _standard_listings():
        yield CacheKey(origin, reverse("posts"), PostFilter.parse(parameters).query_string())


def _standard_listings() -> Iterator[dict[str, str]]:
    commonest_languages = [language.code for language in totals.languages()[:MAX_LANGUAGES]]
    for code in ["", *commonest_languages]:
        for sort in (PostSort.LATEST, PostSort.POPULAR, PostSort.TRENDING):
            for window in Window:
                yield {"language": code, "sort": sort, "window": window}
    for slug in Category.objects.values_list("slug", flat=True)[:MAX_CATEGORIES]:
        yield {"category": slug}
