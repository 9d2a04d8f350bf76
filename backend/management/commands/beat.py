import os
from typing import Any

from aggregator.operations.startup import PreparedCommand


class Command(PreparedCommand):
    help = "Sends the ticks on which workers look for work. One is enough, and two do no harm."

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        from backend.celery import app  # only this command and the worker pay for importing Celery

        app.start(["--quiet", "beat"])
