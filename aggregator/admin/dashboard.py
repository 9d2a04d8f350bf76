"""What the dashboard shows."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, cast

from django.contrib.admin import AdminSite
from django.http import HttpRequest

from aggregator.admin.base import BaseAdmin
from aggregator.admin.cells import duration
from aggregator.admin.graphs import graph
from aggregator.admin.large_tables import kept_if_slow
from aggregator.models import Blog, Webhook
from aggregator.operations import health
from aggregator.operations.moderation import decisions
from aggregator.queries.stats.timeseries import Interval, Metric, SeriesFilter, timeseries
from aggregator.queries.stats.totals import site_totals

SHOWN = 4
SPANS = {"48 hours": (Interval.HOUR, 2), "30 days": (Interval.DAY, 30)}
ANSWERS = {
    "submitted": ("approve", "restore", "refuse"),
    "held": ("release", "hide", "delete"),
    "burst": ("release_posts", "hide_posts"),
    "moved": ("accept_redirect", "pause"),
    "asked": ("accept_move", "decline_move"),
    "quota": ("renew_quota", "pause", "hide"),
    "doubtful": ("show_feed_url", "withhold_feed_url"),
    "gone": ("poll_now", "pause", "delete"),
    "undelivered": ("switch_on", "send_failed_again", "discard_failed"),
}


def dashboard(site: AdminSite, request: HttpRequest) -> dict[str, Any]:
    span = request.GET.get("span", "")
    if span not in SPANS:
        span = "48 hours"
    interval, days = SPANS[span]
    totals = kept_if_slow("totals", site_totals)
    graphs = kept_if_slow(
        f"graphs-{days}", lambda: [graph(timeseries(SeriesFilter(metric, None, interval, days))) for metric in Metric]
    )
    median = totals.freshness.median_seconds
    return {
        "decision_groups": list(_decision_groups(site, request)),
        "totals": totals,
        "is_empty": not totals.blogs and not Blog.objects.exists(),
        "switched_off": Webhook.objects.filter(active=False).count(),
        "tiers": asdict(totals.tiers),
        "freshness": "–" if median is None else duration(median),
        "lag": duration(health.polling_lag().total_seconds()),
        "trouble": health.trouble(),
        "graphs": graphs,
        "span": span,
        "spans": SPANS,
    }


def _decision_groups(site: AdminSite, request: HttpRequest) -> Iterator[dict[str, Any]]:
    for group in decisions.waiting(SHOWN):
        admin = cast(BaseAdmin, site.get_model_admin(type(group.first[0].row)))
        if admin.has_view_permission(request):
            first = [
                (
                    decision,
                    admin.url("change", decision.row.pk),
                    admin.buttons(request, decision.row, ANSWERS[group.kind]),
                )
                for decision in group.first
            ]
            yield {"group": group, "first": first, "url": f"{admin.url('changelist')}?{group.query}"}
