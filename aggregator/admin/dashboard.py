"""What the dashboard shows."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, cast

from django.contrib.admin import AdminSite
from django.http import HttpRequest

from aggregator import decisions, health
from aggregator.admin.base import DeskAdmin
from aggregator.admin.cells import duration
from aggregator.admin.graphs import graph
from aggregator.admin.lists import kept_if_slow
from aggregator.listings import stats
from aggregator.listings.timeseries import Interval, Metric, SeriesFilter, timeseries

SHOWN = 4
SPANS = {"48 hours": (Interval.HOUR, 2), "30 days": (Interval.DAY, 30)}
ANSWERS = {
    "submitted": ("approve", "refuse"),
    "held": ("release", "delete"),
    "moved": ("accept_redirect", "pause"),
    "gone": ("poll_now", "pause", "delete"),
    "undelivered": ("send_failed_again", "discard_failed"),
}


def dashboard(site: AdminSite, request: HttpRequest) -> dict[str, Any]:
    span = asked if (asked := request.GET.get("span", "")) in SPANS else next(iter(SPANS))
    interval, days = SPANS[span]
    totals = kept_if_slow("totals", stats.totals)
    graphs = kept_if_slow(
        f"graphs-{days}", lambda: [graph(timeseries(SeriesFilter(metric, None, interval, days))) for metric in Metric]
    )
    median = totals.freshness.median_seconds
    return {
        "matters": list(_matters(site, request)),
        "totals": totals,
        "tiers": asdict(totals.tiers),
        "freshness": "–" if median is None else duration(median),
        "lag": duration(health.polling_lag().total_seconds()),
        "trouble": health.trouble(),
        "graphs": graphs,
        "span": span,
        "spans": SPANS,
    }


def _matters(site: AdminSite, request: HttpRequest) -> Iterator[dict[str, Any]]:
    for matter in decisions.waiting(SHOWN):
        admin = cast(DeskAdmin, site.get_model_admin(type(matter.cases[0].row)))
        if admin.has_view_permission(request):
            cases = [
                (case, admin.url("change", case.row.pk), admin.buttons(request, case.row, ANSWERS[matter.kind]))
                for case in matter.cases
            ]
            yield {"matter": matter, "cases": cases, "url": f"{admin.url('changelist')}?{matter.query}"}
