import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0020_apps_and_offline_marks"),
    ]

    operations = [
        migrations.CreateModel(
            name="EndedFollow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("blog_id", models.BigIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="picture",
            name="thumbnail_color",
            field=models.CharField(max_length=7, null=True),
        ),
        migrations.AddField(
            model_name="picture",
            name="thumbnail_height",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="picture",
            name="thumbnail_width",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="post",
            name="picture_retry_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="post",
            name="thumbnail_color",
            field=models.CharField(max_length=7, null=True),
        ),
        migrations.AddField(
            model_name="post",
            name="thumbnail_height",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="post",
            name="thumbnail_width",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="blogwork",
            name="kind",
            field=models.SmallIntegerField(
                choices=[
                    (1, "Remove"),
                    (2, "Show"),
                    (3, "Set Aside"),
                    (4, "Release"),
                    (5, "Refilter"),
                    (6, "Categorise"),
                    (7, "Rename"),
                    (8, "Forget Pages"),
                    (9, "Reindex Pages"),
                    (10, "Change Icon"),
                ]
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(
                    ("image_is_dead", False),
                    ("image_url__gt", ""),
                    ("thumbnail_width__isnull", True),
                    ("visible", True),
                ),
                fields=["listed_at", "picture_retry_at"],
                name="post_unmeasured",
            ),
        ),
        migrations.AddField(
            model_name="endedfollow",
            name="reader",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="ended_follows", to="aggregator.reader"
            ),
        ),
    ]
