"""Telling a blog's fault from ours: when most hosts fall silent together, the fault is ours.

Any answer, even an error, proves that our network works.
"""

from datetime import datetime, timedelta

from aggregator.models import Blog

WITNESSES = 60
FEWEST_PLATFORMS = 4
MEMORY = timedelta(hours=1)


def fault_is_ours(just_polled: list[Blog], now: datetime) -> bool:
    """Judges by the latest polls of members that had been working, one for each platform.

    `just_polled` holds blogs whose polls are not yet stored. If the fault is ours, the blogs that failed before there
    was enough evidence are pardoned too.
    """
    recent = Blog.objects.public().filter(last_polled_at__gte=now - MEMORY, last_read_at__isnull=False, failures__lte=1)
    rows = list(recent.order_by("-last_polled_at").values_list("pk", "platform", "was_silent")[:WITNESSES])
    silent = {platform: was_silent for _, platform, was_silent in reversed(rows)}
    silent |= {
        it.platform: it.was_silent for it in just_polled if it.is_public and it.last_read_at and it.failures <= 1
    }
    if sum(silent.values()) < FEWEST_PLATFORMS or sum(silent.values()) <= len(silent) * 0.6:
        return False
    blamed = recent.filter(pk__in=[pk for pk, _, _ in rows], failures=1, was_silent=True)
    pardoned = list(blamed.select_for_update(skip_locked=True).values_list("pk", flat=True))
    Blog.objects.filter(pk__in=pardoned).update(failures=0, failing_since=None)
    return True
