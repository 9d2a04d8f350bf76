"""The job that makes the responses that matter before anyone asks for them."""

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

EVERY = 20  # seconds
LANGUAGES = 6  # the commonest
MOST_ASKED = 50
LATELY = 600  # seconds
SLOWEST = 0.25  # seconds to make a response, beyond which no demand gets it warmed
FOR_DEMAND = 2  # seconds of each round
DEMAND = "demand"


def report_demand(counts: Counter[CacheKey]) -> None:
    """Two processes that report at once may lose one report, and the next makes up for it."""
    now = time.time()
    demand = {key: seen for key, seen in (cache.get(DEMAND) or {}).items() if seen[1] > now - LATELY}
    for key, count in counts.most_common(MOST_ASKED):
        demand[key] = (count + demand.get(key, (0,))[0] / 2, now)
    with suppress(OSError):  # the disk is full
        cache.set(DEMAND, dict(sorted(demand.items(), key=lambda item: item[1], reverse=True)[:MOST_ASKED]), LATELY)


def has_readers() -> bool:
    return cache.has_key(DEMAND)


def warm_responses() -> None:
    if not job_state.acquire("warming", timedelta(seconds=EVERY - 2)):
        return
    with suppress(OSError):  # the disk is full
        _warm(_always_wanted(site_origin()))
        asked_for = Stoppable()
        deadline = Timer(FOR_DEMAND, asked_for.stop)
        deadline.start()
        try:
            asked_for.run(_warm, cache.get(DEMAND) or {})
        except OperationalError:
            if not asked_for.is_stopped:
                raise
        finally:
            deadline.cancel()


def _warm(keys: Iterable[CacheKey]) -> None:
    for key in keys:
        log = current_log()
        held = cached_responses.warmed(key, log)
        if stopping.is_set() or (held and time.time() - held.made_at < LONG_SECONDS - EVERY - 5):
            continue
        made = cached_responses.make(key, log)
        if isinstance(made, cached_responses.CachedResponse):
            cached_responses.share(key, made)


def _always_wanted(origin: str) -> Iterator[CacheKey]:
    for view_name in ("stats", "topics", "categories", "languages"):
        yield CacheKey(origin, reverse(view_name))
    languages = ["", *(language.code for language in totals.languages()[:LANGUAGES])]
    listings = [
        {"language": code, "sort": sort, "window": window}
        for code in languages
        for sort in (PostSort.LATEST, PostSort.POPULAR, PostSort.TRENDING)
        for window in Window
    ]
    listings += [{"category": slug} for slug in Category.objects.values_list("slug", flat=True)[:50]]
    for listing in listings:
        yield CacheKey(origin, reverse("posts"), PostFilter.parse(listing).query_string())
