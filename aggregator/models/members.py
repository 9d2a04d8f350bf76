"""Besides staff, two parties look after a blog: the community's list of blogs, and the blog's own author."""

from django.db import models
from django.utils import timezone

from aggregator.models.blogs import Blog
from aggregator.models.readers import Reader


class ListEntry(models.Model):
    """What a list of blogs last said about one blog, and whether `blogwire apply` looks after that blog."""

    class State(models.TextChoices):
        # `apply` does not look after the blog, so the blog stays even if the list lacks it.
        ADDED = "added"
        # `apply` looks after the blog, and hides it if it leaves the list.
        APPLIED = "applied"
        # `apply` hid the blog, and restores it if it returns to the list.
        DROPPED = "dropped"

    blog = models.OneToOneField(Blog, models.CASCADE, primary_key=True, related_name="list_entry")
    state = models.CharField(max_length=10, choices=State, default=State.ADDED)
    # The id by which the list knows the blog, which outlasts a change of address.
    key = models.CharField(max_length=200, blank=True)
    # The fields that the list gave, by name.
    said = models.JSONField(default=dict)
    # The names of the fields that the owner has set. The list leaves each alone until it gives a new value for it.
    set_by_owner = models.JSONField(default=list)


class Ownership(models.Model):
    """A reader's claim to be a blog's author. The reader is an owner once the claim is verified."""

    # How many blogs one reader may claim.
    MAX_PER_READER = 20

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ownerships", db_index=False)
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="ownerships")
    # The text that the reader must put on the blog.
    proof = models.CharField(max_length=50)
    created_at = models.DateTimeField(default=timezone.now)
    verified_at = models.DateTimeField(null=True)
    # A feed address on another host that the owner has asked for, until an admin decides.
    wanted_feed_url = models.CharField(max_length=2000, blank=True)

    email = models.CharField(max_length=254, blank=True)
    # The secret in the address of the page that confirms the email address.
    email_key = models.CharField(max_length=43, null=True, unique=True)
    email_is_confirmed = models.BooleanField(default=False)
    # The blog's `failing_since` that the last email was about, so that each outage is reported once.
    warned_of = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "blog"], name="one_ownership")]
