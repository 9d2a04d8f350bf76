from typing import Any

from backend.services import ServiceCommand


class Command(ServiceCommand):
    help = "Runs Celery beat, which sends workers each task that is due. One is enough, and two do no harm."

    def handle(self, *args: Any, **options: Any) -> None:
        from backend.celery import app  # Only this command and the worker pay for importing Celery.

        app.start(["--quiet", "beat"])
