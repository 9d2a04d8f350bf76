"""Posts, the rule for which of them are visible, and the rows by which they are found and illustrated.

A post is visible if its blog is public and it has every value in `SHOWABLE`. Each reason for hiding a post has a
column of its own, so that one can be undone without touching another. `Post.visible` stores the outcome, for the
indexes, and `store/posts/visibility.py` keeps it up to date. Whatever is served asks `Post.objects.public()`.
"""

from collections.abc import Mapping
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q

from aggregator.core.db.prepared import LazyQuery
from aggregator.models.base import QuickModel
from aggregator.models.blogs import Blog

# The values of a post that no person, takedown, wrong move or retention has hidden.
NOT_HIDDEN: Mapping[str, object] = {"state": "public", "set_aside": "", "takedown_id": None}
# The values of a post that also passes the topic rules, so that only its blog's status can keep it out of view.
SHOWABLE: Mapping[str, object] = {**NOT_HIDDEN, "kept_out_by": ""}

CLICKED = Q(clicks__gt=0, visible=True)
MENTIONED = Q(mentions__gt=0, visible=True)
AWAITS_PAGE = Q(page_due_at__isnull=False)
UNMEASURED = Q(image_is_dead=False, image_url__gt="", thumbnail_width__isnull=True, visible=True)

# The values of a post about whose image nothing has been found out. A post returns to them when its image changes.
UNTRIED_IMAGE: Mapping[str, object] = {
    "image_is_dead": False,
    "picture_retry_at": None,
    "thumbnail_width": None,
    "thumbnail_height": None,
    "thumbnail_color": None,
}


class PostQuerySet(models.QuerySet["Post"]):
    def public(self) -> "PostQuerySet":
        """Returns the posts that readers may see.

        A large blog's posts lose `visible` a batch at a time, but readers must lose them all at once. The totals and
        the change log follow `visible` alone.
        """
        return self.filter(visible=True).exclude(blog__in=Blog.objects.withdrawing())

    def not_public(self) -> "PostQuerySet":
        return self.filter(visible=False)

    def not_hidden(self) -> "PostQuerySet":
        """Returns the posts that are public, or would be but for a topic rule or their blog's status."""
        return self.filter(**NOT_HIDDEN)

    def showable(self) -> "PostQuerySet":
        """Returns the posts that are public, or would be but for their blog's status."""
        return self.filter(**SHOWABLE)

    def held(self) -> "PostQuerySet":
        # No held post is visible. Saying so lets the database use the index `post_unseen`.
        return self.not_public().filter(state=Post.State.HELD)


def is_later_copy(among: Q) -> Q:
    """Returns the condition that a post repeats an article whose original or earlier copy is public and meets `among`.

    A listing of several blogs shows each article once by leaving such posts out.
    """
    return Q(copy_of__isnull=False) & Q(LazyQuery(_has_earlier_copy, among))


def _has_earlier_copy(among: Q) -> Exists:
    earlier = Q(pk=OuterRef("copy_of")) | Q(copy_of=OuterRef("copy_of"), pk__lt=OuterRef("pk"))
    return Exists(Post.objects.public().filter(earlier, among))


class ThumbnailDetailFields(models.Model):
    """The size and colour of a post's large thumbnail, which are null until its image has been fetched."""

    thumbnail_width = models.SmallIntegerField(null=True)
    thumbnail_height = models.SmallIntegerField(null=True)
    thumbnail_color = models.CharField(max_length=7, null=True)

    class Meta:
        abstract = True


class Post(ThumbnailDetailFields, QuickModel):
    """One piece of a blog's writing, as it is stored from an entry of a feed or an archive."""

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

    # The large columns, which most queries defer.
    TEXTS = ("content_html", "withheld_html")
    # The fields that `should_be_visible` reads, apart from the blog.
    VISIBILITY_FIELDS = tuple(SHOWABLE)
    # The fields that each site works out from its own clicks and links. They are neither logged nor mirrored.
    COUNTED_FIELDS = frozenset({"clicks", "visits", "heat", "mentions"})

    blog = models.ForeignKey(Blog, models.CASCADE, related_name="posts", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.PUBLIC)
    # The state to which Restore returns a hidden post.
    state_before_hiding = models.CharField(max_length=10, default="public", db_default="public")
    # The stored value of `should_be_visible`.
    visible = models.BooleanField(default=True)
    set_aside = models.CharField(max_length=10, choices=SetAside, blank=True, default="", db_default="")
    # The takedown of another post that also hides this one.
    takedown_id = models.BigIntegerField(null=True)
    # The topic rule that the post breaks, if it breaks any.
    kept_out_by = models.CharField(max_length=20, blank=True, default="", db_default="")
    # True if `load` or `backfill` brought the post.
    archived = models.BooleanField(default=False, db_default=False)
    # True if an archive or its blog's first import brought the post.
    backlog = models.BooleanField(default=False, db_default=False)
    # Which of its blog's feeds brought the post (rules/identity/same_blog.py).
    feed_number = models.IntegerField(default=0, db_default=0)
    listed_at = models.DateTimeField()
    found_at = models.DateTimeField(null=True)
    published_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField()
    # The seconds from publication to arrival, for a post that came as news.
    delay = models.IntegerField(null=True)
    clicks = models.IntegerField(default=0)
    # The clicks that were a visitor's first of the day on this blog.
    visits = models.IntegerField(default=0, db_default=0)
    # The order of the trending listing (store/posts/clicks.py).
    heat = models.FloatField(default=0)
    # How many other blogs link to the post.
    mentions = models.IntegerField(default=0, db_default=0)
    # The id of the original, if another blog carries the same article.
    copy_of = models.BigIntegerField(null=True)
    # When an edit last gave the post another link.
    relinked_at = models.DateTimeField(null=True)
    # When its blog's feed was last read without the post, which is null for a backlog, and when an edit last gave it
    # other writing. Between them they say since when the blog has had this text.
    absent_at = models.DateTimeField(null=True)
    rewritten_at = models.DateTimeField(null=True)
    # When the post went missing from its feed, and when to ask whether its author has deleted it.
    missing_since = models.DateTimeField(null=True)
    check_at = models.DateTimeField(null=True)
    # When to read the post's own page. Nothing is read while the post is out of view.
    page_due_at = models.DateTimeField(null=True)

    # Hashes of the guid, the link and the title, by which entries are matched to posts. A missing value is 0.
    guid_key = models.BigIntegerField(default=0)
    link_key = models.BigIntegerField(default=0)
    title_key = models.BigIntegerField(default=0)
    # A hash of the excerpt's first words, which narrows a title that many posts share (store/posts/same_texts.py).
    opening_key = models.BigIntegerField(default=0, db_default=0)

    language = models.CharField(max_length=35, blank=True)
    guid = models.CharField(max_length=2000, blank=True)
    # The post's id in the feeds that this site publishes (store/posts/entry_ids.py).
    entry_id = models.CharField(max_length=500, null=True)
    url = models.CharField(max_length=2000, blank=True)
    title = models.TextField(blank=True)
    author = models.TextField(blank=True)
    excerpt = models.TextField(blank=True)
    tags = models.JSONField(default=list)
    categories = models.JSONField(default=list)
    category_source = models.CharField(max_length=10, choices=CategorySource, default="tags", db_default="tags")
    image_url = models.CharField(max_length=2000, blank=True)
    image_is_dead = models.BooleanField(default=False)
    # The image has failed, so store/pictures/backlog.py passes over the post until this time.
    picture_retry_at = models.DateTimeField(null=True)
    attachments = models.JSONField(default=list, db_default=[])
    # True if the blog has more than `content_html`. This and the next two are null where they are unknown.
    is_summary = models.BooleanField(null=True)
    reading_minutes = models.IntegerField(null=True)
    comments = models.IntegerField(null=True)
    comments_url = models.CharField(max_length=2000, blank=True, default="", db_default="")
    # True if the post is rated adult or has a content warning. Its page is never read.
    is_sensitive = models.BooleanField(default=False, db_default=False)
    # The language that staff or the blog's owner gave the post.
    chosen_language = models.CharField(max_length=35, blank=True, default="", db_default="")
    # What the feed gave for each field that the post's page or a person has replaced (store/posts/completing.py).
    feed_values = models.JSONField(default=dict, db_default={})
    # On SQLite these two must be the table's last columns, because reading any later one means reading through them.
    # Migration 0031 shows how to put them back there after a column has been added.
    content_html = models.TextField(blank=True, default="", db_default="")
    # The full text, for as long as the blog is `excerpt_only`.
    withheld_html = models.TextField(blank=True, default="", db_default="")

    objects = PostQuerySet.as_manager()

    class Meta:
        indexes = [
            # The last three columns let a walk through the public articles read this index alone.
            models.Index(fields=["listed_at", "id", "visible", "blog", "copy_of"], name="post_latest"),
            models.Index(fields=["blog", "listed_at", "id"], name="post_by_blog"),
            models.Index(fields=["blog", "id"], condition=Q(visible=True, archived=False), name="post_arrivals"),
            models.Index(fields=["found_at"], condition=Q(backlog=False), name="post_found"),
            models.Index(fields=["language", "listed_at", "id"], name="post_by_language"),
            models.Index(fields=["guid_key", "blog"], name="post_guid"),
            models.Index(fields=["link_key", "blog"], name="post_link"),
            models.Index(fields=["title_key", "blog", "opening_key"], name="post_title"),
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
            models.Index(fields=["blog", "page_due_at"], condition=AWAITS_PAGE, name="post_page_due"),
            models.Index(fields=["state", "listed_at"], condition=Q(visible=False), name="post_unseen"),
            models.Index(fields=["blog", "id"], condition=Q(visible=False), name="post_unseen_by_blog"),
            models.Index(fields=["listed_at", "picture_retry_at"], condition=UNMEASURED, name="post_unmeasured"),
        ]

    def __str__(self) -> str:
        return self.title or self.url

    @property
    def should_be_visible(self) -> bool:
        """Whether the post and its blog are both public, and no rule keeps the post out of view."""
        return self.blog.is_public and not self.blog.is_withdrawing and self._has_values(SHOWABLE)

    @property
    def shown_state(self) -> str:
        """The state as people are told it. A post that a rule hides is told as hidden, though `state` is public."""
        if self.state == self.State.PUBLIC and not self._has_values(NOT_HIDDEN):
            return self.State.HIDDEN
        return self.state

    @property
    def full_html(self) -> str:
        return self.withheld_html or self.content_html

    def feed_value(self, name: str) -> Any:
        """Returns a field as the feed gave it. Identity and topic filters go by this, since entries are like it."""
        return self.feed_values.get(name, getattr(self, name))

    def _has_values(self, values: Mapping[str, object]) -> bool:
        return all(getattr(self, name) == value for name, value in values.items())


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


class Picture(ThumbnailDetailFields):
    """The thumbnails made from one image, or the failure to make them."""

    key = models.CharField(max_length=16, primary_key=True)
    # The bytes that the thumbnails take in storage. It is 0 until they are made, and after they are evicted.
    size = models.IntegerField(default=0)
    failures = models.SmallIntegerField(default=0)
    # Until this time nobody fetches the image, because somebody is doing so or the last try failed.
    retry_at = models.DateTimeField(null=True)
    # Roughly when a thumbnail was last asked for. The least recently used are evicted first.
    touched_at = models.DateTimeField(db_index=True)
