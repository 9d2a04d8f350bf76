from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0024_telling_applicants"),
    ]

    operations = [
        migrations.AddField(
            model_name="ownership",
            name="answered_feed_url",
            field=models.CharField(blank=True, db_default="", default="", max_length=2000),
        ),
        migrations.AddField(
            model_name="ownership",
            name="email_language",
            field=models.CharField(blank=True, db_default="", default="", max_length=35),
        ),
        migrations.AddField(
            model_name="ownership",
            name="move_answer",
            field=models.CharField(
                blank=True,
                choices=[("accepted", "Accepted"), ("declined", "Declined")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="ownership",
            name="move_answered_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="ownership",
            name="move_email_due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="ownership",
            name="proof_place",
            field=models.CharField(
                blank=True,
                choices=[("feed", "Feed"), ("home page", "Home Page")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
    ]
