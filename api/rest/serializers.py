"""The shapes of requests and answers.

Requests are validated by these. Answers are built by `aggregator.listings.public_fields`, many times quicker than a
serializer would, and a test holds them to the shapes given here.
"""

from functools import cache
from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field, inline_serializer
from rest_framework import serializers as s
from rest_framework_dataclasses.serializers import DataclassSerializer

from aggregator import models
from aggregator.core.parameters import LARGEST_ID, MOST_VALUES
from aggregator.listings import filters

Shape = s.Serializer[Any]


def _texts(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


def _id(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


class BlogSummary(Shape):
    id = s.IntegerField()
    name = s.CharField()
    url = s.CharField(allow_null=True)


class Thumbnails(Shape):
    small = s.CharField(help_text="WebP, at most 320 pixels on its longer side")
    large = s.CharField(help_text="WebP, at most 960 pixels on its longer side")


class Post(Shape):
    id = s.IntegerField()
    title = s.CharField(help_text="Plain text")
    excerpt = s.CharField(help_text="Plain text")
    url = s.CharField(allow_null=True)
    author = s.CharField()
    language = s.CharField(allow_null=True, help_text="BCP 47")
    tags = _texts()
    categories = _texts(help_text="Slugs")
    blog = BlogSummary()
    image_url = s.CharField(allow_null=True)
    thumbnails = Thumbnails(allow_null=True)
    published_at = s.DateTimeField(allow_null=True, help_text="The feed's claim")
    listed_at = s.DateTimeField(help_text="Its place in `latest`, set once")
    updated_at = s.DateTimeField()
    clicks = s.IntegerField()
    spice = s.IntegerField(min_value=1, max_value=5)
    click_url = s.CharField(help_text="Counts a click and redirects to the post")
    copy_of = s.IntegerField(allow_null=True, help_text="The same article, as another blog's feed brought it first")
    content_html = s.CharField(required=False, help_text="Sanitised. In listings only with `include=content`")
    read = s.BooleanField(required=False, help_text="Only for a reader")


class Blog(BlogSummary):
    description = s.CharField()
    feed_url = s.CharField()
    image_url = s.CharField(allow_null=True, help_text="The image that its feed names")
    icon_url = s.CharField(allow_null=True)
    language = s.CharField(allow_null=True)
    groups = _texts()
    status = s.ChoiceField(models.Blog.Status.values)
    spice = s.IntegerField(min_value=1, max_value=5)
    activity_score = s.FloatField(help_text="Expected posts a day")
    tier = s.ChoiceField(models.Blog.Tier.values)
    post_count = s.IntegerField()
    last_post_at = s.DateTimeField(allow_null=True)
    next_poll_at = s.DateTimeField(allow_null=True)
    last_polled_at = s.DateTimeField(allow_null=True)
    last_error = s.CharField(allow_null=True)


class NewBlog(Shape):
    url = s.CharField(max_length=2000, help_text="The blog's home page or its feed")


class BlogEdit(Shape):
    name = s.CharField(max_length=300, allow_blank=True, help_text="An empty one goes back to the feed's own")
    url = s.CharField(max_length=2000, allow_blank=True)
    feed_url = s.CharField(max_length=2000)
    status = s.ChoiceField(["active", "paused", "hidden"])
    groups = s.ListField(child=s.CharField(max_length=200), max_length=50)


class NewSubmission(NewBlog):
    contact = s.CharField(max_length=200, allow_blank=True, required=False, help_text="Seen only by the admin")


class Submission(Shape):
    url = s.CharField()
    status = s.ChoiceField(models.Submission.Status.values)
    status_url = s.CharField()
    blog = s.IntegerField(allow_null=True, help_text="Its id, once approved")


def _change(subject: type[Shape]) -> Shape:
    """One shape for posts and one for blogs, so that a generated client can tell `data` from `type`."""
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


class Changes(Shape):
    results = s.ListField(child=Change())
    cursor = s.CharField()
    more = s.BooleanField()


class NewReader(Shape):
    token = s.CharField()


class Marking(Shape):
    posts = s.ListField(child=_id(), max_length=MOST_VALUES, required=False, help_text="Give these or a blog")
    blog = _id(required=False)
    up_to = s.CharField(max_length=50, required=False, help_text="A change cursor: later posts of the blog stay unread")


class UnreadBlog(Shape):
    blog = s.IntegerField()
    unread = s.IntegerField()


class Unread(Shape):
    total = s.IntegerField()
    results = UnreadBlog(many=True)


class PostFilter(Shape):
    sort = s.ChoiceField([sort.value for sort in filters.PostSort], required=False)
    window = s.ChoiceField([window.value for window in filters.Window], required=False)
    language = _texts(required=False)
    category = _texts(required=False)
    tag = _texts(required=False)
    group = _texts(required=False)
    blog = s.ListField(child=_id(), required=False)
    ids = s.ListField(child=_id(), required=False)
    q = s.CharField(required=False)
    unread = s.BooleanField(required=False)


@extend_schema_field(PostFilter)
class SavedFilter(s.DictField):
    """Only described here. The query layer checks it, and also takes the spellings of a query string."""


class SavedList(Shape):
    id = s.IntegerField(read_only=True)
    name = s.CharField(max_length=100)
    filter = SavedFilter(help_text="The parameters of `posts/`")
    feed_url = s.CharField(read_only=True, help_text="Atom, needing no token. It may end in .rss or .json instead")


class NewWebhook(Shape):
    url = s.CharField(max_length=2000)
    types = s.ListField(child=s.ChoiceField(models.Change.Type.values), required=False, help_text="Empty means all")
    active = s.BooleanField(required=False)


class Webhook(Shape):
    id = s.IntegerField()
    url = s.CharField()
    types = s.ListField(child=s.ChoiceField(models.Change.Type.values), help_text="Empty means all")
    active = s.BooleanField()
    secret = s.CharField()


class Problem(Shape):
    type = s.CharField()
    title = s.CharField()
    status = s.IntegerField()
    detail = s.CharField()
    parameter = s.CharField(required=False)


class Whole(DataclassSerializer):
    """An answer holds every field, whether or not its dataclass has a default for it."""

    @property
    def serializer_dataclass_field(self) -> type["Whole"]:
        return Whole

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = True
        return fields


@cache
def of(kind: type) -> type[Shape]:
    """The shape of one of the domain's dataclasses."""
    return type(kind.__name__, (Whole,), {"Meta": type("Meta", (), {"dataclass": kind})})


@cache
def page_of(item: type[Shape]) -> Shape:
    links = {"next": s.CharField(allow_null=True), "previous": s.CharField(allow_null=True)}
    return inline_serializer(f"{item.__name__}Page", {**links, "results": item(many=True)})
