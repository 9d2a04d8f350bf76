"""Telling a blog's fault from ours: when most hosts fail together, the fault is ours."""

from datetime import datetime, timedelta

from aggregator.models import Blog

WITNESSES = 60
FEWEST_PLATFORMS = 4
MEMORY = timedelta(hours=1)


def fault_is_ours(just_polled: list[tuple[Blog, bool]], now: datetime) -> bool:
    """Judges by the latest polls of blogs that had been working, one for each platform.

    `just_polled` holds polls that are not yet stored, each with whether it failed. If the fault is ours, the blogs that
    failed before there was enough evidence are pardoned too.
    """
    recent = Blog.objects.filter(last_polled_at__gte=now - MEMORY, last_read_at__isnull=False, failures__lte=1)
    rows = list(recent.order_by("-last_polled_at").values_list("pk", "platform", "last_result")[:WITNESSES])
    failing = {platform: result == "failed" for _, platform, result in reversed(rows)}
    failing |= {blog.platform: failed for blog, failed in just_polled if blog.last_read_at and blog.failures <= 1}
    if sum(failing.values()) < FEWEST_PLATFORMS or sum(failing.values()) <= len(failing) * 0.6:
        return False
    blamed = recent.filter(pk__in=[pk for pk, _, _ in rows], failures=1).select_for_update(skip_locked=True)
    Blog.objects.filter(pk__in=list(blamed.values_list("pk", flat=True))).update(failures=0, failing_since=None)
    return True
