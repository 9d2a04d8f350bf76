import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0019_vocabulary"),
    ]

    operations = [
        migrations.CreateModel(
            name="AppPassword",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("username", models.CharField(max_length=30)),
                ("seen_on", models.DateField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ListingMark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read", models.BooleanField()),
                ("made_at", models.DateTimeField()),
                ("filters", models.JSONField()),
                ("up_to_change", models.BigIntegerField()),
                ("found_by", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="device",
            name="name",
            field=models.CharField(blank=True, db_default="", default="", max_length=100),
        ),
        migrations.AddField(
            model_name="device",
            name="seen_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="mark",
            name="made_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="reader",
            name="lists_number",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="reader",
            name="marks_after_folding",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["at"], name="change_by_time"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(condition=models.Q(("backlog", False)), fields=["found_at"], name="post_found"),
        ),
        migrations.AddField(
            model_name="apppassword",
            name="reader",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="app_passwords", to="aggregator.reader"
            ),
        ),
        migrations.AddField(
            model_name="listingmark",
            name="reader",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="listing_marks", to="aggregator.reader"
            ),
        ),
    ]
