"""Tests that days and months are those of the site's time zone, wherever they are cut."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from aggregator.core.local_time import day_of, day_start, hour_start
from aggregator.models import Post, Tally
from aggregator.operations import retention, startup
from aggregator.store.posts.clicks import count_click
from aggregator.store.totals import tallies
from tests.support.sites import item
from tests.support.totals import assert_totals_equal_a_recount

QUARTER = timedelta(minutes=15)
SECOND = timedelta(seconds=1)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def stop_clock(monkeypatch, moment):
    monkeypatch.setattr(timezone, "now", lambda: moment)


def points(api, query):
    (series,) = api.get(f"stats/timeseries/?{query}")["series"]
    return {datetime.fromisoformat(point["at"]): point["value"] for point in series["points"]}


@pytest.mark.parametrize(
    ("zone", "month", "starts_at"),
    [
        ("Asia/Colombo", "2024-12", "2024-11-30T18:30"),
        ("Asia/Kathmandu", "2024-12", "2024-11-30T18:15"),
        ("America/Los_Angeles", "2024-12", "2024-12-01T08:00"),
        ("America/Asuncion", "2023-10", "2023-10-01T04:00"),  # Midnight was skipped.
        ("America/Havana", "2020-11", "2020-11-01T04:00"),  # Midnight came twice.
        ("America/St_Johns", "2009-11", "2009-11-01T02:30"),  # At 00:01 the clocks went back to October.
    ],
)
def test_a_month_starts_at_the_zones_midnight(blog, reader, move_to_zone, zone, month, starts_at):
    start = utc(starts_at)
    blog.publish(item("Before", date=start - SECOND), item("First", date=start), item("Undated"))
    move_to_zone(zone)
    blog.publish(item("Second", date=start + 2 * QUARTER))
    later, earlier = reader.everything("archive/")
    assert (later["month"], later["post_count"], earlier["post_count"]) == (month, 2, 1)
    assert reader.titles("after={after}&before={before}".format(**later)) == ["Second", "First"]
    assert reader.titles(f"before={month}-01") == ["Before"]
    assert reader.titles(f"after={month}-01T00:00") == ["Second"]
    assert reader.titles(f"after={starts_at}Z") == ["Second"]
    assert len(reader.titles("after=0001-01-01&before=9999-12-31T23:59")) == 3


def test_a_saved_lists_dates_follow_the_zone(blog, reader, move_to_zone):
    blog.publish(item("Late", date=utc("2024-11-30T20:00")))
    saved = reader.post("lists/", {"name": "December", "filter": {"after": "2024-12-01"}})
    assert reader.titles(f"list={saved['id']}") == []
    move_to_zone("Asia/Colombo")
    assert reader.titles(f"list={saved['id']}") == ["Late"]
    assert reader.graphql('{posts(listedAfter: "2024-12-01T01:00") {count}}') == {"posts": {"count": 1}}


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Asia/Kathmandu", "2025-06-01", 24),
        ("America/Santiago", "2025-09-07", 23),  # Midnight was skipped.
        ("America/Havana", "2025-11-02", 25),  # Midnight came twice.
        ("Australia/Lord_Howe", "2025-10-05", 23.5),
        ("Australia/Lord_Howe", "2025-04-06", 24.5),
        ("Pacific/Chatham", "2025-09-28", 23),  # The clocks change at 02:45.
    ],
)
def test_graphs_count_by_the_zones_days_and_hours(reader, move_to_zone, monkeypatch, zone, day, hours):
    zone = move_to_zone(zone)
    now = utc(day) + timedelta(days=3)
    moments = [now - number * QUARTER for number in range(7 * 96)]
    for hour, count in Counter(map(hour_start, moments)).items():
        tallies.add("clicks", hour, count)
    stop_clock(monkeypatch, now)

    by_day = points(reader, "metric=clicks&days=6")
    days = Counter(moment.astimezone(zone).date() for moment in moments)
    first_moments = {moment.astimezone(zone).date(): moment for moment in moments}
    assert by_day == {first_moments[day]: days[day] for day in sorted(days)[-6:]}
    assert by_day[day_start(date.fromisoformat(day))] == 4 * hours

    by_hour = points(reader, "metric=clicks&interval=hour&days=5")
    whole_hours = [moment for moment in moments if moment.astimezone(zone).minute == 0][: 5 * 24]
    latest_starts = (next((start for start in whole_hours if start <= moment), None) for moment in moments)
    assert by_hour == Counter(filter(None, latest_starts))


def test_clicks_that_were_tallied_in_another_zone_count_where_their_hour_starts(reader, move_to_zone, monkeypatch):
    tallies.add("clicks", utc("2025-06-01T18:45"))
    move_to_zone("Asia/Colombo")
    tallies.add("clicks", utc("2025-06-01T18:45"), 2)
    stop_clock(monkeypatch, utc("2025-06-01T19:00"))
    assert points(reader, "metric=clicks&days=2") == {utc("2025-05-31T18:30"): 1, utc("2025-06-01T18:30"): 2}


def test_a_command_that_lacks_the_setting_keeps_to_the_zone_of_the_running_site(blog, reader, move_to_zone, settings):
    colombo = move_to_zone("Asia/Colombo")
    settings.SITE_TIME_ZONE = ZoneInfo("UTC")
    startup.prepare()
    blog.publish(item("Late", date=utc("2024-11-30T20:00")))
    settings.SITE_TIME_ZONE = colombo
    assert [month["month"] for month in reader.everything("archive/")] == ["2024-12"]
    assert_totals_equal_a_recount()


def test_a_visitors_click_counts_once_in_each_of_the_zones_days(blog, move_to_zone, monkeypatch):
    move_to_zone("America/Los_Angeles")
    post = blog.publish(item("Tea")).post("Tea")
    counts = []
    for moment in map(utc, ["2025-06-01T23:00", "2025-06-02T06:59", "2025-06-02T07:00"]):
        stop_clock(monkeypatch, moment)
        retention.prune_hourly(moment)
        count_click(post, "a visitor", "Firefox")
        counts.append(Post.objects.get().clicks)
    assert counts == [1, 1, 2]
    assert [day_of(tally.hour).day for tally in Tally.objects.filter(metric="clicks", by="").order_by("hour")] == [1, 2]


def test_pages_for_people_show_the_zones_dates_and_the_api_keeps_to_utc(blog, api, client, admin_user, move_to_zone):
    move_to_zone("America/Los_Angeles")
    blog.publish(item("Late", date=utc("2024-12-01T03:00")), item("Undated"))
    client.force_login(admin_user)
    landing_page = client.get("/api/v1/posts.atom", headers={"Accept": "text/html"}).text
    assert "30 November 2024" in landing_page
    posts = "/admin/aggregator/post/"
    assert "2024-11-30 19:00:00 PST" in client.get(posts).text
    assert "2024-11-30 19:00:00 PST" in client.get(f"{posts}{blog.post('Late').pk}/change/").text
    assert "1969-12" not in client.get(f"{posts}{blog.post('Undated').pk}/change/").text
    assert "December 1969" not in landing_page
    assert api.get("posts/")["results"][0]["listed_at"] == "2024-12-01T03:00:00Z"


def test_the_admins_graphs_are_labelled_by_the_zones_clock(client, admin_user, move_to_zone, monkeypatch):
    move_to_zone("Asia/Colombo")
    client.force_login(admin_user)
    stop_clock(monkeypatch, utc("2025-06-01T19:00"))
    last_labels = [client.get("/admin/", {"span": span}).context["graphs"][0].times[-1] for span in ("", "30 days")]
    assert last_labels == ["Mon 00:00", "2 Jun"]
