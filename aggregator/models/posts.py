from django.db import models
from django.db.models import Exists, OuterRef, Q

from aggregator.core.db.prepared import LazyQuery
from aggregator.models.base import QuickModel
from aggregator.models.blogs import Blog

CLICKED = Q(clicks__gt=0, visible=True)
MENTIONED = Q(mentions__gt=0, visible=True)


class PostQuerySet(models.QuerySet["Post"]):
    def public(self) -> "PostQuerySet":
        """A large blog's posts lose their `visible` a batch at a time, but readers must lose them all at once."""
        return self.filter(visible=True).exclude(blog__in=Blog.objects.withdrawing())

    def not_public(self) -> "PostQuerySet":
        return self.filter(visible=False)

    def not_hidden(self) -> "PostQuerySet":
        """Those that would be public but for a filter, or their blog's status."""
        return self.filter(state=Post.State.PUBLIC, set_aside="", takedown_id=None)

    def held(self) -> "PostQuerySet":
        return self.not_public().filter(state=Post.State.HELD)  # the first is for the index


def is_later_copy(among: Q) -> Q:
    """Whether a post repeats an article whose original or an earlier copy is public, and `among` these.

    An article shows once in whatever spans several blogs, by leaving these out.
    """
    return Q(copy_of__isnull=False) & Q(LazyQuery(_has_earlier_copy, among))


def _has_earlier_copy(among: Q) -> Exists:
    earlier = Q(pk=OuterRef("copy_of")) | Q(copy_of=OuterRef("copy_of"), pk__lt=OuterRef("pk"))
    return Exists(Post.objects.public().filter(earlier, among))


class Post(QuickModel):
    class State(models.TextChoices):
        PUBLIC = "public"
        HELD = "held", "Held for a decision"
        HIDDEN = "hidden", "Hidden by an admin"
        RETRACTED = "retracted", "Hidden by its blog's owner"
        DELETED = "deleted", "Withdrawn by its author"
        ERASED = "erased", "Erased by an admin"

    class SetAside(models.TextChoices):
        STRAY = "stray", "Came from another blog's feed"
        EXPIRED = "expired", "Older than this site keeps"

    class CategorySource(models.TextChoices):
        TAGS = "tags", "Its tags"
        BLOG = "blog", "Its blog's default"
        LEARNED = "learned"
        ADMIN = "admin", "An admin"

    TEXTS = ("content_html", "withheld_html")  # the large columns

    blog = models.ForeignKey(Blog, models.CASCADE, related_name="posts", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.PUBLIC)
    state_before_hiding = models.CharField(max_length=10, default="public", db_default="public")
    visible = models.BooleanField(default=True)  # by the rule in store/posts/visibility.py; ask `objects.public()`
    set_aside = models.CharField(max_length=10, choices=SetAside, blank=True, default="", db_default="")
    takedown_id = models.BigIntegerField(null=True)  # the decision about another post that also hides this one
    kept_out_by = models.CharField(
        max_length=20, blank=True, default="", db_default=""
    )  # the topic rule that it breaks
    archived = models.BooleanField(default=False, db_default=False)  # `load` or `backfill` brought it
    backlog = models.BooleanField(default=False, db_default=False)  # an archive or a first import brought it
    feed_number = models.IntegerField(default=0, db_default=0)  # see rules/identity/sameness.py
    listed_at = models.DateTimeField()
    found_at = models.DateTimeField(null=True)
    published_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField()
    delay = models.IntegerField(null=True)  # seconds from publication to arrival, for a post that came as news
    clicks = models.IntegerField(default=0)
    visits = models.IntegerField(default=0, db_default=0)  # clicks that were a visitor's first on its blog that day
    heat = models.FloatField(default=0)
    mentions = models.IntegerField(default=0, db_default=0)  # other blogs that link to it
    copy_of = models.BigIntegerField(null=True)  # the original, where another blog carries the same article
    relinked_at = models.DateTimeField(null=True)  # when an edit last gave it another link
    missing_since = models.DateTimeField(null=True)
    check_at = models.DateTimeField(null=True)  # when to ask whether its author has deleted it

    guid_key = models.BigIntegerField(default=0)
    link_key = models.BigIntegerField(default=0)
    title_key = models.BigIntegerField(default=0)

    language = models.CharField(max_length=35, blank=True)
    guid = models.CharField(max_length=2000, blank=True)
    entry_id = models.CharField(max_length=500, null=True)  # see store/posts/entry_ids.py
    url = models.CharField(max_length=2000, blank=True)
    title = models.TextField(blank=True)
    author = models.TextField(blank=True)
    excerpt = models.TextField(blank=True)
    tags = models.JSONField(default=list)
    categories = models.JSONField(default=list)
    category_source = models.CharField(max_length=10, choices=CategorySource, default="tags", db_default="tags")
    image_url = models.CharField(max_length=2000, blank=True)
    image_is_dead = models.BooleanField(default=False)
    attachments = models.JSONField(default=list, db_default=[])
    content_html = models.TextField(blank=True)
    withheld_html = models.TextField(
        blank=True, default="", db_default=""
    )  # its full text, while its blog is `excerpt_only`

    objects = PostQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["listed_at", "id"], name="post_latest"),
            models.Index(fields=["blog", "listed_at", "id"], name="post_by_blog"),
            models.Index(fields=["blog", "id"], condition=Q(visible=True, archived=False), name="post_arrivals"),
            models.Index(fields=["language", "listed_at", "id"], name="post_by_language"),
            models.Index(fields=["guid_key", "blog"], name="post_guid"),
            models.Index(fields=["link_key", "blog"], name="post_link"),
            models.Index(fields=["title_key", "blog"], name="post_title"),
            models.Index(fields=["clicks", "listed_at", "id"], condition=CLICKED, name="post_popular"),
            models.Index(fields=["heat", "id"], condition=CLICKED, name="post_trending"),
            models.Index(
                fields=["listed_at", "blog", "clicks", "visits", "language"], condition=CLICKED, name="post_visited"
            ),
            models.Index(fields=["mentions", "listed_at", "id"], condition=MENTIONED, name="post_discussed"),
            models.Index(fields=["id"], condition=Q(category_source="admin"), name="post_corrected"),
            models.Index(fields=["entry_id"], condition=Q(entry_id__isnull=False), name="post_entry_id"),
            models.Index(fields=["copy_of"], condition=Q(copy_of__isnull=False), name="post_copies"),
            models.Index(fields=["takedown_id"], condition=Q(takedown_id__isnull=False), name="post_taken_down"),
            models.Index(fields=["check_at"], condition=Q(check_at__isnull=False), name="post_missing"),
            models.Index(fields=["state", "listed_at"], condition=Q(visible=False), name="post_unseen"),
        ]

    def __str__(self) -> str:
        return self.title or self.url

    @property
    def shown_state(self) -> str:
        """Its state as people are told it. A post that a rule hides is still `public` underneath."""
        is_hidden_by_rule = self.state == self.State.PUBLIC and (self.set_aside or self.takedown_id)
        return self.State.HIDDEN if is_hidden_by_rule else self.state

    @property
    def full_html(self) -> str:
        return self.withheld_html or self.content_html


class Label(models.Model):
    """A post's tag, category or author. It repeats `listed_at`, so that one index gives a label's posts in order."""

    pk = models.CompositePrimaryKey("post", "key")
    post = models.ForeignKey(Post, models.CASCADE, related_name="labels", db_index=False)
    key = models.CharField(max_length=210)
    listed_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["key", "listed_at", "post"], name="label_latest")]


class SearchText(models.Model):
    """A post's words, folded for search. Each database's full-text index on them is made by a migration."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="search_text")
    words = models.TextField()


class Category(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    rules = models.TextField(
        blank=True,
        help_text="Tags that put a post in this category, one a line or with commas, in any language. "
        "Case and accents are ignored, and a * at either end stands for any text.",
    )

    class Meta:
        ordering = ["slug"]
        verbose_name_plural = "categories"

    def __str__(self) -> str:
        return self.name


class Picture(models.Model):
    """The thumbnails made from one image, or the failure to make them."""

    key = models.CharField(max_length=16, primary_key=True)
    size = models.IntegerField(default=0)  # bytes in storage; 0 until they are made
    failures = models.SmallIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    touched_at = models.DateTimeField(db_index=True)
