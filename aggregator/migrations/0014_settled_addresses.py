import re
from typing import Any

from django.db import migrations, models
from django.db.models import F

# A poll's message quotes an address before a comma, or before its last full stop.
QUOTED_ADDRESS = re.compile(r"https?://([^/?#\s]+)\S*(?=, |\.\Z)")


def bring_rows_along(apps: Any, editor: Any) -> None:
    Blog = apps.get_model("aggregator", "Blog")
    Poll = apps.get_model("aggregator", "Poll")
    PollHealth = apps.get_model("aggregator", "PollHealth")
    Blog.objects.filter(is_mirrored=True).update(settled_feed_url=F("feed_url"))
    Blog.objects.filter(status="hidden", notes__regex=r"Its owner left on [0-9-]{10}\.$").update(has_left=True)

    # These messages are public, and could quote an address with a secret in its path, or with its query cut short.
    for model, column in ((Poll, "detail"), (PollHealth, "last_error")):
        for pk, text in list(model.objects.filter(**{f"{column}__contains": "://"}).values_list("pk", column)):
            model.objects.filter(pk=pk).update(**{column: QUOTED_ADDRESS.sub(r"an address at \1", text)})


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0013_many_machines")]

    operations = [
        migrations.AddField("blog", "has_left", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("blog", "settled_as_secret", models.BooleanField(db_default=False, default=False)),
        migrations.AddField(
            "blog", "settled_feed_url", models.CharField(blank=True, db_default="", default="", max_length=2000)
        ),
        migrations.RunPython(bring_rows_along, migrations.RunPython.noop),
    ]
