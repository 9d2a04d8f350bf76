from django.db import models

from aggregator.models.blogs import Blog


class Job(models.Model):
    """What a background job remembers between runs, and the lease that lets one worker at a time run it."""

    name = models.CharField(max_length=50, primary_key=True)
    state = models.JSONField(default=dict)
    held_until = models.DateTimeField(null=True)


class BlogWork(models.Model):
    """Something that remains to be done to each of a blog's posts. `store/posts/blog_work.py` does it."""

    class Kind(models.IntegerChoices):
        """The most urgent comes first."""

        REMOVE = 1
        SHOW = 2
        SET_ASIDE = 3
        RELEASE = 4
        REFILTER = 5
        CATEGORISE = 6
        RENAME = 7

    # With a constraint, asking for work on every blog would wait for every poll.
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="work", db_index=False, db_constraint=False)
    kind = models.SmallIntegerField(choices=Kind)
    batches = models.IntegerField(default=0)  # that are done
    last_listed_at = models.DateTimeField(null=True)  # of the last post that is done, going from the newest
    last_id = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blog", "kind"], name="one_work_of_a_kind")]
        indexes = [models.Index(fields=["kind", "batches", "id"], name="work_order")]


class UnreconciledPost(models.Model):
    """A post whose article `store/posts/articles.py` has to look at again.

    It is a row of its own so that any transaction can name another blog's post without locking it.
    """

    post_id = models.BigIntegerField(db_index=True)
