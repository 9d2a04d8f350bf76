from django.db import models


class Click(models.Model):
    """Proof that a visitor's click on a post, or visit to a blog, has been counted today. It names neither."""

    key = models.BigIntegerField(primary_key=True)
    day = models.DateField(db_index=True)


class Tally(models.Model):
    """How often something happened in an hour: in all, or for one language, category or blog."""

    metric = models.CharField(max_length=10)
    by = models.CharField(max_length=10, blank=True)
    key = models.CharField(max_length=50, blank=True)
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
    """How many public posts there are of some kind, for one blog or the site. `store/totals/counting.py` keeps them."""

    SITE, ANY_LANGUAGE = 0, "*"

    class Kind(models.TextChoices):
        POSTS = "posts"
        CATEGORY = "category"
        TAG = "tag"
        MONTH = "month"
        DAY = "day"
        HOUR = "hour"

    pk = models.CompositePrimaryKey("blog", "kind", "at", "key", "language")
    blog = models.BigIntegerField()  # its id, or `SITE`
    kind = models.CharField(max_length=10, choices=Kind)
    at = models.BigIntegerField()  # the start of a month, day or hour, in epoch seconds; otherwise 0
    key = models.CharField(max_length=210)  # a tag or a category; empty for all posts
    language = models.CharField(max_length=35)  # the site's tags are also kept for `ANY_LANGUAGE`
    count = models.IntegerField()
    timed = models.IntegerField()  # of those posts, the ones that have a `delay`
    delay = models.BigIntegerField()  # the sum of theirs

    class Meta:
        indexes = [
            models.Index(
                fields=["language", "-count", "key"], condition=models.Q(blog=0, kind="tag"), name="total_tags"
            ),
            # Without the site's rows, or the planner would look for those among all the blogs'.
            models.Index(
                fields=["kind", "key", "at", "blog", "count"],
                condition=models.Q(at__gt=0, blog__gt=0),
                name="total_by_time",
            ),
        ]
