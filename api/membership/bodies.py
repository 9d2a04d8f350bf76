"""Declares what applicants, owners and staff may send. REST takes each as a body, and GraphQL as arguments.

A class's name and its docstring become part of the OpenAPI schema.
"""

from rest_framework import serializers

from aggregator.models import Blog
from api.validating import Serializer


class NewBlog(Serializer):
    url = serializers.CharField(max_length=2000, help_text="The blog's home page or its feed")


def _chosen_detail(max_length: int) -> serializers.CharField:
    help_text = "Outlives every poll. An empty one goes back to the feed's own"
    return serializers.CharField(max_length=max_length, allow_blank=True, allow_null=True, help_text=help_text)


def _patterns_field(help_text: str) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, allow_null=True, trim_whitespace=False, help_text=help_text)


class BlogEdit(Serializer):
    name = _chosen_detail(Blog.MAX_NAME_LENGTH)
    url = _chosen_detail(2000)
    description = _chosen_detail(2000)
    language = _chosen_detail(35)
    image_url = _chosen_detail(2000)
    handle = serializers.CharField(max_length=100, allow_blank=True, allow_null=True)
    notes = serializers.CharField(max_length=10_000, allow_blank=True, allow_null=True)
    filter = _patterns_field("Regular expressions, one a line, all of which its posts must match")
    exclude = _patterns_field("Regular expressions, one a line, none of which its posts may match")
    only_tags = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Its posts must have one of these, if any"
    )
    excerpt_only = serializers.BooleanField(help_text="Keeps its posts' full text out of every output")
    read_pages = serializers.BooleanField(help_text="`false` stops its pages being read, and forgets what was read")
    announce = serializers.BooleanField(help_text="`false` stops its new posts being announced")
    feed_url = serializers.CharField(max_length=2000)
    status = serializers.ChoiceField(
        ["active", "held", "paused", "hidden"],
        help_text="A hidden or paused blog that was held goes back to held, not active",
    )
    groups = serializers.ListField(child=serializers.CharField(max_length=200), max_length=50)
    categories = serializers.ListField(
        child=serializers.CharField(max_length=50), max_length=50, help_text="Slugs, for its posts whose tags give none"
    )
    check = serializers.BooleanField(
        help_text="`true` fetches `feed_url` and `image_url` first, and changes nothing if either is no feed or picture"
    )


class NewSubmission(NewBlog):
    contact = serializers.CharField(
        max_length=200,
        allow_blank=True,
        required=False,
        help_text="Seen only by the admin. If it holds an email address, the admin's decision is sent there",
    )
    language = serializers.CharField(
        max_length=35,
        allow_blank=True,
        allow_null=True,
        required=False,
        help_text="A code such as `si`, for that email. It is the site's language by default",
    )


class PostEdit(Serializer):
    hidden = serializers.BooleanField(
        help_text="Staff hide and restore an original with its copies; an owner, only their own"
    )
    spam = serializers.BooleanField(
        help_text="Staff send `true` to hide it as spam, so that posts like it are held. Restoring it undoes that"
    )
    categories = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=50,
        allow_null=True,
        help_text="Slugs, which outlive every poll and teach the site. Null takes a correction back",
    )
    language = serializers.CharField(
        max_length=35,
        allow_blank=True,
        allow_null=True,
        help_text="A code such as `si`, which outlives every poll. An empty one takes a correction back",
    )


class OwnBlogEdit(Serializer):
    email = serializers.CharField(
        max_length=254, allow_blank=True, allow_null=True, help_text="It is sent a link that confirms it"
    )
    language = serializers.CharField(
        max_length=35,
        allow_blank=True,
        allow_null=True,
        help_text="The language of the emails, such as `si`. The site's own is used if there is no catalogue for it",
    )
    wanted_feed_url = serializers.CharField(
        max_length=2000, allow_blank=True, allow_null=True, help_text="Only an empty one, which withdraws a move"
    )
