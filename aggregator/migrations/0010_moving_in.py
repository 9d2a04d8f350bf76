import uuid
from typing import Any

from django.db import migrations, models
from django.db.models import Q
from django.utils import timezone

STATES = [
    ("public", "Public"),
    ("held", "Held for a decision"),
    ("hidden", "Hidden by an admin"),
    ("retracted", "Hidden by its blog's owner"),
    ("deleted", "Withdrawn by its author"),
    ("erased", "Erased by an admin"),
]
LIST_STATES = [("added", "Added"), ("applied", "Applied"), ("dropped", "Dropped")]
# Posts that have no id of their own, or that of an earlier post of another article.
WITHOUT_AN_ID = """
SELECT id FROM (
    SELECT id, own, article, first_value(article) OVER (PARTITION BY own ORDER BY id) AS first FROM (
        SELECT id, coalesce(nullif(guid, ''), url) AS own, coalesce(copy_of, id) AS article FROM aggregator_post
    ) AS posts
) AS ranked WHERE own = '' OR length(own) > 500 OR article <> first
"""


def give_entry_ids(apps: Any, editor: Any) -> None:
    with editor.connection.cursor() as cursor:
        cursor.execute(WITHOUT_AN_ID)
        ids = [(uuid.uuid4().urn, post_id) for (post_id,) in cursor.fetchall()]
        cursor.executemany("UPDATE aggregator_post SET entry_id = %s WHERE id = %s", ids)
    if editor.connection.vendor == "postgresql":  # which alters no table that has checks pending
        editor.connection.check_constraints()


def add_column(model: str, name: str, definition: str, field: Any) -> migrations.SeparateDatabaseAndState:
    """On SQLite, Django would copy the whole table, and the site would wait."""
    return migrations.SeparateDatabaseAndState(
        [migrations.RunSQL(f'ALTER TABLE aggregator_{model} ADD COLUMN "{name}" {definition} NOT NULL')],
        [migrations.AddField(model, name, field)],
    )


def text() -> Any:
    return models.TextField(blank=True, default="", db_default="")


def add_text(model: str, name: str) -> migrations.SeparateDatabaseAndState:
    return add_column(model, name, "text DEFAULT ''", text())


def add_line(model: str, name: str, length: int) -> migrations.SeparateDatabaseAndState:
    field: Any = models.CharField(max_length=length, blank=True, default="", db_default="")
    return add_column(model, name, f"varchar({length}) DEFAULT ''", field)


def add_flag(model: str, name: str) -> migrations.SeparateDatabaseAndState:
    return add_column(model, name, "boolean DEFAULT false", models.BooleanField(default=False, db_default=False))


def row_id() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0009_finding")]
    operations = [
        add_line("blog", "handle", 100),
        add_text("blog", "notes"),
        add_text("blog", "filter"),
        add_text("blog", "exclude"),
        add_column("blog", "only_tags", "jsonb DEFAULT '[]'", models.JSONField(default=list, db_default=[])),
        add_flag("blog", "excerpt_only"),
        add_flag("blog", "is_unsifted"),
        add_column("blog", "archived_count", "integer DEFAULT 0", models.IntegerField(default=0, db_default=0)),
        migrations.AddIndex("blog", models.Index(fields=["id"], condition=Q(is_unsifted=True), name="blog_unsifted")),
        add_line("submission", "reason", 500),
        migrations.AlterField("post", "state", models.CharField(max_length=10, choices=STATES, default="public")),
        add_flag("post", "archived"),
        add_line("post", "kept_out_by", 20),
        migrations.AddField("post", "entry_id", models.CharField(max_length=500, null=True)),
        add_text("post", "withheld_html"),
        migrations.RunPython(give_entry_ids),
        migrations.AddIndex(
            "post", models.Index(fields=["entry_id"], condition=Q(entry_id__isnull=False), name="post_entry_id")
        ),
        migrations.CreateModel(
            "SiteFilter",
            [
                row_id(),
                ("filter", text()),
                ("exclude", text()),
                ("only_tags", models.JSONField(default=list, db_default=[])),
            ],
            {"verbose_name_plural": "site filter"},
        ),
        migrations.CreateModel(
            "ListEntry",
            [
                (
                    "blog",
                    models.OneToOneField(
                        "aggregator.blog", models.CASCADE, primary_key=True, serialize=False, related_name="list_entry"
                    ),
                ),
                ("state", models.CharField(max_length=10, choices=LIST_STATES, default="added")),
                ("key", models.CharField(max_length=200, blank=True)),
                ("said", models.JSONField(default=dict)),
                ("set_by_owner", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            "Ownership",
            [
                row_id(),
                (
                    "reader",
                    models.ForeignKey("aggregator.reader", models.CASCADE, related_name="ownerships", db_index=False),
                ),
                ("blog", models.ForeignKey("aggregator.blog", models.CASCADE, related_name="ownerships")),
                ("proof", models.CharField(max_length=50)),
                ("created_at", models.DateTimeField(default=timezone.now)),
                ("verified_at", models.DateTimeField(null=True)),
                ("wanted_feed_url", models.CharField(max_length=2000, blank=True)),
                ("email", models.CharField(max_length=254, blank=True)),
                ("email_key", models.CharField(max_length=43, null=True, unique=True)),
                ("email_is_confirmed", models.BooleanField(default=False)),
                ("warned_of", models.DateTimeField(null=True)),
            ],
            {"constraints": [models.UniqueConstraint(fields=["reader", "blog"], name="one_ownership")]},
        ),
    ]
