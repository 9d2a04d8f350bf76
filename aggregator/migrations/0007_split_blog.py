"""Moves polling's state out of `Blog` into three tables, and remembers what Restore returns to."""

from typing import Any

from django.db import migrations, models
from django.db.models import Q

# Each new table's columns that come from the blog's column of the same name.
QUEUE = "platform activity_score tier lapses poll_again refreshed_at retry_after pushed_until"
HEALTH = (
    "last_polled_at last_read_at last_result last_error failures failing_since was_silent moved_to address_is_untried "
    "is_costly not_modified poll_number poll_repeats"
)
MEMORY = "etag last_modified last_entries feed_title renamed_at rhythm hints hub_key"

# Polls that were in flight or waiting for their platform are simply due.
STATE = """CASE line WHEN 'asked' THEN 'requested' WHEN 'ordered' THEN 'ordered' WHEN 'alone' THEN 'isolated'
    ELSE CASE WHEN last_polled_at IS NULL THEN 'new' ELSE 'scheduled' END END"""
DUE_AT = "CASE WHEN line = 'leased' OR substr(line, 1, 1) = '@' THEN CURRENT_TIMESTAMP ELSE next_poll_at END"


def copy_columns(table: str, names: str, **computed: str) -> migrations.RunSQL:
    sources = {"blog_id": "id", **{name: name for name in names.split()}, **computed}
    columns, values = ", ".join(sources), ", ".join(sources.values())
    return migrations.RunSQL([f"INSERT INTO aggregator_{table} ({columns}) SELECT {values} FROM aggregator_blog"])


def settle_constraints(apps: Any, editor: Any) -> None:
    """PostgreSQL alters no table that has checks pending, and a restore runs all migrations in one transaction."""
    if editor.connection.vendor == "postgresql":
        editor.connection.check_constraints()


def fill_new_columns(apps: Any, editor: Any) -> None:
    Blog, Post = apps.get_model("aggregator", "Blog"), apps.get_model("aggregator", "Post")
    Blog.objects.filter(line="mirrored").update(is_mirrored=True)
    # What a blog was before is not on record, but held posts show that it was held.
    with_held_posts = Post.objects.filter(state="held", visible=False).values("blog")
    Blog.objects.filter(status__in=["hidden", "paused"], pk__in=with_held_posts).update(earlier_statuses=["held"])
    # A hidden post may have been a held one if its blog is held. Releasing the blog then settles it.
    held = Blog.objects.filter(Q(status="held") | Q(status__in=["hidden", "paused"], pk__in=with_held_posts))
    Post.objects.filter(state="hidden", visible=False, blog__in=held).update(state_before_hiding="held")


def blog_key(related_name: str) -> tuple[str, models.OneToOneField]:
    options: dict[str, Any] = {"primary_key": True, "serialize": False, "related_name": related_name}
    return "blog", models.OneToOneField("aggregator.blog", models.CASCADE, **options)


def choices(values: str) -> list[tuple[str, str]]:
    return [(value, value.title()) for value in values.split()]


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0006_search_by_index")]
    operations = [
        migrations.RunPython(settle_constraints),
        migrations.CreateModel(
            "QueueEntry",
            [
                blog_key("queue"),
                (
                    "state",
                    models.CharField(
                        max_length=10,
                        choices=choices("new scheduled requested ordered waiting leased isolated"),
                        default="new",
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("platform", models.CharField(max_length=255)),
                ("deadline", models.DateTimeField(null=True)),
                ("activity_score", models.FloatField(default=0)),
                (
                    "tier",
                    models.CharField(max_length=10, choices=choices("hot active quiet dormant"), default="dormant"),
                ),
                ("lease", models.BigIntegerField(default=0)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                ("lapses", models.SmallIntegerField(default=0)),
                ("poll_again", models.BooleanField(default=False)),
                ("refreshed_at", models.DateTimeField(null=True)),
                ("retry_after", models.DateTimeField(null=True)),
                ("pushed_until", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "tier", "due_at"], name="queue_by_tier"),
                    models.Index(
                        fields=["state", "due_at"],
                        condition=Q(state="new") | Q(state="requested") | Q(state="ordered"),
                        name="queue_unscheduled",
                    ),
                    models.Index(
                        fields=["platform", "deadline"], condition=Q(state="waiting"), name="queue_by_platform"
                    ),
                ]
            },
        ),
        migrations.CreateModel(
            "PollHealth",
            [
                blog_key("health"),
                ("last_polled_at", models.DateTimeField(null=True, db_index=True)),
                ("last_read_at", models.DateTimeField(null=True)),
                ("last_result", models.CharField(max_length=10, blank=True)),
                ("last_error", models.TextField(blank=True)),
                ("failures", models.IntegerField(default=0)),
                ("failing_since", models.DateTimeField(null=True)),
                ("was_silent", models.BooleanField(default=False)),
                ("moved_to", models.CharField(max_length=2000, blank=True)),
                ("address_is_untried", models.BooleanField(default=True)),
                ("is_costly", models.BooleanField(default=False)),
                ("not_modified", models.IntegerField(default=0)),
                ("poll_number", models.IntegerField(default=0)),
                ("poll_repeats", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            "FeedMemory",
            [
                blog_key("memory"),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("body_hash", models.BigIntegerField(default=0)),
                ("reading_version", models.CharField(max_length=50, blank=True)),
                ("last_entries", models.JSONField(default=list)),
                ("feed_title", models.CharField(max_length=300, blank=True)),
                ("renamed_at", models.DateTimeField(null=True)),
                ("rhythm", models.JSONField(default=dict)),
                ("hints", models.JSONField(default=dict)),
                ("hub_key", models.BigIntegerField(default=0)),
            ],
        ),
        copy_columns("queueentry", QUEUE, state=STATE, due_at=DUE_AT, lease="0"),
        copy_columns("pollhealth", HEALTH),
        copy_columns("feedmemory", MEMORY, body_hash="body_digest", reading_version="''"),
        migrations.RemoveIndex("blog", "blog_line"),
        *(
            migrations.RemoveField("blog", name)
            for name in f"{MEMORY} {HEALTH} {QUEUE} body_digest next_poll_at lease".split()
        ),
        migrations.AddField("blog", "earlier_statuses", models.JSONField(default=list)),
        migrations.AddField("blog", "is_mirrored", models.BooleanField(default=False)),
        migrations.RunSQL(  # on SQLite, Django would copy the whole table
            "ALTER TABLE aggregator_post ADD COLUMN state_before_hiding varchar(10) NOT NULL DEFAULT 'public'",
            state_operations=[
                migrations.AddField(
                    "post",
                    "state_before_hiding",
                    models.CharField(max_length=10, default="public", db_default="public"),
                )
            ],
        ),
        *(migrations.RenameField(model, "digest", "secret_hash") for model in ("clientkey", "reader", "stafftoken")),
        migrations.RunPython(fill_new_columns),
        migrations.RunPython(settle_constraints),
        migrations.RemoveField("blog", "line"),
    ]
