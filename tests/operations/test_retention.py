from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from aggregator import models
from aggregator.intake.joining import submissions
from aggregator.operations import retention
from aggregator.outputs.sync import webhooks
from aggregator.store.blogs import saving
from aggregator.store.blogs.lookup import blog_with_feed
from tests.support.sites import ago, item


def test_each_kind_of_row_goes_when_its_time_is_up_and_posts_stay(member, site, reader, api):
    now = timezone.now()
    cursor = api.get("changes/")["cursor"]
    blog = member().publish(item("Ancient", date="2004-01-01"))
    reader.post("me/read/", {"posts": [blog.posts[0].pk]}, 204)
    reader.post("lists/", {"name": "Mine", "filter": {}})
    submissions.submit(f"{site.url}/stranger")
    hook = webhooks.register(site.url)
    change = models.Change.objects.last()
    for status in ("delivered", "failed"):
        models.Delivery.objects.create(webhook=hook, change=change, status=status, last_attempt_at=now)
    models.Click.objects.create(key=1, day=now.date())
    models.Picture.objects.create(key="failed", touched_at=now)
    Session.objects.create(session_key="key", expire_date=now + timedelta(days=14))
    LogEntry.objects.create(user=User.objects.create_user("keeper"), action_flag=1)
    days_kept = [
        (1, models.Click.objects),
        (7, models.Delivery.objects.filter(status="delivered")),
        (14, Session.objects),
        *[(30, model.objects) for model in (models.Change, models.Delivery, models.Picture)],
        (90, models.Blog.objects.filter(status="pending")),
        *[(180, model.objects) for model in (models.Reader, models.Mark, models.SavedList, models.Submission)],
        *[(400, model.objects) for model in (models.Tally, LogEntry)],
    ]
    for day in (0, 6, 8, 15, 29, 31, 89, 91, 179, 181, 399, 401):
        retention.prune_hourly(now + timedelta(days=day))
        assert [rows.exists() for _, rows in days_kept] == [day < days for days, _ in days_kept], day
    assert blog.titles == ["Ancient"]
    api.get(f"changes/?since={cursor}", 410)


def test_rankings_addresses_groups_and_stray_thumbnails_are_bounded(blog, monkeypatch):
    monkeypatch.setattr(retention, "MAX_RANKINGS", 2)
    for key, minutes in enumerate((1, 2, 3, 600)):
        models.Ranking.objects.create(key=key, ids=[], used_at=ago(minutes=minutes))
    models.Address.objects.bulk_create(models.Address(key, blog.id) for key in range(retention.MAX_ADDRESSES_PER_BLOG))
    saving.groups_named(["Empty"])
    models.Picture.objects.create(key="ee01", size=1, touched_at=timezone.now())
    for key in ("ee01", "ee02"):
        default_storage.save(f"thumbnails/ee/{key}-small.webp", ContentFile(b"x"))
    retention.prune()
    assert sorted(models.Ranking.objects.values_list("key", flat=True)) == [0, 1]
    assert models.Address.objects.count() == 1
    assert blog_with_feed(blog.url)
    assert not models.Group.objects.exists()
    assert [name for name in default_storage.listdir("thumbnails/ee")[1] if len(name) < 20] == ["ee01-small.webp"]


@pytest.mark.parametrize("days", [1, 30])
def test_a_pruned_post_does_not_come_back_even_if_its_entry_changes(blog, settings, api, days):
    def feed(text):
        dates = {"Undated": None, "Dated": ago(days=days, hours=2), "Ancient": ago(days=900)}
        return [item(title, date=date, text=f"{title} {text}") for title, date in dates.items()]

    blog.publish(*feed("as written"))
    models.Post.objects.update(**{name: F(name) - timedelta(days=days, hours=1) for name in ("listed_at", "found_at")})
    cursor = api.get("changes/")["cursor"]
    settings.KEEP_POSTS_DAYS = days
    retention.prune_hourly(timezone.now())
    assert [change["type"] for change in api.get(f"changes/?since={cursor}")["results"]] == ["post.removed"] * 3

    assert blog.publish(item("New"), *feed("edited")).titles == ["New"]
    blog.publish(item("New"))
    retention.prune_hourly(timezone.now())
    assert models.Post.objects.get().title == "New"
    assert blog.row.post_count == 1
