"""Besides staff, two parties look after a blog: the community's list of blogs, and the blog's own author."""

from datetime import timedelta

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

    class Place(models.TextChoices):
        FEED = "feed"
        HOME_PAGE = "home page"

    class MoveAnswer(models.TextChoices):
        ACCEPTED = "accepted"
        DECLINED = "declined"

    # How many blogs one reader may claim.
    MAX_PER_READER = 20
    KEPT_UNPROVED = timedelta(days=30)
    # A claim has these values while it has no answer to a move.
    NO_MOVE_ANSWER = {"move_answer": "", "move_answered_at": None, "answered_feed_url": "", "move_email_due_at": None}

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ownerships", db_index=False)
    blog = models.ForeignKey(Blog, models.CASCADE, related_name="ownerships")
    # The text that the reader must put on the blog.
    proof = models.CharField(max_length=50)
    # Where the proof was last found, if that is known.
    proof_place = models.CharField(max_length=10, choices=Place, blank=True, default="", db_default="")
    # When the claim was made, or last went back to being unproved.
    created_at = models.DateTimeField(default=timezone.now)
    verified_at = models.DateTimeField(null=True)
    # A feed address on another host that the owner has asked for, until an admin decides.
    wanted_feed_url = models.CharField(max_length=2000, blank=True)
    # What came of the last such request. Its address is kept without any secret, as every owner may be told it.
    move_answer = models.CharField(max_length=10, choices=MoveAnswer, blank=True, default="", db_default="")
    move_answered_at = models.DateTimeField(null=True)
    answered_feed_url = models.CharField(max_length=2000, blank=True, default="", db_default="")
    # When to try to email that answer, or null if there is nothing to send.
    move_email_due_at = models.DateTimeField(null=True)

    email = models.CharField(max_length=254, blank=True)
    # The language of the emails. They are in the site's own if it has no catalogue.
    email_language = models.CharField(max_length=35, blank=True, default="", db_default="")
    # The secret in the address of the page that confirms the email address.
    email_key = models.CharField(max_length=43, null=True, unique=True)
    email_is_confirmed = models.BooleanField(default=False)
    # The blog's `failing_since` that the last email was about, so that each outage is reported once.
    warned_of = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "blog"], name="one_ownership")]
