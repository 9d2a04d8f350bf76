from typing import Any

from django.db import migrations, models
from django.db.models import Max, Q

# With too little memory, the index gives whole pages for a common word, and each of their texts is then split again.
SEARCH = """
CREATE OR REPLACE FUNCTION aggregator_search(wanted tsquery, most integer) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 200 SET enable_seqscan = off SET work_mem = '64MB' SET jit = off AS $$
SELECT post_id FROM aggregator_searchtext WHERE array_to_tsvector(string_to_array(trim(words), ' ')) @@ wanted
LIMIT most $$
"""
SOURCES = [("tags", "Its tags"), ("blog", "Its blog's default"), ("learned", "Learned"), ("admin", "An admin")]


def limit_search(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION aggregator_search(tsquery)")
        editor.execute(SEARCH)


def sort_keys_as_python_does(apps: Any, editor: Any) -> None:
    """Pages of tags are cut by the database and merged in Python, so both must break ties alike."""
    if editor.connection.vendor == "postgresql":
        editor.execute('ALTER TABLE aggregator_total ALTER "key" TYPE varchar(210) COLLATE "C"')


def index_only_older_posts(apps: Any, editor: Any) -> None:
    """Those that are stored from now on need no second pass."""
    last = apps.get_model("aggregator", "Post").objects.aggregate(last=Max("pk", default=-1))["last"]
    apps.get_model("aggregator", "Job").objects.create(name="reindexing", state={"version": 1, "before": last + 1})


def add_column(model: str, name: str, definition: str, field: Any) -> migrations.SeparateDatabaseAndState:
    """On SQLite, Django would copy the whole table, and the site would wait."""
    return migrations.SeparateDatabaseAndState(
        [migrations.RunSQL(f"ALTER TABLE aggregator_{model} ADD COLUMN {name} {definition} NOT NULL")],
        [migrations.AddField(model, name, field)],
    )


def post_key(kind: Any, related_name: str, **options: Any) -> Any:
    return kind("aggregator.post", models.DO_NOTHING, related_name=related_name, db_constraint=False, **options)


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0008_trusted_front_page")]
    operations = [
        migrations.RunPython(limit_search),
        add_column("post", "mentions", "integer DEFAULT 0", models.IntegerField(default=0, db_default=0)),
        add_column(
            "post",
            "category_source",
            "varchar(10) DEFAULT 'tags'",
            models.CharField(max_length=10, choices=SOURCES, default="tags", db_default="tags"),
        ),
        add_column("blog", "categories", "jsonb DEFAULT '[]'", models.JSONField(default=list, db_default=[])),
        migrations.AddIndex(
            "post",
            models.Index(
                fields=["mentions", "listed_at", "id"], condition=Q(mentions__gt=0, visible=True), name="post_discussed"
            ),
        ),
        migrations.AddIndex(
            "post", models.Index(fields=["id"], condition=Q(category_source="admin"), name="post_corrected")
        ),
        migrations.CreateModel(
            "Link",
            [
                ("pk", models.CompositePrimaryKey("post", "key", serialize=False)),
                ("post", post_key(models.ForeignKey, "links", db_index=False)),
                ("key", models.BigIntegerField()),
                ("is_own", models.BooleanField()),
            ],
            {"indexes": [models.Index(fields=["key", "is_own", "post"], name="link_to")]},
        ),
        migrations.CreateModel(
            "Total",
            [
                ("pk", models.CompositePrimaryKey("blog", "kind", "language", "key", serialize=False)),
                ("blog", models.BigIntegerField()),
                ("kind", models.CharField(max_length=10)),
                ("language", models.CharField(max_length=35)),
                ("key", models.CharField(max_length=210)),
                ("count", models.IntegerField()),
            ],
            {
                "indexes": [
                    models.Index(
                        fields=["kind", "language", "-count", "key"], condition=Q(blog=0), name="total_largest"
                    )
                ]
            },
        ),
        migrations.CreateModel(
            "StoryPost",
            [
                ("post", post_key(models.OneToOneField, "+", primary_key=True, serialize=False)),
                ("story", models.BigIntegerField()),
                ("place", models.IntegerField()),
                ("last_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            "WordCounts",
            [
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                ("packed", models.TextField()),
                ("scale", models.FloatField()),
            ],
        ),
        migrations.RunPython(sort_keys_as_python_does),
        migrations.RunPython(index_only_older_posts),
    ]
