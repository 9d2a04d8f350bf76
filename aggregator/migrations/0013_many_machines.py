from django.db import migrations, models


def own_id() -> tuple[str, models.BigAutoField]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0012_flat_costs")]

    operations = [
        migrations.CreateModel("SecretKey", [own_id(), ("value", models.CharField(max_length=100))]),
        migrations.CreateModel(
            "Snapshot",
            [
                own_id(),
                ("etag", models.CharField(max_length=40, unique=True)),
                ("era", models.CharField(max_length=8)),
                ("number", models.BigIntegerField()),
                ("made_for", models.CharField(max_length=300)),
                ("made_at", models.DateTimeField()),
                ("seconds", models.FloatField()),
                ("kept_until", models.DateTimeField(null=True)),
                ("parts", models.JSONField()),
            ],
        ),
    ]
