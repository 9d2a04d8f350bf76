"""Celery's scheduler, made to survive a clock that is set back. It would send nothing until the clock caught up."""

import time
from typing import Any

from celery import beat


class Scheduler(beat.Scheduler):
    ticked_at = 0.0

    def tick(self, *args: Any, **options: Any) -> float:
        if time.time() < self.ticked_at:
            for entry in self.schedule.values():
                entry.last_run_at = entry.default_now()
            self.populate_heap()
        self.ticked_at = time.time()
        return super().tick(*args, **options)
