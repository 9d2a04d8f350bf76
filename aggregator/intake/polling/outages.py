"""Telling a blog's fault from ours: when most hosts fall silent together, the fault is ours.

Any response, even an error, proves that our network works.
"""

from datetime import datetime, timedelta

from aggregator.models import Blog, PollHealth

WITNESSES = 60
FEWEST_PLATFORMS = 4
MEMORY = timedelta(hours=1)


def fault_is_ours(just_polled: list[Blog], now: datetime) -> bool:
    """Judges by the latest polls of members that had been working, one for each platform.

    `just_polled` holds blogs whose polls are not yet stored. If the fault is ours, the blogs that failed before there
    was enough evidence are pardoned too.
    """
    recent = Blog.objects.public().filter(
        health__last_polled_at__gte=now - MEMORY, health__last_read_at__isnull=False, health__failures__lte=1
    )
    latest = recent.order_by("-health__last_polled_at").values_list("pk", "queue__platform", "health__was_silent")
    rows = list(latest[:WITNESSES])
    silent = {platform: was_silent for _, platform, was_silent in reversed(rows)}
    for blog in just_polled:
        if blog.is_public and blog.health.last_read_at and blog.health.failures <= 1:
            silent[blog.queue.platform] = blog.health.was_silent
    silent_count = sum(map(bool, silent.values()))
    if silent_count < FEWEST_PLATFORMS or silent_count <= len(silent) * 0.6:
        return False
    blamed = PollHealth.objects.filter(pk__in=[pk for pk, _, _ in rows], failures=1, was_silent=True)
    pardoned = list(blamed.select_for_update(skip_locked=True).values_list("pk", flat=True))
    PollHealth.objects.filter(pk__in=pardoned).update(failures=0, failing_since=None)
    return True
