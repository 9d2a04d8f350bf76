from urllib.parse import urljoin

from django.db import models
from django.utils import timezone

from aggregator.core.secrecy import Secrecy, address_in_words, secrecy_of
from aggregator.models.base import QuickModel


class Group(models.Model):
    """A folder of blogs, as in an OPML file."""

    name = models.CharField(max_length=200)
    key = models.CharField(max_length=200, unique=True, editable=False)  # the name as filters compare it

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class TopicRules(QuickModel):
    """What posts must pass to be shown (feeds/topic_filters.py)."""

    filter = models.TextField(blank=True, default="", db_default="")
    exclude = models.TextField(blank=True, default="", db_default="")
    only_tags = models.JSONField(default=list, db_default=[])

    class Meta:
        abstract = True


class SiteFilter(TopicRules):
    """The rules for every blog's posts, besides its own. It is one row, or none."""

    class Meta:
        verbose_name_plural = "site filter"

    def __str__(self) -> str:
        return "Site filter"


class BlogQuerySet(models.QuerySet["Blog"]):
    def public(self) -> "BlogQuerySet":
        return self.exclude(status__in=Blog.PRIVATE)

    def withdrawing(self) -> "BlogQuerySet":
        return self.filter(is_withdrawing=True)

    def with_polling_state(self) -> "BlogQuerySet":
        # Every blog has all three rows. Saying so makes the joins inner ones, the only kind that can be locked.
        joined = self.filter(queue__isnull=False, health__isnull=False, memory__isnull=False)
        return joined.select_related("queue", "health", "memory")

    def locked(self) -> "BlogQuerySet":
        """With their polling state, until the transaction ends."""
        return self.with_polling_state().select_for_update().order_by("pk")


class Blog(TopicRules):
    """What readers see of a blog. Polling keeps its own state in `queue`, `health` and `memory` (polls.py)."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        PENDING = "pending"
        HELD = "held"
        PAUSED = "paused"
        GONE = "gone"
        HIDDEN = "hidden"

    REMOVED = "removed"  # the status of a large blog for the seconds in which its posts are being deleted
    PRIVATE = (Status.PENDING, Status.HIDDEN, REMOVED)
    UNPOLLED = (Status.PAUSED, Status.HIDDEN, REMOVED)
    DETAILS = ("name", "url", "description", "language", "image_url")  # which follow the feed, unless chosen
    FEED_COLUMNS = ("feed_url", "reviewed_feed_url", "reviewed_as_secret")  # which `public_feed_url` reads

    name = models.CharField(max_length=300)
    chosen = models.JSONField(default=list)  # those of the `DETAILS` that a person set, and that no poll changes
    sort_name = models.CharField(max_length=300, editable=False)
    words = models.TextField(editable=False)  # for search
    description = models.TextField(blank=True)
    url = models.CharField("site address", max_length=2000, blank=True)
    feed_url = models.CharField("feed address", max_length=2000)
    # The feed address of which staff last said whether it is secret, and what they said.
    reviewed_feed_url = models.CharField(max_length=2000, blank=True, default="", db_default="")
    reviewed_as_secret = models.BooleanField(default=False, db_default=False)
    image_url = models.CharField("icon's source", max_length=2000, blank=True)
    image_is_dead = models.BooleanField(default=False, editable=False)
    language = models.CharField(max_length=35, blank=True)
    groups = models.ManyToManyField(Group, blank=True, related_name="blogs")
    categories = models.JSONField(default=list, db_default=[])  # slugs, for posts whose tags give none
    handle = models.CharField(
        max_length=100, blank=True, default="", db_default=""
    )  # its author's nickname in the community
    notes = models.TextField(blank=True, default="", db_default="")  # for staff alone
    excerpt_only = models.BooleanField(default=False, db_default=False)
    is_withdrawing = models.BooleanField(default=False, db_default=False)  # its posts are being taken out of view
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    earlier_statuses = models.JSONField(default=list)  # to which Restore and Resume return, the last first
    has_left = models.BooleanField(default=False, db_default=False)  # it is hidden because its owner left
    is_mirrored = models.BooleanField(default=False)  # a copy of upstream's
    added_at = models.DateTimeField(default=timezone.now)
    post_count = models.IntegerField(default=0)
    archived_count = models.IntegerField(default=0, db_default=0)  # of those, the ones that count as read
    clicks = models.BigIntegerField(default=0, db_default=0)  # of its public posts
    visits = models.BigIntegerField(default=0, db_default=0)  # likewise
    last_post_at = models.DateTimeField(null=True)
    spice = models.SmallIntegerField(default=1)

    objects = BlogQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["sort_name", "id"], name="blog_name"),
            models.Index(fields=["visits", "id"], condition=models.Q(clicks__gt=0), name="blog_popular"),
            models.Index(fields=["last_post_at", "id"], name="blog_last_post"),
            models.Index(fields=["id"], condition=models.Q(is_withdrawing=True), name="blog_withdrawing"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_public(self) -> bool:
        return self.status not in self.PRIVATE

    @property
    def feed_secrecy(self) -> Secrecy:
        """An answer from staff holds for one address. The next one after a secret may carry it too, so is in doubt."""
        spelled = secrecy_of(self.feed_url)
        if spelled == Secrecy.SECRET:
            return spelled
        if self.reviewed_feed_url == self.feed_url:
            return Secrecy.SECRET if self.reviewed_as_secret else Secrecy.PUBLIC
        return Secrecy.DOUBTFUL if self.reviewed_as_secret else spelled

    @property
    def public_feed_url(self) -> str:
        """The whole address, or an empty string where it is withheld."""
        return self.feed_url if self.feed_secrecy == Secrecy.PUBLIC else ""

    @property
    def feed_in_words(self) -> str:
        """Names its feed in an email or a log."""
        return self.public_feed_url or address_in_words(self.feed_url, is_withheld=True)

    @property
    def home_url(self) -> str:
        """Where a link to the blog leads, even if its feed names no site."""
        return self.url or self.public_feed_url or urljoin(self.feed_url, "/")

    @property
    def awaits_release(self) -> bool:
        """It is held, or will be again once it is resumed or restored."""
        return self.Status.HELD in (self.status, *self.earlier_statuses)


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
    reason = models.CharField(
        max_length=500, blank=True, default="", db_default=""
    )  # for a refusal, shown to whoever asked
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.url
