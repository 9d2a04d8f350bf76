"""What polling keeps about each blog, apart from its place in the queue."""

from django.db import models

from aggregator.core.problem_codes import ProblemCode
from aggregator.models.blogs import Blog


def _problem_code(problem: str, stored_code: str) -> ProblemCode | None:
    """Returns None for a poll that had no problem, or only led to the feed. Earlier versions stored no code."""
    if problem in ("", PollHealth.FEED_IS_NEXT):
        return None
    return ProblemCode(stored_code or ProblemCode.OTHER)


class PollHealth(models.Model):
    """How a blog's latest polls went."""

    # The `last_error` between the poll that finds a page's feed and the poll that reads it, which follows at once.
    FEED_IS_NEXT = "This is a web page. The feed that it leads to is next."

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="health")
    last_polled_at = models.DateTimeField(null=True, db_index=True)
    # When a poll last succeeded.
    last_read_at = models.DateTimeField(null=True)
    last_result = models.CharField(max_length=10, blank=True)
    last_error = models.TextField(blank=True)
    last_error_code = models.CharField(max_length=20, blank=True, default="", db_default="")
    # How many polls in a row have failed.
    failures = models.IntegerField(default=0)
    failing_since = models.DateTimeField(null=True)
    # How many polls in a row have found no feed at the address: a 404, a 410 or a web page.
    misses = models.IntegerField(default=0, db_default=0)
    # True if no server answered the last poll.
    was_silent = models.BooleanField(default=False)
    # The target of a redirect, or a feed named in place of a lost one, that waits for an admin's decision.
    moved_to = models.CharField(max_length=2000, blank=True)
    # True until the address has given a feed. Until then, a web page that is found there is searched for its feed.
    address_is_untried = models.BooleanField(default=True)
    # True if the feed outgrew the sandbox's quick lane.
    is_costly = models.BooleanField(default=False)
    # How many polls in a row were answered with a 304.
    not_modified = models.IntegerField(default=0)
    # The number of the latest record in the blog's poll log, and how many polls that record stands for.
    poll_number = models.IntegerField(default=0)
    poll_repeats = models.IntegerField(default=0)
    # The day that `stored_bytes` and `is_over_quota` are about (intake/ingest/quota.py).
    stored_on = models.DateField(null=True)
    stored_bytes = models.BigIntegerField(default=0, db_default=0)
    is_over_quota = models.BooleanField(default=False, db_default=False)

    @property
    def problem_code(self) -> ProblemCode | None:
        return _problem_code(self.last_error, self.last_error_code)


class FeedMemory(models.Model):
    """What earlier polls learned of a blog's feed."""

    # With these values, the next poll downloads and reads the feed even if it has not changed.
    NO_VALIDATORS = {"etag": "", "last_modified": "", "body_hash": 0}

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="memory")
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    body_hash = models.BigIntegerField(default=0)
    # The version of the rules by which the feed was last read.
    reading_version = models.CharField(max_length=50, blank=True)
    # A pair of source hash and post id for each entry that the feed then held.
    last_entries = models.JSONField(default=list)
    feed_title = models.CharField(max_length=300, blank=True)
    # The values that `Blog.DETAILS` would have if they all followed the feed.
    details = models.JSONField(default=dict)
    # The description and the icon that the blog's home page gave (store/blogs/details.py).
    home_details = models.JSONField(default=dict, db_default={})
    # What is needed to undo a change of address. `store/blogs/moving.py` lists the keys.
    earlier_feed = models.JSONField(default=dict)
    # The number of the blog's present feed (rules/identity/same_blog.py), and the highest number given out so far.
    feed_number = models.IntegerField(default=0, db_default=0)
    last_feed_number = models.IntegerField(default=0, db_default=0)
    # The numbers of the feeds that the blog was given by mistake.
    stray_feeds = models.JSONField(default=list, db_default=[])
    # When the blog last took a new name or site address from its feed.
    renamed_at = models.DateTimeField(null=True)
    # When the blog tends to post, and what its feed says about how often to poll (rules/schedule/).
    rhythm = models.JSONField(default=dict)
    hints = models.JSONField(default=dict)
    # A hash of the hub and the topic of the blog's WebSub subscription.
    hub_key = models.BigIntegerField(default=0)


class Poll(models.Model):
    """One record of a blog's poll log. The log is a ring of slots, so a new record overwrites the oldest."""

    MAX_RECORDS = 20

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
    detail_code = models.CharField(max_length=20, blank=True, default="", db_default="")
    # How many polls the record stands for. Polls in a row that end alike share one record.
    times = models.IntegerField(default=1)
    entries = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blog", "slot"], name="poll_slot")]

    @property
    def problem_code(self) -> ProblemCode | None:
        return _problem_code(self.detail, self.detail_code)


class Subscription(models.Model):
    """A blog's subscription to its WebSub hub."""

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True)
    hub = models.CharField(max_length=2000)
    topic = models.CharField(max_length=2000)
    # The secret in the callback's address.
    key = models.CharField(max_length=43, unique=True)
    secret = models.CharField(max_length=43)
    request_at = models.DateTimeField(db_index=True)
    awaits_verification = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)
    # The hub's answer to our last request, in words.
    answer = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)
    pushed_at = models.DateTimeField(null=True)
    # How many pushes came in the hour of `pushed_at`.
    pushes = models.IntegerField(default=0)
    # True if a push has told of posts that no poll has found yet.
    announced = models.BooleanField(default=False)
    # True if a poll found a post that was not pushed, and no push has come since.
    missed = models.BooleanField(default=False)
