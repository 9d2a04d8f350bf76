import os
from typing import Any

from aggregator.operations.startup import PreparedCommand
from backend import tuning


class Command(PreparedCommand):
    help = "Runs the background jobs. One worker uses one core, and a second for parsing; run as many as you like."

    def handle(self, *args: Any, **options: Any) -> None:
        tuning.yield_to_web()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        from backend.celery import app  # only this command and beat pay for importing Celery

        app.start(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])
