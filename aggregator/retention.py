"""Bounds on every table that would otherwise grow for ever. docs/operations.md lists them."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from aggregator import jobs
from aggregator.blogs.editing import remove
from aggregator.listings.paging import RANKING_GRACE, RANKING_KEPT
from aggregator.models import Blog, Change, Click, Delivery, Group, Picture, Post, Ranking, Reader, Submission, Tally
from aggregator.sync.changes import locked_log, recording
from aggregator.sync.copying import drop_posts

CHANGES_KEPT = timedelta(days=30)
READERS_KEPT = timedelta(days=180)  # since their last request
MOST_RANKINGS = 20_000


def prune() -> None:
    now = timezone.now()
    Ranking.objects.filter(used_at__lt=now - RANKING_KEPT - 2 * RANKING_GRACE).delete()
    Ranking.objects.filter(pk__in=Ranking.objects.order_by("-used_at").values("pk")[MOST_RANKINGS:]).delete()
    if jobs.take_turn("retention", timedelta(hours=1)):
        prune_hourly(now)


def prune_hourly(now: datetime) -> None:
    def ago(days: float) -> datetime:
        return now - timedelta(days=days)

    _drop_old_changes(now - CHANGES_KEPT)
    Click.objects.filter(day__lt=now.date()).delete()
    Tally.objects.filter(hour__lt=ago(400)).delete()
    Delivery.objects.filter(status=Delivery.Status.DELIVERED, last_attempt_at__lt=ago(7)).delete()
    Reader.objects.filter(seen_on__lt=(now - READERS_KEPT).date()).delete()
    Picture.objects.filter(size=0, touched_at__lt=ago(30)).delete()
    Group.objects.filter(blogs=None).delete()
    LogEntry.objects.filter(action_time__lt=ago(400)).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    for blog_id in Blog.objects.filter(status=Blog.Status.PENDING, added_at__lt=ago(90)).values_list("pk", flat=True):
        remove(blog_id)
    Submission.objects.filter(created_at__lt=ago(180)).delete()
    if settings.KEEP_POSTS_DAYS and not settings.UPSTREAM:
        old = Post.objects.filter(listed_at__lt=ago(settings.KEEP_POSTS_DAYS)).exclude(state=Post.State.HIDDEN)
        for blog_id in set(old.values_list("blog", flat=True)):
            with recording() as log:
                drop_posts(old.filter(blog=blog_id), log)
    if connection.vendor == "sqlite":  # it has no autovacuum to keep the planner's statistics
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA analysis_limit=1000")
            cursor.execute("ANALYZE")


def _drop_old_changes(before: datetime) -> None:
    """The floor rises first, so no reader mistakes a dropped change for none."""
    if floor := Change.objects.filter(at__lt=before).aggregate(last=Max("number"))["last"]:
        with transaction.atomic():
            log = locked_log()
            log.floor = max(log.floor, floor)
            log.save(update_fields=["floor"])
        while oldest := list(
            Change.objects.filter(number__lte=floor).order_by("pk").values_list("pk", flat=True)[:2000]
        ):
            Change.objects.filter(number__lte=oldest[-1]).delete()
