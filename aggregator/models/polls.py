from django.db import models

from aggregator.models.base import QuickModel
from aggregator.models.blogs import Blog


class PollHealth(QuickModel):
    """How a blog's latest polls went."""

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="health")
    last_polled_at = models.DateTimeField(null=True, db_index=True)
    last_read_at = models.DateTimeField(null=True)  # the last poll that succeeded
    last_result = models.CharField(max_length=10, blank=True)
    last_error = models.TextField(blank=True)
    failures = models.IntegerField(default=0)  # in a row
    failing_since = models.DateTimeField(null=True)
    was_silent = models.BooleanField(default=False)  # no server answered the last poll
    moved_to = models.CharField(max_length=2000, blank=True)  # a redirect's target, until an admin decides
    address_is_untried = models.BooleanField(default=True)  # so a page there may be searched for its feed
    is_costly = models.BooleanField(default=False)  # its feed outgrew the sandbox's quick lane
    not_modified = models.IntegerField(default=0)  # 304s in a row
    poll_number = models.IntegerField(default=0)  # of the latest record in its poll log
    poll_repeats = models.IntegerField(default=0)  # how many polls that record stands for
    stored_on = models.DateField(null=True)  # the day that the next two are about (intake/ingest/quota.py)
    stored_bytes = models.BigIntegerField(default=0, db_default=0)
    is_over_quota = models.BooleanField(default=False, db_default=False)


class FeedMemory(QuickModel):
    """What earlier polls learned of a blog's feed."""

    NO_VALIDATORS = {"etag": "", "last_modified": "", "body_hash": 0}  # with these, the next poll reads the feed

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="memory")
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    body_hash = models.BigIntegerField(default=0)
    reading_version = models.CharField(max_length=50, blank=True)  # of the rules by which it was last read
    last_entries = models.JSONField(default=list)  # [source hash, post id] for each entry that it then held
    feed_title = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict)  # `Blog.DETAILS` as the feed would have them
    earlier_feed = models.JSONField(default=dict)  # by which a change of address is undone (store/blogs/moving.py)
    feed_number = models.IntegerField(default=0, db_default=0)  # of its present feed (rules/identity/sameness.py)
    last_feed_number = models.IntegerField(default=0, db_default=0)  # the highest that it has given out
    stray_feeds = models.JSONField(default=list, db_default=[])  # the numbers of those that were given by mistake
    renamed_at = models.DateTimeField(null=True)  # when the blog last took a new name or site address from it
    rhythm = models.JSONField(default=dict)
    hints = models.JSONField(default=dict)
    hub_key = models.BigIntegerField(default=0)  # stands for the hub and topic of its subscription


class Poll(models.Model):
    """One record of a blog's poll log, which is a ring of `KEPT` slots."""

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
    times = models.IntegerField(default=1)  # like polls in a row share a record
    entries = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blog", "slot"], name="poll_slot")]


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
