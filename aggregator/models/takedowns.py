from django.db import models
from django.utils import timezone

from aggregator.models.posts import Post


class Takedown(models.Model):
    """That somebody hid or erased a post. It outlives the post and its blog, and holds none of their text.

    It keeps how the article is recognised and how good the blog's claim to it was, both as they were at the time.
    `store/posts/takedowns.py` works out which other posts that reaches.
    """

    post = models.ForeignKey(Post, models.SET_NULL, null=True, related_name="own_takedowns")
    event = models.CharField(max_length=10)  # staff's `hide` or `erase`, or an owner's `retract`
    made_at = models.DateTimeField(default=timezone.now)
    reaches_copies = models.BooleanField(default=True)  # staff's does, until the post proves to be a copy itself
    spared = models.JSONField(default=list)  # the ids of copies that staff have restored

    guid = models.CharField(max_length=2000, blank=True)
    url = models.CharField(max_length=2000, blank=True)
    published_at = models.DateTimeField(null=True)
    guid_key = models.BigIntegerField(db_index=True)
    link_key = models.BigIntegerField(db_index=True)
    title_key = models.BigIntegerField(db_index=True)
    opening_key = models.BigIntegerField()  # a hash of the text's first words, or 0

    blog_id = models.BigIntegerField(db_index=True)
    blog_addresses = models.JSONField(default=list)  # the keys of its `Address` rows, once the blog is removed
    feed_url = models.CharField(max_length=2000)
    site_url = models.CharField(max_length=2000, blank=True)
    is_site_vouched_for = models.BooleanField()
