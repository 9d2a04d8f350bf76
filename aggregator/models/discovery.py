"""What background jobs work out from the posts. All of it can be worked out again."""

from django.db import models

from aggregator.models.posts import Post


class Link(models.Model):
    """A page that a public post links to, or that it is.

    It outlives its post, until the job that removes it has counted that page's mentions again.
    """

    pk = models.CompositePrimaryKey("post", "key")
    post = models.ForeignKey(Post, models.DO_NOTHING, related_name="links", db_index=False, db_constraint=False)
    key = models.BigIntegerField()
    is_own = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["key", "is_own", "post"], name="link_to")]


class StoryPost(models.Model):
    post = models.OneToOneField(Post, models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False)
    story = models.BigIntegerField()  # the id of its leading post
    place = models.IntegerField()  # the leading post's is 0
    last_at = models.DateTimeField(db_index=True)  # when the story's newest post was listed


class WordCounts(models.Model):
    """The one row that says how usual each word is. It holds no word."""

    key = models.BigIntegerField(primary_key=True)  # a hash of the rest
    packed = models.TextField()
    scale = models.FloatField()
