"""Counts of clicks, events and posts, and the rankings that are made from them."""

from django.db import models


class Click(models.Model):
    """Proof that a visitor's click on a post, or visit to a blog, has been counted today.

    The key is a salted hash, so the row names neither the visitor nor what they read.
    """

    key = models.BigIntegerField(primary_key=True)
    day = models.DateField(db_index=True)


class Tally(models.Model):
    """How often something happened in an hour: in all, or for one language, category or blog."""

    metric = models.CharField(max_length=10)
    # What the count is broken down by, and for which language, category or blog. Both are empty for the whole count.
    by = models.CharField(max_length=10, blank=True)
    key = models.CharField(max_length=50, blank=True)
    # The hour's start, by the time zone that the site had then.
    hour = models.DateTimeField()
    count = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "by", "hour", "key"], name="tally_cell")]


class Ranking(models.Model):
    """The order of a ranked list at one moment, kept so that paging stays whole while ranks move."""

    key = models.BigIntegerField(primary_key=True)
    ids = models.JSONField()
    used_at = models.DateTimeField(db_index=True)


class Total(models.Model):
    """How many visible posts there are of some kind, for one blog or for the whole site.

    `store/totals/counting.py` keeps these rows up to date.
    """

    SITE = 0
    ANY_LANGUAGE = "*"

    class Kind(models.TextChoices):
        POSTS = "posts"
        CATEGORY = "category"
        TAG = "tag"
        MONTH = "month"
        DAY = "day"
        HOUR = "hour"

    pk = models.CompositePrimaryKey("blog", "kind", "at", "key", "language")
    # The blog's id, or `SITE`.
    blog = models.BigIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    # The start of an hour in epoch seconds, the `day_key` of a day or of a month's first, or 0 for the other kinds.
    at = models.BigIntegerField()
    # A tag or a category. It is empty for a count of all posts.
    key = models.CharField(max_length=210)
    # The site's tags are counted under `ANY_LANGUAGE` too.
    language = models.CharField(max_length=35)
    count = models.IntegerField()
    # How many of the counted posts came from an archive, and so count as read.
    archived = models.IntegerField(default=0, db_default=0)
    # How many of the counted posts have a `delay`, and the sum of those delays.
    timed = models.IntegerField()
    delay = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(
                fields=["language", "-count", "key"], condition=models.Q(blog=0, kind="tag"), name="total_tags"
            ),
            # This leaves out the site's own rows, or the planner would search all the blogs' rows for them.
            models.Index(
                fields=["kind", "key", "at", "blog", "count", "archived", "language"],
                condition=models.Q(blog__gt=0),
                name="total_of_blogs",
            ),
        ]
