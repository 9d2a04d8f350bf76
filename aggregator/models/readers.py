"""Readers, with their devices, app passwords, read marks, picks and saved lists."""

from datetime import date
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
    # The number of the last change to any of the reader's saved lists.
    lists_number = models.BigIntegerField(default=0, db_default=0)
    # How many marks on single posts were left when they were last folded (people/readers/mark_folding.py).
    marks_after_folding = models.IntegerField(default=0, db_default=0)
    # The hash of the code by which another device may join.
    code_hash = models.CharField(max_length=64, null=True, unique=True)
    code_expires_at = models.DateTimeField(null=True)

    # A reader that was found by a token knows which of its devices is asking (store/credentials.py).
    device_id: int
    device_seen_on: date | None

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
    name = models.CharField(max_length=100, blank=True, default="", db_default="")
    seen_on = models.DateField(null=True)


class AppPassword(Credential):
    """What a reader types into a feed reader app. It opens the Google Reader API, and nothing else."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="app_passwords")
    username = models.CharField(max_length=30)
    seen_on = models.DateField(null=True)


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
    # When the reader marked this very post. It is null for a mark that was worked out from other marks.
    made_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["reader", "number"], name="mark_order")]
        constraints = [
            models.UniqueConstraint(fields=["reader", "post"], name="mark_of_post"),
            models.UniqueConstraint(fields=["reader", "blog"], condition=Q(post=None), name="mark_of_blog"),
        ]


class ListingMark(models.Model):
    """That a reader marked a whole listing read or unread. Its effect is stored as `Mark` rows.

    It is kept so that an earlier mark, which a device made offline and sends late, does not undo it.
    """

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="listing_marks")
    read = models.BooleanField()
    made_at = models.DateTimeField()
    # The filters of posts that make the listing, all of which apply.
    filters = models.JSONField()
    # It spares the posts that became public after this change, and those that were found after this time.
    up_to_change = models.BigIntegerField()
    found_by = models.DateTimeField(null=True)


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


class EndedFollow(models.Model):
    """That a reader followed a blog when it was deleted. The follow went with the blog, but the reader must be told."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ended_follows")
    blog_id = models.BigIntegerField()
    at = models.DateTimeField(default=timezone.now)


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
