"""Making the pages that matter before anyone asks for them."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from threading import Timer
from urllib.parse import urlencode

from django.core.cache import cache
from django.db import OperationalError

from aggregator.changelog.recording import current_log
from aggregator.core.stopping import stopping
from aggregator.listings.filters import PostFilter, PostSort, Window
from aggregator.models import Category
from aggregator.site import job_state
from aggregator.site.origin import site_origin
from aggregator.stats import totals
from api import freshness
from api.deadlines import Stoppable
from api.front import cached_responses
from api.front.cache_keys import REST, CacheKey

EVERY = 20  # seconds
LANGUAGES = 6  # the commonest
MOST_ASKED = 50
LATELY = 600  # seconds
SLOWEST = 0.25  # seconds to make a page, beyond which no demand gets it warmed
FOR_DEMAND = 2  # seconds of each round
DEMAND = "demand"


def report_demand(counts: Counter[CacheKey]) -> None:
    """Two processes that report at once may lose one report, and the next makes up for it."""
    now = time.time()
    demand = {question: seen for question, seen in (cache.get(DEMAND) or {}).items() if seen[1] > now - LATELY}
    for question, count in counts.most_common(MOST_ASKED):
        demand[question] = (count + demand.get(question, (0,))[0] / 2, now)
    with suppress(OSError):  # the disk is full
        cache.set(DEMAND, dict(sorted(demand.items(), key=lambda item: item[1], reverse=True)[:MOST_ASKED]), LATELY)


def warm_pages() -> None:
    if not job_state.take_turn("warming", timedelta(seconds=EVERY - 2)):
        return
    origin = site_origin()
    usual = [CacheKey(origin, REST + path, query) for path, query in _pages_that_matter()]
    with suppress(OSError):  # the disk is full
        _warm(usual)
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


def _warm(questions: Iterable[CacheKey]) -> None:
    for question in questions:
        log = current_log()
        held = cached_responses.warmed(question, log)
        if stopping.is_set() or (held and time.time() - held.made_at < freshness.LONG_SECONDS - EVERY - 5):
            continue
        page = cached_responses.make(question, log)
        if isinstance(page, cached_responses.CachedResponse) and len(page.plain) <= cached_responses.LARGEST:
            cache.set(cached_responses.shared_key(question), page, freshness.LONG_SECONDS)


def _pages_that_matter() -> Iterator[tuple[str, str]]:
    for path in ("stats/", "stats/topics/", "categories/", "languages/"):
        yield path, "limit=20" if path == "stats/topics/" else ""
    languages = ["", *(language.code for language in totals.languages()[:LANGUAGES])]
    listings = [
        {"language": code, "sort": sort, "window": window}
        for code in languages
        for sort in PostSort
        for window in Window
    ]
    listings += [{"category": slug} for slug in Category.objects.values_list("slug", flat=True)[:50]]
    for listing in listings:
        yield "posts/", urlencode(PostFilter.parse(listing).spelt())
