"""Decisions to take a post out of view."""

from django.db import models
from django.utils import timezone

from aggregator.models.posts import Post


class Takedown(models.Model):
    """The record that somebody hid or erased a post. It outlives the post and its blog, and holds none of their text.

    It keeps how the article is recognised and where its blog was, both as they were at the time.
    `store/posts/takedowns.py` works out from that which other posts are hidden too.
    """

    post = models.ForeignKey(Post, models.SET_NULL, null=True, related_name="own_takedowns")
    # This is `hide` or `erase` by staff, or `retract` by an owner.
    event = models.CharField(max_length=10)
    made_at = models.DateTimeField(default=timezone.now)
    # A takedown by staff also hides the article's copies, unless the post proves to be a copy itself.
    reaches_copies = models.BooleanField(default=True)
    # The ids of the copies that staff have restored.
    spared = models.JSONField(default=list)

    # How the article is recognised. These are the post's fields of the same names.
    guid = models.CharField(max_length=2000, blank=True)
    url = models.CharField(max_length=2000, blank=True)
    published_at = models.DateTimeField(null=True)
    guid_key = models.BigIntegerField(db_index=True)
    link_key = models.BigIntegerField(db_index=True)
    title_key = models.BigIntegerField(db_index=True)
    # A hash of the text's first words, or 0 if they are not known.
    opening_key = models.BigIntegerField()

    blog_id = models.BigIntegerField(db_index=True)
    # The keys of the blog's `Address` rows. They are filled in when the blog is removed, to know it if it returns.
    blog_addresses = models.JSONField(default=list)
    # Where the blog was, from which its `SiteMatch` for the article is worked out.
    feed_url = models.CharField(max_length=2000)
    site_url = models.CharField(max_length=2000, blank=True)
    is_site_vouched_for = models.BooleanField()
