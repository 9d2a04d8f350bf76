import json
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from aggregator.rules.schedule.budget import MAX_POLLS_A_DAY, MIN_POLLS_A_DAY
from aggregator.rules.schedule.history import HistoryError, parse_time, read_history
from aggregator.rules.schedule.simulation import simulate, tabulate


class Command(BaseCommand):
    help = "Replays posting history through the real scheduler, beside round robin and Miniflux's rule."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a CSV file with the columns blog and published_utc")
        parser.add_argument("--from", dest="start", type=date, required=True, metavar="DATE", help="the first day")
        parser.add_argument("--to", dest="end", type=date, required=True, metavar="DATE", help="the day after the last")
        parser.add_argument("--budget", type=float, default=settings.POLL_BUDGET, help="mean polls a blog a day")
        parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON instead of a table")

    def handle(self, *, file: Path, start: float, end: float, budget: float, as_json: bool, **options: Any) -> None:
        if end <= start:
            raise CommandError("--to must be later than --from.")
        if not MIN_POLLS_A_DAY <= budget <= MAX_POLLS_A_DAY:
            raise CommandError(
                f"--budget must be from {MIN_POLLS_A_DAY:g} (a poll a day) "
                f"to {MAX_POLLS_A_DAY:g} (one every 10 minutes)."
            )
        try:
            results = simulate(read_history(file), start, end, budget)
        except HistoryError as error:
            raise CommandError(error) from error
        if as_json:
            self.stdout.write(json.dumps({name: asdict(result) for name, result in results.items()}, indent=2))
        else:
            self.stdout.write(tabulate(results))


def date(text: str) -> float:
    """Reads a date argument as a Unix time."""
    try:
        return parse_time(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from error
