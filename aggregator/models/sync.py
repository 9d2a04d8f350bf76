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

    head = models.BigIntegerField(default=0)
    floor = models.BigIntegerField(default=0)  # changes up to this one have been dropped
    last_removal = models.BigIntegerField(default=0)
    # A restore starts a new generation.
    # `past_generations` gives each earlier one's last change, and its end in microseconds.
    generation = models.CharField(max_length=8, default=new_generation)
    past_generations = models.JSONField(default=dict)


class Change(models.Model):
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
        indexes = [models.Index(fields=["blog_id", "number"], name="change_by_blog")]


class Webhook(models.Model):
    url = models.CharField(max_length=2000)
    secret = models.CharField(max_length=60, default=new_webhook_secret, editable=False)
    types = models.JSONField(default=list, blank=True, help_text="The change types to send. None means all.")
    active = models.BooleanField(default=True)
    queued_up_to = models.BigIntegerField(editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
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
    number = models.BigIntegerField()  # of the last change that it holds
    made_for = models.CharField(max_length=300)  # what else its lines depend on
    made_at = models.DateTimeField()
    seconds = models.FloatField()  # that it took
    kept_until = models.DateTimeField(null=True)  # once there is a later one, for downloads that have begun
    parts = models.JSONField()
