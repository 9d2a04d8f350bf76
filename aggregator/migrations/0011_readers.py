"""Bookmarks, follows and mutes; and a reader's token becomes its first device."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0010_moving_in"),
    ]

    operations = [
        migrations.AddField(
            model_name="reader",
            name="code_expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="reader",
            name="code_hash",
            field=models.CharField(max_length=64, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="reader",
            name="pick_floor",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "reader",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="devices", to="aggregator.reader"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunSQL(
            "INSERT INTO aggregator_device (reader_id, secret_hash, created_at) "
            "SELECT id, secret_hash, created_at FROM aggregator_reader"
        ),
        migrations.RemoveField(
            model_name="reader",
            name="secret_hash",
        ),
        migrations.CreateModel(
            name="Pick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("saved", "Saved"), ("following", "Following"), ("muted", "Muted")], max_length=10
                    ),
                ),
                ("number", models.BigIntegerField()),
                ("removed", models.BooleanField(default=False)),
                (
                    "blog",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="aggregator.blog"
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="aggregator.post"
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="picks",
                        to="aggregator.reader",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("reader", "kind", "post"), name="pick_of_post"),
                    models.UniqueConstraint(fields=("reader", "kind", "blog"), name="pick_of_blog"),
                ],
            },
        ),
    ]
