"""On PostgreSQL, a function that finds words by the index, whatever the planner thinks.

While many posts arrive, the index's list of pending entries makes it look costlier than reading the whole table, which
is a thousand times slower. Doing without that list would halve the speed of an import.
"""

from typing import Any

from django.db import migrations

CREATE = """
CREATE OR REPLACE FUNCTION aggregator_search(wanted tsquery) RETURNS SETOF bigint
LANGUAGE sql STABLE ROWS 200 SET enable_seqscan = off
AS $$ SELECT post_id FROM aggregator_searchtext WHERE array_to_tsvector(string_to_array(trim(words), ' ')) @@ wanted $$
"""


def create_function(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(CREATE)


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0005_real_web")]
    operations = [migrations.RunPython(create_function)]
