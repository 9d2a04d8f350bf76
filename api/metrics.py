"""Serves metrics in Prometheus's format. All come from the database, so every web process reports the same."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from aggregator.models import Blog, Delivery, PollHealth, QueueEntry
from aggregator.operations import health
from aggregator.queries.stats.totals import site_totals
from aggregator.store.changelog.recording import current_log
from aggregator.store.credentials import as_staff, identify


class SiteCollector:
    def collect(self) -> Iterator[Metric]:
        yield from _gauges()
        yield _counted_by("status", "blogs", Blog.objects.all())
        yield _counted_by("tier", "blogs_by_tier", Blog.objects.public().annotate(tier=F("queue__tier")))
        yield _counted_by("status", "deliveries", Delivery.objects.all())
        yield CounterMetricFamily("blogwire_changes", "Changes ever logged", current_log().head)


def _gauges() -> Iterator[Metric]:
    totals = site_totals()
    gauges = {
        "healthy": ("1 unless polling has stalled or a mirror is cut off", not health.current_problem()),
        "posts": ("Public posts", totals.posts),
        "posts_last_day": ("Posts listed in the last 24 hours", totals.posts_last_day),
        "polls_last_day": ("Polls in the last 24 hours", totals.polls_last_day),
        "clicks_last_day": ("Clicks in the last 24 hours", totals.clicks_last_day),
        "blogs_due": ("Blogs that wait to be polled", QueueEntry.objects.due(timezone.now()).count()),
        "blogs_failing": ("Blogs whose last poll failed", PollHealth.objects.filter(failures__gt=0).count()),
        "polling_lag_seconds": ("The longest wait of a due blog", health.polling_lag().total_seconds()),
        "freshness_seconds": ("Median delay from publication to arrival", totals.freshness.median_seconds),
    }
    for name, (meaning, value) in gauges.items():
        yield GaugeMetricFamily(f"blogwire_{name}", meaning, float("nan") if value is None else value)


def _counted_by(column: str, name: str, rows: QuerySet[Any]) -> Metric:
    family = GaugeMetricFamily(f"blogwire_{name}", f"Counted by {column}", labels=[column])
    for label, count in rows.values_list(column).annotate(Count("pk")):
        family.add_metric([label], count)
    return family


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """Answers staff alone, who are known by an admin session or by a token."""
    if not getattr(request.user, "is_staff", False):
        caller = identify(request.headers.get("Authorization", ""))
        as_staff(caller)  # This raises a refusal for anyone else.
    return HttpResponse(generate_latest(SiteCollector()), CONTENT_TYPE_PLAIN_0_0_4)
