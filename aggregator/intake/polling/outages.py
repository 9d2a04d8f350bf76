"""Tells a blog's fault from ours. When most hosts fall silent together, the fault is ours.

Any response, even an error, proves that our network works.
"""

from datetime import datetime, timedelta

from aggregator.models import Blog, PollHealth

RECENT = timedelta(hours=1)
MAX_RECENT_POLLS = 60
MIN_SILENT_PLATFORMS = 4
MIN_SILENT_SHARE = 0.6


def fault_is_ours(just_polled: list[Blog], now: datetime) -> bool:
    """Judges by the latest polls of members that had been working, counting one poll for each platform.

    `just_polled` holds blogs whose polls are not yet stored. If the fault is ours, the blogs that failed before there
    was enough evidence have those failures forgiven too.
    """
    had_been_working = Blog.objects.public().filter(
        health__last_polled_at__gte=now - RECENT, health__last_read_at__isnull=False, health__failures__lte=1
    )
    newest_first = had_been_working.order_by("-health__last_polled_at")
    recent_polls = list(newest_first.values_list("pk", "queue__platform", "health__was_silent")[:MAX_RECENT_POLLS])
    is_silent = {platform: was_silent for _, platform, was_silent in reversed(recent_polls)}
    for blog in just_polled:
        if blog.is_public and blog.health.last_read_at and blog.health.failures <= 1:
            is_silent[blog.queue.platform] = blog.health.was_silent
    silent_platforms = [platform for platform in is_silent if is_silent[platform]]
    if len(silent_platforms) < MIN_SILENT_PLATFORMS or len(silent_platforms) <= len(is_silent) * MIN_SILENT_SHARE:
        return False
    _forgive([blog_id for blog_id, _, _ in recent_polls])
    return True


def _forgive(blog_ids: list[int]) -> None:
    blamed = PollHealth.objects.filter(pk__in=blog_ids, failures=1, was_silent=True)
    # A poll must not wait for another blog's rows, so those that are locked are left as they are.
    unlocked_ids = list(blamed.select_for_update(skip_locked=True).values_list("pk", flat=True))
    PollHealth.objects.filter(pk__in=unlocked_ids).update(failures=0, failing_since=None)
