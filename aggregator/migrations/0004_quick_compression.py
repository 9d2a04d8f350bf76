"""PostgreSQL compresses long texts several times faster with lz4, where it was built with it."""

from typing import Any

from django.db import migrations

HAS_LZ4 = "SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"


def use_lz4(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        with editor.connection.cursor() as cursor:
            if cursor.execute(HAS_LZ4).fetchone():
                cursor.execute("ALTER TABLE aggregator_post ALTER content_html SET COMPRESSION lz4")
                cursor.execute("ALTER TABLE aggregator_searchtext ALTER words SET COMPRESSION lz4")


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0003_first_rows")]
    operations = [migrations.RunPython(use_lz4)]
