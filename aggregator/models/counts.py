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
