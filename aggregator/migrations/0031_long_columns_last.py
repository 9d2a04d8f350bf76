"""Moves a post's two long columns to the end of its row on SQLite, and indexes posts in two more ways.

SQLite adds each new column at the end of a row, and must read through a long text to reach the columns after it.
Django orders a table's columns as its migrations added them, and copies a SQLite table whenever a column is altered.
So the two fields are taken out and added again in Django's record alone, and then one of them is altered.
"""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0030_spam")]

    operations = [
        migrations.RemoveIndex("post", "post_latest"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField("post", "content_html"),
                migrations.AddField("post", "content_html", models.TextField(blank=True)),
                migrations.RemoveField("post", "withheld_html"),
                migrations.AddField("post", "withheld_html", models.TextField(blank=True, default="", db_default="")),
            ]
        ),
        migrations.AlterField("post", "content_html", models.TextField(blank=True, default="", db_default="")),
        migrations.AddIndex(
            "post", models.Index(fields=["listed_at", "id", "visible", "blog", "copy_of"], name="post_latest")
        ),
        migrations.AddIndex(
            "post", models.Index(fields=["blog", "id"], condition=models.Q(visible=False), name="post_unseen_by_blog")
        ),
    ]
