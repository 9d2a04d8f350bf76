"""Counts every post again, which a site needs only when the rules for counting or its time zone have changed."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction

from aggregator.models import ChangeLog, Post, Total
from aggregator.operations.migration_lock import migration_lock
from aggregator.rules.terms import search_text
from aggregator.store import job_state
from aggregator.store.changelog.recording import current_log, locked_log
from aggregator.store.totals import counting

logger = logging.getLogger(__name__)

JOB = "counting"
VERSION = f"3 {search_text.VERSION}"  # Tags are folded as words are, so a change to the folding counts too.
MAX_CELLS_IN_MEMORY = 20_000
MAX_POSTS_IN_MEMORY = 10_000


def is_current() -> bool:
    return job_state.state_of(JOB).get("version") == VERSION


@transaction.atomic
def recount() -> None:
    log = locked_log()
    Total.objects.all().delete()
    _count_every_post(counting.TotalsDelta.add, log)
    job_state.save_state(JOB, version=VERSION)


def follow_time_zone() -> None:
    """Counts the months, days and hours again if the totals are cut by another time zone than the site's.

    Only a process that is about to serve the totals calls this. A command that was run without the setting would
    otherwise change them under a running site.
    """
    zone = settings.SITE_TIME_ZONE.key
    if current_log().totals_zone == zone:
        return
    with migration_lock(), transaction.atomic():
        log = locked_log()
        if log.totals_zone == zone:  # Another process did it while this one waited.
            return
        logger.warning("The time zone has changed from %s to %s. Counting posts by its days.", log.totals_zone, zone)
        log.totals_zone = zone
        log.save(update_fields=["totals_zone"])
        Total.objects.filter(kind__in=counting.PERIOD_KINDS).delete()
        _count_every_post(counting.TotalsDelta.add_to_periods, log)


def _count_every_post(add: Callable[[counting.TotalsDelta, Any], None], log: ChangeLog) -> None:
    totals = counting.TotalsDelta()
    # This includes the posts of a blog that is being withdrawn. Each is subtracted as it is withdrawn.
    counted = Post.objects.filter(visible=True)
    for post in counted.order_by("blog").values_list(*counting.COLUMNS, named=True).iterator():
        add(totals, post)
        if len(totals.cells) > MAX_CELLS_IN_MEMORY or len(totals.listed) > MAX_POSTS_IN_MEMORY:
            totals.save(log)
    totals.save(log)
