"""The state of background jobs, and the work that waits for them."""

from django.db import models

from aggregator.models.blogs import Blog


class Job(models.Model):
    """What a background job remembers between runs, and the lease that lets one worker at a time run it.

    `store/job_state.py` reads and writes these rows.
    """

    name = models.CharField(max_length=50, primary_key=True)
    state = models.JSONField(default=dict)
    # When the lease ends. Until then no other caller can take the job.
    held_until = models.DateTimeField(null=True)


class BlogWork(models.Model):
    """Something that remains to be done to each of a blog's posts. `store/posts/blog_work.py` does it."""

    class Kind(models.IntegerChoices):
        """Kinds with lower numbers are more urgent, and are done first."""

        # Delete the posts, and then the blog.
        REMOVE = 1
        # Bring the posts into view or take them out of it, after the blog's status has changed.
        SHOW = 2
        # Hide the posts that came from another blog's feed.
        SET_ASIDE = 3
        # Publish the posts that were held.
        RELEASE = 4
        # Apply changed topic rules, or a changed `excerpt_only`.
        REFILTER = 5
        # Apply the blog's changed default categories.
        CATEGORISE = 6
        # Index and log the posts under the blog's new name or site address.
        RENAME = 7
        # Forget what was read from the posts' pages.
        FORGET_PAGES = 8
        # Take the words of the posts' pages out of search, or put them back, after `excerpt_only` has changed.
        REINDEX_PAGES = 9
        # Log the posts with the blog's new icon.
        CHANGE_ICON = 10

    # A foreign key constraint would lock the blog's row, so asking for work on every blog would wait for every poll.
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="work", db_index=False, db_constraint=False)
    kind = models.SmallIntegerField(choices=Kind)
    # How many batches are done.
    batches = models.IntegerField(default=0)
    # The `listed_at` and the id of the last post that is done. The work goes from the newest post to the oldest.
    last_listed_at = models.DateTimeField(null=True)
    last_id = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blog", "kind"], name="one_work_of_a_kind")]
        indexes = [models.Index(fields=["kind", "batches", "id"], name="work_order")]


class UnreconciledPost(models.Model):
    """A post whose article `store/posts/articles.py` has to look at again.

    This is a table of its own, and not a flag on the post, so that any transaction can name another blog's post
    without locking it.
    """

    post_id = models.BigIntegerField(db_index=True)
