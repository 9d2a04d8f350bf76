"""Readers, with their devices, read marks, picks and saved lists."""

from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.db.prepared import prepared
from aggregator.models.access import Credential, StaffToken
from aggregator.models.blogs import Blog
from aggregator.models.posts import Post


class Reader(models.Model):
    """Someone who uses a front end. A reader is known only by the tokens of their devices."""

    created_at = models.DateTimeField(default=timezone.now, editable=False)
    seen_on = models.DateField(db_index=True)
    # The last number given to one of the reader's marks or picks. Devices ask for what came after a number.
    last_mark = models.BigIntegerField(default=0)
    # A device whose cursor is older than these numbers must fetch all the marks, or all the picks, again.
    mark_floor = models.BigIntegerField(default=0)
    pick_floor = models.BigIntegerField(default=0, db_default=0)
    # The hash of the code by which another device may join.
    code_hash = models.CharField(max_length=64, null=True, unique=True)
    code_expires_at = models.DateTimeField(null=True)

    def picked(self, kind: "Pick.Kind") -> QuerySet[Any, int]:
        return picked_by(self.pk, kind=kind)

    @cached_property
    def following(self) -> frozenset[int]:
        return frozenset(_picked_ids(self.pk, kind=Pick.Kind.FOLLOWING))

    @cached_property
    def muted(self) -> frozenset[int]:
        return frozenset(_picked_ids(self.pk, kind=Pick.Kind.MUTED))


Caller = StaffToken | Reader | None


def muted_by(caller: Caller) -> frozenset[int]:
    return caller.muted if isinstance(caller, Reader) else frozenset()


def picked_by(reader_id: int, *, kind: "Pick.Kind") -> QuerySet[Any, int]:
    """Returns the ids of the posts that a reader has saved, or of the blogs that they follow or have muted."""
    return Pick.objects.filter(reader=reader_id, kind=kind, removed=False).values_list(kind.column, flat=True)


# Every page that a reader asks for reads their mutes. Through the ORM, such a page takes a fifth longer.
_picked_ids = prepared(picked_by)


class Device(Credential):
    """One of a reader's tokens."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="devices")


class Mark(models.Model):
    """That a reader has or has not read one post. A mark with no post says that a blog is read up to `up_to_post`.

    `queries/read_state.py` says how the marks combine.
    """

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="marks", db_index=False)
    number = models.BigIntegerField()
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="+")
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    read = models.BooleanField()
    up_to_post = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["reader", "number"], name="mark_order")]
        constraints = [
            models.UniqueConstraint(fields=["reader", "post"], name="mark_of_post"),
            models.UniqueConstraint(fields=["reader", "blog"], condition=Q(post=None), name="mark_of_blog"),
        ]


class Pick(models.Model):
    """A reader's bookmark, follow or mute. A `removed` pick stays for a while, to tell the reader's other devices."""

    class Kind(models.TextChoices):
        SAVED = "saved"
        FOLLOWING = "following"
        MUTED = "muted"

        @property
        def column(self) -> str:
            return "post_id" if self is Pick.Kind.SAVED else "blog_id"

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="picks", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    number = models.BigIntegerField()
    post = models.ForeignKey(Post, models.CASCADE, null=True, related_name="+")
    blog = models.ForeignKey(Blog, models.CASCADE, null=True, related_name="+")
    removed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reader", "kind", "post"], name="pick_of_post"),
            models.UniqueConstraint(fields=["reader", "kind", "blog"], name="pick_of_blog"),
        ]


class SavedListQuerySet(models.QuerySet["SavedList"]):
    def owned_by(self, caller: Caller) -> "SavedListQuerySet":
        if isinstance(caller, Reader):
            return self.filter(reader=caller).order_by("pk")
        if isinstance(caller, StaffToken):
            return self.filter(reader=None).order_by("pk")
        return self.none()


class SavedList(models.Model):
    """A stored filter of posts. One with no reader belongs to the staff."""

    reader = models.ForeignKey(Reader, models.CASCADE, null=True, related_name="lists")
    name = models.CharField(max_length=100)
    filter = models.JSONField()
    # The secret in the address of the list's feed.
    key = models.CharField(max_length=43, unique=True)

    objects = SavedListQuerySet.as_manager()
