from django.db import models
from django.utils import timezone


class Group(models.Model):
    """A folder of blogs, as in an OPML file."""

    name = models.CharField(max_length=200)
    key = models.CharField(max_length=200, unique=True, editable=False)  # the name as filters compare it

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class BlogQuerySet(models.QuerySet["Blog"]):
    def public(self) -> "BlogQuerySet":
        return self.exclude(status__in=Blog.PRIVATE)


class Blog(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        PENDING = "pending"
        HELD = "held"
        PAUSED = "paused"
        GONE = "gone"
        HIDDEN = "hidden"

    class Tier(models.TextChoices):
        HOT = "hot"
        ACTIVE = "active"
        QUIET = "quiet"
        DORMANT = "dormant"

    PRIVATE = (Status.PENDING, Status.HIDDEN)
    UNPOLLED = (Status.PAUSED, Status.HIDDEN)
    BULKY = ("last_entries", "rhythm", "hints")  # what listings leave unread

    name = models.CharField(max_length=300)
    name_is_fixed = models.BooleanField(default=False, help_text="Keep this name whatever the feed calls itself.")
    sort_name = models.CharField(max_length=300, editable=False)
    words = models.TextField(editable=False)
    description = models.TextField(blank=True)
    url = models.CharField("site address", max_length=2000, blank=True)
    feed_url = models.CharField("feed address", max_length=2000)
    image_url = models.CharField("icon's source", max_length=2000, blank=True)
    image_is_dead = models.BooleanField(default=False, editable=False)
    language = models.CharField(max_length=35, blank=True)
    groups = models.ManyToManyField(Group, blank=True, related_name="blogs")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    added_at = models.DateTimeField(default=timezone.now)

    post_count = models.IntegerField(default=0)
    last_post_at = models.DateTimeField(null=True)
    spice = models.SmallIntegerField(default=1)

    rhythm = models.JSONField(default=dict)
    hints = models.JSONField(default=dict)
    activity_score = models.FloatField(default=0, help_text="Expected posts a day.")
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.DORMANT)

    # aggregator.poll_queue.claiming describes these.
    platform = models.CharField(max_length=255)
    line = models.CharField(max_length=260, default=Tier.ACTIVE)
    next_poll_at = models.DateTimeField(null=True)
    lease = models.BigIntegerField(default=0)
    poll_again = models.BooleanField(default=False)
    refreshed_at = models.DateTimeField(null=True)
    retry_after = models.DateTimeField(null=True)
    hub_key = models.BigIntegerField(default=0)  # stands for the hub and topic of its subscription
    pushed_until = models.DateTimeField(null=True)  # the end of its WebSub lease
    lapses = models.SmallIntegerField(default=0)  # leases in a row whose workers died
    is_costly = models.BooleanField(default=False)  # its last document outgrew the sandbox's quick lane

    last_polled_at = models.DateTimeField(null=True, db_index=True)
    last_read_at = models.DateTimeField("last good poll", null=True)
    last_error = models.TextField(blank=True)
    failures = models.IntegerField(default=0)
    failing_since = models.DateTimeField(null=True)
    moved_to = models.CharField("redirects to", max_length=2000, blank=True)  # until an admin decides
    poll_number = models.IntegerField(default=0)
    poll_repeats = models.IntegerField(default=0)
    last_result = models.CharField(max_length=10, blank=True)
    was_silent = models.BooleanField(default=False)  # no server answered its last poll
    address_is_untried = models.BooleanField(default=True)  # so a page there may be searched for its feed
    renamed_at = models.DateTimeField(null=True)  # by its feed

    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    not_modified = models.IntegerField(default=0)  # 304s since its last document
    body_digest = models.BigIntegerField(default=0)
    feed_title = models.CharField(max_length=300, blank=True)
    last_entries = models.JSONField(default=list)  # [digest, post id] for each entry of the last document

    objects = BlogQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["line", "next_poll_at"], name="blog_line"),
            models.Index(fields=["sort_name", "id"], name="blog_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_public(self) -> bool:
        return self.status not in self.PRIVATE


class Address(models.Model):
    """Every address under which a blog has been known, so that adding an old one adds nothing."""

    key = models.BigIntegerField(primary_key=True)
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="addresses")


class Submission(models.Model):
    """A request to join."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REFUSED = "refused"

    key = models.CharField(max_length=43, unique=True, editable=False)
    url = models.CharField(max_length=2000)
    contact = models.CharField(max_length=200, blank=True)
    blog = models.ForeignKey(Blog, models.SET_NULL, null=True, related_name="submissions")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.url
