"""Bounds every table that would otherwise grow for ever."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils import timezone

from aggregator import models
from aggregator.core import files
from aggregator.core.addresses import address_key
from aggregator.core.db.statistics import refresh_statistics
from aggregator.core.local_time import day_of
from aggregator.core.problem_codes import ProblemCode
from aggregator.intake.pages.requesting import ROBOTS_KEPT
from aggregator.models import Address, Blog, Change, Delivery, Picture, Post, Ranking
from aggregator.queries.listings.rankings import RANKING_GRACE, RANKING_KEPT
from aggregator.rules.identity.placement import MAX_NEWS_AGE
from aggregator.store import job_state
from aggregator.store.blogs import answering
from aggregator.store.blogs.removing import remove
from aggregator.store.changelog.recording import Recorder, locked_log
from aggregator.store.mirror import is_mirror
from aggregator.store.posts import articles, batches, reports, visibility
from aggregator.store.totals import counting

CHANGES_KEPT = timedelta(days=30)
ENDED_FOLLOWS_KEPT = CHANGES_KEPT + timedelta(days=1)  # Each must outlast the changes that it lets through.
READERS_KEPT = timedelta(days=180)  # This counts from a reader's last request.
TALLIES_KEPT = timedelta(days=400)
ADMIN_LOG_KEPT = timedelta(days=400)
DELIVERED_KEPT = timedelta(days=7)  # An announcement's row must outlast its post's days as news.
EMPTY_PICTURES_KEPT = timedelta(days=30)
PENDING_BLOGS_KEPT = timedelta(days=90)
SUBMISSIONS_KEPT = timedelta(days=180)
REPORTS_KEPT = timedelta(days=90)
UNANSWERED = f"Nobody answered this request within {PENDING_BLOGS_KEPT.days} days. You may ask again."
MAX_RANKINGS = 20_000
MAX_ADDRESSES_PER_BLOG = 100
CHANGES_PER_DELETE = 2000


def prune() -> None:
    """Deletes old rankings, and once an hour everything else that is past its time."""
    now = timezone.now()
    Ranking.objects.filter(used_at__lt=now - RANKING_KEPT - 2 * RANKING_GRACE).delete()
    surplus = Ranking.objects.order_by("-used_at").values("pk")[MAX_RANKINGS:]
    Ranking.objects.filter(pk__in=surplus).delete()
    if job_state.acquire("retention", timedelta(hours=1)):
        prune_hourly(now)


def prune_hourly(now: datetime) -> None:
    _drop_old_changes(now - CHANGES_KEPT)
    models.EndedFollow.objects.filter(at__lt=now - ENDED_FOLLOWS_KEPT).delete()
    with transaction.atomic():
        locked_log()
        counting.drop_old_periods(now)
    models.Click.objects.filter(day__lt=day_of(now)).delete()
    models.Tally.objects.filter(hour__lt=now - TALLIES_KEPT).delete()
    settled = Delivery.objects.filter(status__in=[Delivery.Status.DELIVERED, Delivery.Status.SKIPPED])
    settled.filter(last_attempt_at__lt=now - DELIVERED_KEPT).delete()
    models.Ownership.objects.filter(verified_at=None, created_at__lt=now - models.Ownership.KEPT_UNPROVED).delete()
    models.Reader.objects.filter(seen_on__lt=day_of(now - READERS_KEPT), ownerships=None).delete()
    Picture.objects.filter(size=0, touched_at__lt=now - EMPTY_PICTURES_KEPT).delete()
    models.RobotsFile.objects.filter(fetched_at__lt=now - ROBOTS_KEPT).delete()
    models.Group.objects.filter(blogs=None).delete()
    LogEntry.objects.filter(action_time__lt=now - ADMIN_LOG_KEPT).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    unanswered = Blog.objects.filter(status=Blog.Status.PENDING, added_at__lt=now - PENDING_BLOGS_KEPT)
    for blog_id in unanswered.values_list("pk", flat=True):
        _drop_unanswered(blog_id)
    models.Submission.objects.filter(created_at__lt=now - SUBMISSIONS_KEPT).delete()
    reports.drop_older_than(now - REPORTS_KEPT)
    _forget_old_addresses()
    if settings.KEEP_POSTS_DAYS and not is_mirror():  # A mirror follows upstream's deletions.
        _drop_old_posts(now - timedelta(days=settings.KEEP_POSTS_DAYS), now)
    refresh_statistics()
    _drop_stray_thumbnails()  # This comes last, since the storage may be down.


def _drop_unanswered(blog_id: int) -> None:
    requests = models.Submission.objects.filter(blog=blog_id)
    refused = models.Submission.Status.REFUSED
    answering.answer(requests, refused, by_staff=False, reason=UNANSWERED, reason_code=ProblemCode.UNANSWERED)
    remove(blog_id)


def _drop_old_changes(before: datetime) -> None:
    """Deletes old changes. The log's floor rises first, so that no reader mistakes a dropped change for none."""
    floor = Change.objects.filter(at__lt=before).aggregate(last=Max("number"))["last"]
    if not floor:
        return
    with transaction.atomic():
        log = locked_log()
        log.floor = max(log.floor, floor)
        log.save(update_fields=["floor"])
    dropped_numbers = Change.objects.filter(number__lte=floor).order_by("pk").values_list("pk", flat=True)
    while batch := list(dropped_numbers[:CHANGES_PER_DELETE]):
        Change.objects.filter(number__lte=batch[-1]).delete()


def _drop_old_posts(before: datetime, now: datetime) -> None:
    """Deletes the posts that were listed before this time.

    A poll skips an entry whose own date is this old. Any other that is still in its feed would return as news, so its
    post is only set aside until the entry has left the feed.
    """
    is_undated_in_feed = Q(published_at=None) | Q(feed_values__has_key="published_at")
    old = Post.objects.filter(listed_at__lt=before).exclude(is_undated_in_feed, found_at__gte=before)
    could_return = is_undated_in_feed | Q(published_at__gte=min(before, now - MAX_NEWS_AGE))

    def drop(blog: Blog, ids: list[int], log: Recorder) -> None:
        in_feed = set(ids).intersection(post_id for _, post_id in blog.memory.last_entries)
        kept = set(Post.objects.filter(could_return, pk__in=in_feed).values_list("pk", flat=True))
        visibility.set_aside(blog, kept, Post.SetAside.EXPIRED, log)
        visibility.delete(blog, set(ids) - kept, log)

    for blog_id in set(old.values_list("blog", flat=True)):
        batches.in_batches(blog_id, old, drop)
    articles.reconcile_waiting()


def _forget_old_addresses() -> None:
    """Forgets the former addresses of a blog that has too many. A feed can redirect to a new one at every poll."""
    crowded = Address.objects.values("blog").annotate(count=Count("pk")).filter(count__gt=MAX_ADDRESSES_PER_BLOG)
    for blog in Blog.objects.filter(pk__in=crowded.values("blog")):
        blog.addresses.exclude(key=address_key(blog.feed_url)).delete()


def _drop_stray_thumbnails() -> None:
    """Deletes the files that a restore or a crash has left with no row, and which the size limit would not count."""
    folders, _ = files.list_folder("thumbnails")
    for folder in folders:
        _, names = files.list_folder(f"thumbnails/{folder}")
        keys = {name: name.partition("-")[0] for name in names}
        known = Picture.objects.in_bulk(set(keys.values()))
        for name, key in keys.items():
            if key not in known:
                default_storage.delete(f"thumbnails/{folder}/{name}")
