"""The time zone by which the stored totals are cut, which has been UTC until now."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0022_about_and_category_names")]
    operations = [
        migrations.AddField(
            "changelog", "totals_zone", models.CharField(max_length=64, default="UTC", db_default="UTC")
        )
    ]
