"""Who looks after a blog, besides the admin: the community's list, and its own author."""

from django.db import models
from django.utils import timezone

from aggregator.models.blogs import Blog
from aggregator.models.readers import Reader


class ListEntry(models.Model):
    """What a list of blogs last said of one."""

    class State(models.TextChoices):
        ADDED = "added"  # `apply` does not look after it, so it stays if the list lacks it
        APPLIED = "applied"
        DROPPED = "dropped"  # `apply` hid it, and restores it if it returns

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="list_entry")
    state = models.CharField(max_length=10, choices=State, default=State.ADDED)
    key = models.CharField(max_length=200, blank=True)
    said = models.JSONField(default=dict)
    set_by_owner = models.JSONField(default=list)  # fields that the list leaves alone until it says something new


class Ownership(models.Model):
    """A reader's claim to be a blog's author."""

    MOST = 20  # for each reader

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ownerships", db_index=False)
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="ownerships")
    proof = models.CharField(max_length=50)
    created_at = models.DateTimeField(default=timezone.now)
    verified_at = models.DateTimeField(null=True)
    wanted_feed_url = models.CharField(max_length=2000, blank=True)  # on another host, until an admin decides

    email = models.CharField(max_length=254, blank=True)
    email_key = models.CharField(max_length=43, null=True, unique=True)  # names the page that confirms it
    email_is_confirmed = models.BooleanField(default=False)
    warned_of = models.DateTimeField(null=True)  # the `failing_since` that the last email was about

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "blog"], name="one_ownership")]
