"""Runs `blogwire` with other time limits, and with a `stats/` whose query never ends.

The file `queries` logs the start and the end of each such query.
"""

import os
import sys
from pathlib import Path

import django

sys.path.insert(0, str(Path(__file__).parents[2]))

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"
CLIENT_TIMEOUT_SECONDS = int(os.environ.get("CLIENT_TIMEOUT_SECONDS", "30"))


def note(event):
    with Path("queries").open("a") as file:
        print(event, file=file)


def totals():
    from django.db import connection

    note("began")
    try:
        with connection.cursor() as cursor:
            cursor.execute(ENDLESS)
    finally:
        note("ended")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
    django.setup()
    from backend import cli
    from backend.management.commands import web

    web.APPLICATION = "tests.support.endless:application"
    web.MAX_IDLE_SECONDS = CLIENT_TIMEOUT_SECONDS
    cli.main()
else:
    from backend.asgi import application  # noqa: F401

    # isort: split
    from aggregator.queries.stats import totals as stats
    from api.gateway import pools, sending

    stats.site_totals = totals
    pools.READS.deadline_seconds = float(os.environ.get("DEADLINE", "60"))
    sending.SEND_TIMEOUT_SECONDS = CLIENT_TIMEOUT_SECONDS
    sending.DROP_STALLED_AFTER_SECONDS = CLIENT_TIMEOUT_SECONDS
