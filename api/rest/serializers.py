"""Request bodies, which these validate, and responses, which they only describe. A test holds responses to them."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field, inline_serializer
from rest_framework import serializers as s

from aggregator import models
from aggregator.core.parameters import LARGEST_ID, MOST_VALUES
from aggregator.intake.joining.submissions import Found
from aggregator.people.members.owning import OwnBlog
from aggregator.queries.listings import filters
from aggregator.queries.listings.public_fields import BLOG_FIELDS, POST_FIELDS
from aggregator.rules.terms.snippets import Match
from api.rest.deriving import Serializer, fields_of_model, fields_of_parameters, of


def _id(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


class Post(Serializer):
    content_html = s.CharField(required=False, help_text="Sanitised. In listings only with `include=content`")
    read = s.BooleanField(required=False, help_text="Only for a reader")
    saved = s.BooleanField(required=False, help_text="Only for a reader")
    snippet = s.CharField(required=False, help_text="Only with `q`: plain text that shows the match")
    snippet_matches = of(Match)(many=True, required=False, help_text="Their places in `snippet`, in code points")

    def get_fields(self) -> dict[str, Any]:
        return fields_of_model(models.Post, POST_FIELDS) | super().get_fields()


class PostEdit(Serializer):
    hidden = s.BooleanField(help_text="Staff hide and restore an original with its copies; an owner, only their own")
    categories = s.ListField(
        child=s.CharField(max_length=50),
        max_length=50,
        allow_null=True,
        help_text="Slugs, which outlive every poll and teach the site. Null takes a correction back",
    )


class PostState(Serializer):
    id = s.IntegerField()
    hidden = s.BooleanField()
    state = s.ChoiceField(models.Post.State.values, help_text="A restored post is what it was before it was hidden")
    categories = s.ListField(child=s.CharField())


class Story(Serializer):
    title = s.CharField(help_text="Its leading post's")
    url = s.CharField(allow_null=True)
    blogs = s.IntegerField(help_text="How many take part")
    posts = Post(many=True)


class Blog(Serializer):
    notes = s.CharField(required=False, help_text="Only for staff")
    following = s.BooleanField(required=False, help_text="Only for a reader")
    muted = s.BooleanField(required=False, help_text="Only for a reader")

    def get_fields(self) -> dict[str, Any]:
        return fields_of_model(models.Blog, BLOG_FIELDS) | super().get_fields()


class NewBlog(Serializer):
    url = s.CharField(max_length=2000, help_text="The blog's home page or its feed")


def _choice(longest: int) -> s.CharField:
    help_text = "Outlives every poll. An empty one goes back to the feed's own"
    return s.CharField(max_length=longest, allow_blank=True, allow_null=True, help_text=help_text)


def _patterns(help_text: str) -> s.CharField:
    return s.CharField(allow_blank=True, allow_null=True, trim_whitespace=False, help_text=help_text)


class BlogEdit(Serializer):
    name = _choice(300)
    url = _choice(2000)
    description = _choice(2000)
    language = _choice(35)
    image_url = _choice(2000)
    handle = s.CharField(max_length=100, allow_blank=True, allow_null=True)
    notes = s.CharField(max_length=10_000, allow_blank=True, allow_null=True)
    filter = _patterns("Regular expressions, one a line, all of which its posts must match")
    exclude = _patterns("Regular expressions, one a line, none of which its posts may match")
    only_tags = s.ListField(child=s.CharField(), allow_null=True, help_text="Its posts must have one of these, if any")
    excerpt_only = s.BooleanField(help_text="Keeps its posts' full text out of every output")
    feed_url = s.CharField(max_length=2000)
    status = s.ChoiceField(
        ["active", "held", "paused", "hidden"],
        help_text="A hidden or paused blog that was held goes back to held, not active",
    )
    groups = s.ListField(child=s.CharField(max_length=200), max_length=50)
    categories = s.ListField(
        child=s.CharField(max_length=50), max_length=50, help_text="Slugs, for its posts whose tags give none"
    )


class NewSubmission(NewBlog):
    contact = s.CharField(max_length=200, allow_blank=True, required=False, help_text="Seen only by the admin")


class Submission(Serializer):
    url = s.CharField()
    status = s.ChoiceField(models.Submission.Status.values)
    status_url = s.CharField()
    blog = s.IntegerField(allow_null=True, help_text="Its id, once approved")
    found = of(Found)(allow_null=True, help_text="What its last poll found; null before the first, and once refused")
    reason = s.CharField(allow_null=True, help_text="For a refusal, where there is one")


class NewClaim(Serializer):
    blog = _id()


class Claim(Serializer):
    detail = s.CharField(help_text="What was found, and what to do next")

    def get_fields(self) -> dict[str, Any]:
        return of(OwnBlog)().get_fields() | super().get_fields()


class OwnBlogEdit(Serializer):
    email = s.CharField(
        max_length=254, allow_blank=True, allow_null=True, help_text="It is sent a link that confirms it"
    )


def _change(subject: type[Serializer]) -> Serializer:
    """One for posts and one for blogs, so that a generated client can tell `data` from `type`."""
    kind = subject.__name__
    fields: dict[str, Any] = {
        "type": s.ChoiceField([name for name in models.Change.Type.values if name.startswith(kind.lower())]),
        "id": s.IntegerField(),
        "data": subject(allow_null=True, help_text="As it is now; null once it is removed"),
        "cursor": s.CharField(),
    }
    return inline_serializer(f"{kind}Change", fields)


@extend_schema_field(PolymorphicProxySerializer("Change", [_change(Post), _change(Blog)], None))
class Change(s.JSONField):
    pass


class Changes(Serializer):
    results = s.ListField(child=Change())
    cursor = s.CharField()
    more = s.BooleanField()


class Joining(Serializer):
    code = s.CharField(
        max_length=50,
        required=False,
        help_text="From `me/devices/`, to join the reader that made it. With a reader's token, the two become one",
    )


class NewReader(Serializer):
    token = s.CharField()


class ListingFilter(Serializer):
    def get_fields(self) -> dict[str, Any]:
        return fields_of_parameters(filters.PostFilter)


@extend_schema_field(ListingFilter)
class MarkingFilter(s.DictField):
    """Only described here, since the query layer checks it."""


class Marking(Serializer):
    posts = s.ListField(child=_id(), max_length=MOST_VALUES, required=False, help_text="Give these, a blog or all")
    blog = _id(required=False)
    all = s.BooleanField(required=False, source="everything", help_text="All that `posts/` lists, within `filter`")
    filter = MarkingFilter(required=False, help_text="With `all`: the filters of `posts/`")
    up_to = s.CharField(max_length=50, required=False, help_text="A change cursor: posts that came later stay unread")


class UnreadBlog(Serializer):
    blog = s.IntegerField()
    unread = s.IntegerField()


class Unread(Serializer):
    total = s.IntegerField()
    results = UnreadBlog(many=True)


class PostFilter(Serializer):
    def get_fields(self) -> dict[str, Any]:
        return fields_of_parameters(filters.SavableFilter)


@extend_schema_field(PostFilter)
class SavedFilter(s.DictField):
    """Only described here. The query layer checks it, and also takes the spellings of a query string."""


class SavedList(Serializer):
    id = s.IntegerField(read_only=True)
    name = s.CharField(max_length=100)
    filter = SavedFilter(help_text="The parameters of `posts/`")
    feed_url = s.CharField(read_only=True, help_text="Atom, needing no token. It may end in .rss or .json instead")
    etag = s.CharField(read_only=True, help_text="For `If-Match`")


class NewWebhook(Serializer):
    url = s.CharField(max_length=2000)
    types = s.ListField(child=s.ChoiceField(models.Change.Type.values), required=False, help_text="Empty means all")
    active = s.BooleanField(required=False)


class Webhook(Serializer):
    id = s.IntegerField()
    url = s.CharField()
    types = s.ListField(child=s.ChoiceField(models.Change.Type.values), help_text="Empty means all")
    active = s.BooleanField()
    secret = s.CharField()


class Problem(Serializer):
    type = s.CharField()
    title = s.CharField()
    status = s.IntegerField()
    detail = s.CharField()
    parameter = s.CharField(required=False)
