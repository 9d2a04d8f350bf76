"""Has SQLite's full-text index keep each word's place, so that it finds phrases, and counts archived posts in totals.

`operations/recounting.py` fills the totals again at the next start.
"""

from typing import Any

from django.db import migrations, models

# The triggers of migration 0002 belong to the table of texts, so they stay, and serve the new index.
REMAKE_INDEX = (
    "DROP TABLE aggregator_search",
    "CREATE VIRTUAL TABLE aggregator_search USING fts5(words, content=aggregator_searchtext,"
    " content_rowid=post_id, tokenize=ascii, columnsize=0)",
    "INSERT INTO aggregator_search (aggregator_search) VALUES ('rebuild')",
)


def remake_index(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        for statement in REMAKE_INDEX:
            editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0031_long_columns_last")]

    operations = [
        migrations.RunPython(remake_index),
        migrations.RemoveField("blog", "archived_count"),
        migrations.RemoveIndex("total", "total_by_time"),
        migrations.AddField("total", "archived", models.IntegerField(default=0, db_default=0)),
        migrations.AddIndex(
            "total",
            models.Index(
                fields=["kind", "key", "at", "blog", "count", "archived", "language"],
                condition=models.Q(blog__gt=0),
                name="total_of_blogs",
            ),
        ),
    ]
