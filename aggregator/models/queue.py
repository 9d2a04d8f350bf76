"""The polling queue. `store/poll_queue/` takes blogs from it and puts them back."""

from datetime import datetime

from django.db import models
from django.db.models import Q

from aggregator.models.blogs import Blog


class Tier(models.TextChoices):
    """The band that a blog's activity score puts it in."""

    HOT = "hot"
    ACTIVE = "active"
    QUIET = "quiet"
    DORMANT = "dormant"


class QueueState(models.TextChoices):
    # The blog has never been polled.
    NEW = "new"
    # The blog waits for its next regular poll.
    SCHEDULED = "scheduled"
    # Someone asked for a refresh.
    REQUESTED = "requested"
    # Staff asked for a refresh, which also overrides a platform's pause.
    ORDERED = "ordered"
    # The blog came due while its platform was busy or paused.
    WAITING = "waiting"
    # A worker is polling the blog.
    LEASED = "leased"
    # Two workers in a row died while polling the blog, so it is polled alone to see whether it is to blame.
    ISOLATED = "isolated"


class QueueQuerySet(models.QuerySet["QueueEntry"]):
    def due(self, now: datetime) -> "QueueQuerySet":
        """Returns the entries that are due, apart from those that are leased or wait for their platform."""
        states = [state for state in QueueState if state != QueueState.WAITING]
        # Naming every tier lets the database use the index `queue_by_tier`.
        overdue = self.filter(state__in=states, tier__in=Tier.values, due_at__lte=now)
        return overdue.exclude(state=QueueState.LEASED, lease_ends_at__gt=now)

    def leased(self, now: datetime) -> "QueueQuerySet":
        return self.filter(state=QueueState.LEASED, lease_ends_at__gt=now)

    def reschedule(self, due_at: datetime) -> int:
        """Sets the next poll. A running poll loses its lease, and with it the right to store what it finds."""
        return self.update(state=QueueState.SCHEDULED, due_at=due_at, lease=0)


class QueueEntry(models.Model):
    """A blog's place in the polling queue."""

    # With this many `lapses`, a blog is polled alone.
    LAPSES_WHEN_SUSPECTED = 2
    # With this many, the blog is taken to be what kills the workers.
    LAPSES_WHEN_GUILTY = 3

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="queue")
    state = models.CharField(max_length=10, choices=QueueState, default=QueueState.NEW)
    # When the blog is next polled. If this is null, it never is.
    due_at = models.DateTimeField(null=True)
    platform = models.CharField(max_length=255)
    # The order of the blogs that wait for one platform.
    deadline = models.DateTimeField(null=True)
    # How many posts a day the blog is expected to write.
    activity_score = models.FloatField(default=0)
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.DORMANT)

    # A random number, known only to whoever may store the blog's posts.
    lease = models.BigIntegerField(default=0)
    # The worker that holds the lease keeps moving this on.
    lease_ends_at = models.DateTimeField(null=True)
    # How many leases in a row ended because their workers died.
    lapses = models.SmallIntegerField(default=0)

    # True if a refresh was asked for during the poll.
    poll_again = models.BooleanField(default=False)
    refreshed_at = models.DateTimeField(null=True)
    # The blog's server has asked not to be polled before this time.
    retry_after = models.DateTimeField(null=True)
    # Until this time a hub pushes the blog's posts, so it is polled less often.
    pushed_until = models.DateTimeField(null=True)

    objects = QueueQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "tier", "due_at"], name="queue_by_tier"),
            models.Index(
                fields=["state", "due_at"],
                # SQLite would not use the index if this were written with IN.
                condition=Q(state="new") | Q(state="requested") | Q(state="ordered"),
                name="queue_unscheduled",
            ),
            models.Index(fields=["platform", "deadline"], condition=Q(state="waiting"), name="queue_by_platform"),
        ]


class Platform(models.Model):
    """A domain or an IP address that has blogs waiting to be polled, or that has asked for a pause."""

    name = models.CharField(max_length=255, primary_key=True)
    rests_until = models.DateTimeField(null=True)
