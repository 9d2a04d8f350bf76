"""The change log, and the webhooks and snapshots that pass its changes on."""

import base64
import secrets

from django.db import models
from django.utils import timezone


def new_generation() -> str:
    return secrets.token_hex(4)


def new_webhook_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class ChangeLog(models.Model):
    """The one row from which changes are numbered."""

    # The number of the latest change.
    head = models.BigIntegerField(default=0)
    # The changes up to this number have been dropped.
    floor = models.BigIntegerField(default=0)
    # The number of the latest change that took something away from the public.
    last_removal = models.BigIntegerField(default=0)
    # Restoring a backup starts a new generation, because the same numbers are then given to other changes.
    generation = models.CharField(max_length=8, default=new_generation)
    # For each earlier generation, its last change and the time of its end in microseconds.
    past_generations = models.JSONField(default=dict)
    # The time zone whose months, days and hours the totals count. It is here because this row's lock guards them.
    totals_zone = models.CharField(max_length=64, default="UTC", db_default="UTC")


class Change(models.Model):
    """The numbered record that a post or a blog was created, updated or removed. It holds no copy of either."""

    class Type(models.TextChoices):
        POST_CREATED = "post.created"
        POST_UPDATED = "post.updated"
        POST_REMOVED = "post.removed"
        BLOG_CREATED = "blog.created"
        BLOG_UPDATED = "blog.updated"
        BLOG_REMOVED = "blog.removed"

    number = models.BigIntegerField(primary_key=True)
    type = models.CharField(max_length=12, choices=Type)
    object_id = models.BigIntegerField()
    blog_id = models.BigIntegerField()
    at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["blog_id", "number"], name="change_by_blog"),
            models.Index(fields=["at"], name="change_by_time"),
        ]


class Webhook(models.Model):
    """An address to which changes are posted."""

    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=60, default=new_webhook_secret, editable=False)
    types = models.JSONField(default=list, blank=True, help_text="The change types to send. None means all.")
    active = models.BooleanField(default=True)
    # The number of the last change for which deliveries have been queued.
    queued_up_to = models.BigIntegerField(editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
    """The sending of one change to one webhook, with its attempts so far."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    change = models.ForeignKey(Change, models.CASCADE, related_name="deliveries")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.SmallIntegerField(default=0)
    next_attempt_at = models.DateTimeField(null=True)
    last_attempt_at = models.DateTimeField(null=True)
    last_result = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["webhook", "next_attempt_at"], name="delivery_due")]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"


class Snapshot(models.Model):
    """One version of the snapshot. Versions share the files of the parts that have not changed."""

    etag = models.CharField(max_length=40, unique=True)
    generation = models.CharField(max_length=8)
    # The number of the last change that the snapshot holds.
    number = models.BigIntegerField()
    # What its lines depend on besides the data. If this changes, every part is made again.
    made_for = models.CharField(max_length=300)
    made_at = models.DateTimeField()
    # How long it took to make.
    seconds = models.FloatField()
    # Once there is a later snapshot, this one is kept until this time for downloads that have begun.
    kept_until = models.DateTimeField(null=True)
    parts = models.JSONField()
