"""Describes the background tasks, from Celery's beat schedule and each task's docstring."""

from inspect import getdoc

from django.utils.module_loading import import_string

from backend.reference.markdown import code, sentence, table
from tasks.schedule import beat_schedule


def tasks_table() -> str:
    on_other_sites = _seconds_by_task(for_mirror=False)
    on_mirrors = _seconds_by_task(for_mirror=True)
    rows = []
    for task, seconds in sorted((on_other_sites | on_mirrors).items()):
        purpose = _summary(task)
        if task not in on_mirrors:
            purpose += " A mirror does not run it."
        elif task not in on_other_sites:
            purpose += " Only a mirror runs it."
        rows.append((code(task), f"{seconds} s", purpose))
    return table(("Task", "Interval", "What it does"), rows)


def _seconds_by_task(for_mirror: bool) -> dict[str, int]:
    return {entry["task"]: entry["schedule"] for entry in beat_schedule(for_mirror).values()}


def _summary(task: str) -> str:
    docstring = getdoc(import_string(task).run) or ""
    return sentence(docstring.partition("\n\n")[0])
