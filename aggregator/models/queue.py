from datetime import datetime

from django.db import models
from django.db.models import Q

from aggregator.models.base import QuickModel
from aggregator.models.blogs import Blog


class Tier(models.TextChoices):
    HOT = "hot"
    ACTIVE = "active"
    QUIET = "quiet"
    DORMANT = "dormant"


class QueueState(models.TextChoices):
    NEW = "new"  # it has never been polled
    SCHEDULED = "scheduled"
    REQUESTED = "requested"  # someone asked for a refresh
    ORDERED = "ordered"  # staff did, which also overrides a platform's rest
    WAITING = "waiting"  # it came due while its platform was busy or resting
    LEASED = "leased"  # a worker is polling it
    ISOLATED = "isolated"  # two workers in a row died with it, so it is polled alone, to see whether it is to blame


class QueueQuerySet(models.QuerySet["QueueEntry"]):
    def due(self, now: datetime) -> "QueueQuerySet":
        """Apart from those that wait for their platform."""
        states = [state for state in QueueState if state != QueueState.WAITING]
        overdue = self.filter(state__in=states, tier__in=Tier.values, due_at__lte=now)  # the tiers, for the index
        return overdue.exclude(state=QueueState.LEASED, lease_ends_at__gt=now)

    def leased(self, now: datetime) -> "QueueQuerySet":
        return self.filter(state=QueueState.LEASED, lease_ends_at__gt=now)

    def reschedule(self, due_at: datetime) -> int:
        """A poll in flight loses its lease, and with it the right to store what it finds."""
        return self.update(state=QueueState.SCHEDULED, due_at=due_at, lease=0)


class QueueEntry(QuickModel):
    """A blog's place in the polling queue."""

    SUSPECTED, GUILTY = 2, 3  # values of `lapses`

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="queue")
    state = models.CharField(max_length=10, choices=QueueState, default=QueueState.NEW)
    due_at = models.DateTimeField(null=True)  # never, where it is null
    platform = models.CharField(max_length=255)
    deadline = models.DateTimeField(null=True)  # orders the blogs that wait for one platform
    activity_score = models.FloatField(default=0)  # expected posts a day
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.DORMANT)

    lease = models.BigIntegerField(default=0)  # a random number, known to whoever may store the blog's posts
    lease_ends_at = models.DateTimeField(null=True)  # its worker keeps moving this on
    lapses = models.SmallIntegerField(default=0)  # leases in a row whose workers died

    poll_again = models.BooleanField(default=False)  # a refresh came during the poll
    refreshed_at = models.DateTimeField(null=True)
    retry_after = models.DateTimeField(null=True)
    pushed_until = models.DateTimeField(null=True)  # while a hub pushes its posts, it is polled less

    objects = QueueQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "tier", "due_at"], name="queue_by_tier"),
            models.Index(
                fields=["state", "due_at"],
                condition=Q(state="new") | Q(state="requested") | Q(state="ordered"),  # SQLite cannot use an IN here
                name="queue_unscheduled",
            ),
            models.Index(fields=["platform", "deadline"], condition=Q(state="waiting"), name="queue_by_platform"),
        ]


class Platform(models.Model):
    """A domain or an IP address that has blogs waiting their turn, or has asked for a rest."""

    name = models.CharField(max_length=255, primary_key=True)
    rests_until = models.DateTimeField(null=True)
