"""Totals that every write keeps. `operations/recounting.py` fills them, at the first start."""

from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Q, Subquery, Sum

SEARCH = """
CREATE OR REPLACE FUNCTION aggregator_search(wanted tsquery, beyond bigint, most integer) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 200 SET enable_seqscan = off SET work_mem = '64MB' SET jit = off AS $$
SELECT post_id FROM aggregator_searchtext
WHERE array_to_tsvector(string_to_array(trim(words), ' ')) @@ wanted AND post_id + 0 > beyond LIMIT most $$
"""


def search_beyond_an_id(apps: Any, editor: Any) -> None:
    """The `+ 0` keeps the planner from walking the primary key, and splitting every text on the way."""
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION aggregator_search(tsquery, integer)")
        editor.execute(SEARCH)


def sort_keys_as_python_does(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute('ALTER TABLE aggregator_total ALTER COLUMN "key" TYPE varchar(210) COLLATE "C"')


def sum_clicks(apps: Any, editor: Any) -> None:
    clicked = apps.get_model("aggregator", "Post").objects.filter(visible=True, clicks__gt=0)
    own = clicked.filter(blog=OuterRef("pk")).values("blog")
    sums = {name: Subquery(own.annotate(n=Sum(name)).values("n")) for name in ("clicks", "visits")}
    apps.get_model("aggregator", "Blog").objects.filter(pk__in=clicked.values("blog")).update(**sums)
    apps.get_model("aggregator", "Job").objects.filter(name__in=["totals", "snapshot"]).delete()


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0011_readers")]

    operations = [
        migrations.DeleteModel("Total"),
        migrations.CreateModel(
            "Total",
            [
                ("pk", models.CompositePrimaryKey("blog", "kind", "at", "key", "language", serialize=False)),
                ("blog", models.BigIntegerField()),
                (
                    "kind",
                    models.CharField(
                        max_length=10,
                        choices=[(it, it.title()) for it in ("posts", "category", "tag", "month", "day", "hour")],
                    ),
                ),
                ("at", models.BigIntegerField()),
                ("key", models.CharField(max_length=210)),
                ("language", models.CharField(max_length=35)),
                ("count", models.IntegerField()),
                ("timed", models.IntegerField()),
                ("delay", models.BigIntegerField()),
            ],
            {
                "indexes": [
                    models.Index(
                        fields=["language", "-count", "key"], condition=Q(blog=0, kind="tag"), name="total_tags"
                    ),
                    models.Index(
                        fields=["kind", "key", "at", "blog", "count"],
                        condition=Q(at__gt=0, blog__gt=0),
                        name="total_by_time",
                    ),
                ]
            },
        ),
        migrations.RunPython(sort_keys_as_python_does),
        migrations.AddField("blog", "clicks", models.BigIntegerField(default=0, db_default=0)),
        migrations.AddField("blog", "visits", models.BigIntegerField(default=0, db_default=0)),
        migrations.AddIndex(
            "blog", models.Index(fields=["visits", "id"], condition=Q(clicks__gt=0), name="blog_popular")
        ),
        migrations.AddIndex("blog", models.Index(fields=["last_post_at", "id"], name="blog_last_post")),
        migrations.AddIndex(
            "post", models.Index(fields=["blog", "id"], condition=Q(visible=True, archived=False), name="post_arrivals")
        ),
        migrations.RemoveIndex("post", "post_visited"),
        migrations.AddIndex(
            "post",
            models.Index(
                fields=["listed_at", "blog", "clicks", "visits", "language"],
                condition=Q(clicks__gt=0, visible=True),
                name="post_visited",
            ),
        ),
        migrations.RunPython(search_beyond_an_id),
        migrations.RunPython(sum_clicks),
    ]
