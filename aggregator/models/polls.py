from django.db import models

from aggregator.models.blogs import Blog


class Poll(models.Model):
    """One line of a blog's poll log, which is a ring of `KEPT` slots."""

    KEPT = 20

    class Result(models.TextChoices):
        CHANGED = "changed"
        UNCHANGED = "unchanged"
        PUSHED = "pushed"
        FAILED = "failed"

    blog = models.ForeignKey(Blog, models.CASCADE, related_name="polls", db_index=False)
    slot = models.SmallIntegerField()
    at = models.DateTimeField()
    result = models.CharField(max_length=10, choices=Result)
    detail = models.TextField(blank=True)
    times = models.IntegerField(default=1)  # like polls in a row share a line
    entries = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blog", "slot"], name="poll_slot")]


class Platform(models.Model):
    """A domain or an IP address that has blogs waiting their turn, or has asked for a rest."""

    name = models.CharField(max_length=255, primary_key=True)
    rests_until = models.DateTimeField(null=True)


class Subscription(models.Model):
    """A blog's subscription to its WebSub hub."""

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True)
    hub = models.CharField(max_length=2000)
    topic = models.CharField(max_length=2000)
    key = models.CharField(max_length=43, unique=True)  # names the callback
    secret = models.CharField(max_length=43)
    request_at = models.DateTimeField(db_index=True)
    awaits_verification = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)
    answer = models.TextField(blank=True)  # the hub's to our last request, in words
    answered_at = models.DateTimeField(null=True)
    pushed_at = models.DateTimeField(null=True)
    pushes = models.IntegerField(default=0)  # in the hour of `pushed_at`
    announced = models.BooleanField(default=False)  # a push has told of posts that a poll is yet to find
    missed = models.BooleanField(default=False)  # a poll found a post that was not pushed, and no push has come since
