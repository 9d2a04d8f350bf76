"""Blogs, with their groups, their addresses and the requests to add them."""

import secrets
from urllib.parse import urljoin

from django.db import models
from django.utils import timezone

from aggregator.core.secrecy import Secrecy, address_in_words, secrecy_of
from aggregator.models.base import QuickModel


class Group(models.Model):
    """A folder of blogs, as in an OPML file."""

    name = models.CharField(max_length=200)
    # The name as filters compare it, without case or accents.
    key = models.CharField(max_length=200, unique=True, editable=False)

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class TopicRuleFields(models.Model):
    """The rules that posts must pass to be shown. `feeds/topic_filters.py` applies them."""

    filter = models.TextField(blank=True, default="", db_default="")
    exclude = models.TextField(blank=True, default="", db_default="")
    only_tags = models.JSONField(default=list, db_default=[])

    class Meta:
        abstract = True


class SiteFilter(TopicRuleFields):
    """The topic rules that hold for every blog, on top of the blog's own. The table has one row, or none."""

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
        """Loads the blogs with their polling state, and locks all those rows until the transaction ends."""
        return self.with_polling_state().select_for_update().order_by("pk")


class Blog(TopicRuleFields, QuickModel):
    """What readers see of a blog. Polling keeps its state in three more rows: `queue`, `health` and `memory`."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        PENDING = "pending"
        HELD = "held"
        PAUSED = "paused"
        GONE = "gone"
        HIDDEN = "hidden"

    # The status of a large blog for the seconds in which its posts are being deleted.
    REMOVED = "removed"
    # The statuses with which a blog is not shown.
    PRIVATE = (Status.PENDING, Status.HIDDEN, REMOVED)
    # The statuses with which a blog is not polled.
    UNPOLLED = (Status.PAUSED, Status.HIDDEN, REMOVED)

    # The fields that follow the feed, unless a person has `chosen` them.
    DETAILS = ("name", "url", "description", "language", "image_url")
    # The fields by which a blog says what the site may do with its posts.
    SWITCHES = ("excerpt_only", "read_pages", "announce")
    # The fields that `public_feed_url` reads.
    FEED_COLUMNS = ("feed_url", "reviewed_feed_url", "reviewed_as_secret")
    # The fields that each site works out from its own posts and clicks. They are neither logged nor mirrored.
    COUNTED_FIELDS = frozenset({"post_count", "clicks", "visits", "last_post_at", "spice"})
    # The fields that the public never sees. A field that is in neither set is public, and a change to it is logged.
    INTERNAL_FIELDS = frozenset(
        {"sort_name", "words", "notes", "is_withdrawing", "earlier_statuses", "has_left", "is_mirrored"}
    )

    MAX_NAME_LENGTH = 300

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # The names of the `DETAILS` that a person has set, and that no poll changes.
    chosen = models.JSONField(default=list)
    sort_name = models.CharField(max_length=MAX_NAME_LENGTH, editable=False)
    # The text by which a search finds the blog.
    words = models.TextField(editable=False)
    description = models.TextField(blank=True)
    url = models.CharField("site address", max_length=2000, blank=True)
    feed_url = models.CharField("feed address", max_length=2000)
    # The feed address that staff last reviewed, and whether they found it secret.
    reviewed_feed_url = models.CharField(max_length=2000, blank=True, default="", db_default="")
    reviewed_as_secret = models.BooleanField(default=False, db_default=False)
    image_url = models.CharField("icon's source", max_length=2000, blank=True)
    image_is_dead = models.BooleanField(default=False, editable=False)
    language = models.CharField(max_length=35, blank=True)
    groups = models.ManyToManyField(Group, blank=True, related_name="blogs")
    # The slugs of the categories for posts whose tags give them none.
    categories = models.JSONField(default=list, db_default=[])
    # The author's nickname in the community.
    handle = models.CharField(max_length=100, blank=True, default="", db_default="")
    # Only staff see the notes.
    notes = models.TextField(blank=True, default="", db_default="")
    excerpt_only = models.BooleanField(default=False, db_default=False)
    read_pages = models.BooleanField(default=True, db_default=True)
    announce = models.BooleanField(default=True, db_default=True)
    # True while the blog's posts are being taken out of view, a batch at a time.
    is_withdrawing = models.BooleanField(default=False, db_default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    # A stack of the statuses to which Restore and Resume return.
    earlier_statuses = models.JSONField(default=list)
    # True if the blog is hidden because its owner left.
    has_left = models.BooleanField(default=False, db_default=False)
    # True on a mirror, for a blog that was copied from upstream.
    is_mirrored = models.BooleanField(default=False)
    added_at = models.DateTimeField(default=timezone.now)

    # These four are about visible posts alone.
    post_count = models.IntegerField(default=0)
    clicks = models.BigIntegerField(default=0, db_default=0)
    visits = models.BigIntegerField(default=0, db_default=0)
    last_post_at = models.DateTimeField(null=True)
    # From 1 to 5, by the clicks on the blog's recent posts.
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

    @classmethod
    def is_logged(cls, field_name: str) -> bool:
        """Whether a change to this field of a public blog goes into the change log, and so to mirrors and webhooks."""
        return field_name not in cls.INTERNAL_FIELDS and field_name not in cls.COUNTED_FIELDS

    @property
    def is_public(self) -> bool:
        return self.status not in self.PRIVATE

    @property
    def feed_secrecy(self) -> Secrecy:
        """Whether the feed address holds a secret, going by its spelling and by what staff have said.

        A review by staff holds for one address. The address that follows a secret one may carry the same secret, so it
        is doubtful until it is reviewed too.
        """
        by_spelling = secrecy_of(self.feed_url)
        if by_spelling == Secrecy.SECRET:
            return by_spelling
        if self.reviewed_feed_url == self.feed_url:
            return Secrecy.SECRET if self.reviewed_as_secret else Secrecy.PUBLIC
        return Secrecy.DOUBTFUL if self.reviewed_as_secret else by_spelling

    @property
    def public_feed_url(self) -> str:
        """The whole feed address, or an empty string if it may hold a secret."""
        return self.feed_url if self.feed_secrecy == Secrecy.PUBLIC else ""

    @property
    def feed_in_words(self) -> str:
        """Names the feed in an email or a log, without giving away a secret address."""
        return self.public_feed_url or address_in_words(self.feed_url, is_withheld=True)

    @property
    def home_url(self) -> str:
        """Where a link to the blog leads, even if its feed names no site."""
        return self.url or self.public_feed_url or urljoin(self.feed_url, "/")

    @property
    def awaits_first_import(self) -> bool:
        """Whether the next feed that is read brings the blog's backlog, and not news."""
        return self.status == self.Status.PENDING or not self.health.last_read_at

    @property
    def awaits_release(self) -> bool:
        """Whether the blog is held, or will be held again once it is resumed or restored."""
        return self.Status.HELD in (self.status, *self.earlier_statuses)


class Address(models.Model):
    """An address under which a blog is or was known. Old ones are kept so that adding one makes no second blog."""

    key = models.BigIntegerField(primary_key=True)
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="addresses")


def new_submission_key() -> str:
    return secrets.token_urlsafe(24)


class Submission(models.Model):
    """A stranger's request that a blog be added."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REFUSED = "refused"

    class EmailState(models.TextChoices):
        DUE = "due"
        SENT = "sent"
        FAILED = "failed"

    # The secret in the address at which whoever asked can see the answer.
    key = models.CharField(max_length=43, unique=True, editable=False)
    url = models.CharField(max_length=2000)
    contact = models.CharField(max_length=200, blank=True)
    blog = models.ForeignKey(Blog, models.SET_NULL, null=True, related_name="submissions")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    # Why the request was refused. Whoever asked is shown this.
    reason = models.CharField(max_length=500, blank=True, default="", db_default="")
    # The `ProblemCode` of a reason that Blogwire gave. It is empty for one that an admin wrote.
    reason_code = models.CharField(max_length=20, blank=True, default="", db_default="")
    created_at = models.DateTimeField(default=timezone.now)
    # The language in which the applicant asked, if they said.
    language = models.CharField(max_length=35, blank=True, default="", db_default="")

    # These four are about the email that tells the answer. They are empty unless one is or was to be sent.
    email = models.CharField(max_length=200, blank=True, default="", db_default="")
    email_state = models.CharField(max_length=10, choices=EmailState, blank=True, default="", db_default="")
    # When the email is next to be tried, or when it was sent or given up.
    email_at = models.DateTimeField(null=True)
    email_attempts = models.SmallIntegerField(default=0, db_default=0)

    class Meta:
        indexes = [models.Index(fields=["email_state", "email_at"], name="submission_email")]

    def __str__(self) -> str:
        return self.url
