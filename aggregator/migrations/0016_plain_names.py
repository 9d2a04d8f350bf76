from django.db import migrations, models

KINDS = [
    (1, "Remove"),
    (2, "Show"),
    (3, "Set Aside"),
    (4, "Release"),
    (5, "Refilter"),
    (6, "Categorise"),
    (7, "Rename"),
]


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0015_nothing_is_lost")]

    operations = [
        migrations.RenameField("changelog", "era", "generation"),
        migrations.RenameField("changelog", "past_eras", "past_generations"),
        migrations.RenameField("snapshot", "era", "generation"),
        migrations.RenameField("blog", "settled_feed_url", "reviewed_feed_url"),
        migrations.RenameField("blog", "settled_as_secret", "reviewed_as_secret"),
        migrations.RenameModel("UnsettledPost", "UnreconciledPost"),
        migrations.AlterField("blogwork", "kind", models.SmallIntegerField(choices=KINDS)),
    ]
