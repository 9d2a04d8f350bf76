from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Exists, ExpressionWrapper, OuterRef, Q
from django.utils import timezone

from aggregator.models.blogs import Blog
from aggregator.models.posts import Post


class Credential(models.Model):
    """A secret that is shown once and stored only as its hash."""

    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class StaffToken(Credential):
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


class ClientKey(Credential):
    """Gives a front end that renders on a server a rate limit of its own."""

    name = models.CharField(max_length=100)
    requests_per_minute = models.PositiveIntegerField(default=6000, validators=[MinValueValidator(1)])

    def __str__(self) -> str:
        return self.name


class Reader(Credential):
    seen_on = models.DateField(db_index=True)
    last_mark = models.BigIntegerField(default=0)
    mark_floor = models.BigIntegerField(default=0)  # a device whose cursor is older must start over

    def has_read(self) -> ExpressionWrapper:
        """For a query of posts. `readers/marks.py` gives the rule in words."""
        own = self.marks.filter(post=OuterRef("pk"))
        of_blog = self.marks.filter(post=None, blog=OuterRef("blog"), up_to_post__gte=OuterRef("pk"))
        is_read = Exists(own.filter(read=True)) | (
            (Exists(of_blog) | Q(archived=True)) & ~Exists(own.filter(read=False))
        )
        return ExpressionWrapper(is_read, models.BooleanField())


Caller = StaffToken | Reader | None


class Mark(models.Model):
    """That a reader has or has not read one post; or, with no post, has read a blog's posts up to an id."""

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
    key = models.CharField(max_length=43, unique=True)  # names its feed

    objects = SavedListQuerySet.as_manager()
