import signal
from typing import Any

from aggregator.core.stopping import stopping
from backend.services import ServiceCommand


class Command(ServiceCommand):
    help = "Sends the ticks on which workers look for work. One is enough, and two do no harm."

    def handle(self, *args: Any, **options: Any) -> None:
        from backend.beat import beat  # only this command and the worker pay for importing Celery

        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        beat()
