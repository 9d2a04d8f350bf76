from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0017_whole_posts"),
    ]

    operations = [
        migrations.AddField(
            model_name="storypost",
            name="leads_to",
            field=models.BigIntegerField(db_index=True, null=True),
        ),
        migrations.AlterField(
            model_name="storypost",
            name="place",
            field=models.IntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="storypost",
            name="story",
            field=models.BigIntegerField(db_index=True),
        ),
    ]
