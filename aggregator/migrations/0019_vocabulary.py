from typing import Any

from django.db import migrations, models


def sort_words_as_python_does(apps: Any, editor: Any) -> None:
    """The words that have one beginning are then a range of the index."""
    if editor.connection.vendor == "postgresql":
        editor.execute('ALTER TABLE aggregator_word ALTER COLUMN word TYPE varchar(40) COLLATE "C"')
        editor.execute('ALTER TABLE aggregator_word ALTER COLUMN sound TYPE varchar(60) COLLATE "C"')


def index_only_older_posts(apps: Any, editor: Any) -> None:
    """Those that are stored from now on need no second pass."""
    last = apps.get_model("aggregator", "Post").objects.aggregate(last=models.Max("pk", default=-1))["last"]
    state = {"version": 2, "before": last + 1}
    apps.get_model("aggregator", "Job").objects.update_or_create(name="reindexing", defaults={"state": state})


def count_words_again(apps: Any, editor: Any) -> None:
    """The stored counts are laid out differently. With `has_more`, a learning round is due although nothing changed."""
    apps.get_model("aggregator", "WordCounts").objects.all().delete()
    for job in apps.get_model("aggregator", "Job").objects.filter(name="learning"):
        job.state["has_more"] = True
        job.save()


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0018_stories"),
    ]

    operations = [
        migrations.CreateModel(
            name="CountedPost",
            fields=[
                ("post_id", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Word",
            fields=[
                ("word", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("spelling", models.CharField(max_length=80)),
                ("sound", models.CharField(max_length=60)),
                ("posts", models.IntegerField()),
                ("magnitude", models.SmallIntegerField()),
                ("example", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["sound"], name="word_sound"),
                    models.Index(condition=models.Q(magnitude__gt=1), fields=["magnitude", "word"], name="word_common"),
                    models.Index(fields=["example"], name="word_example"),
                ],
            },
        ),
        migrations.RunPython(sort_words_as_python_does),
        migrations.RunPython(index_only_older_posts),
        migrations.RunPython(count_words_again),
    ]
