from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0023_site_time_zone"),
    ]

    operations = [
        migrations.AddField(
            model_name="poll",
            name="detail_code",
            field=models.CharField(blank=True, db_default="", default="", max_length=20),
        ),
        migrations.AddField(
            model_name="pollhealth",
            name="last_error_code",
            field=models.CharField(blank=True, db_default="", default="", max_length=20),
        ),
        migrations.AddField(
            model_name="submission",
            name="email",
            field=models.CharField(blank=True, db_default="", default="", max_length=200),
        ),
        migrations.AddField(
            model_name="submission",
            name="email_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="email_attempts",
            field=models.SmallIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="submission",
            name="email_state",
            field=models.CharField(
                blank=True,
                choices=[("due", "Due"), ("sent", "Sent"), ("failed", "Failed")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="language",
            field=models.CharField(blank=True, db_default="", default="", max_length=35),
        ),
        migrations.AddField(
            model_name="submission",
            name="reason_code",
            field=models.CharField(blank=True, db_default="", default="", max_length=20),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["email_state", "email_at"], name="submission_email"),
        ),
    ]
