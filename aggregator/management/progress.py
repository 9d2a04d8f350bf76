"""Shows progress on standard error: as a bar in a terminal, and as a line now and then in a log."""

import sys
from typing import Any

from tqdm import tqdm


def progress(unit: str, **options: Any) -> "tqdm[Any]":
    seconds_between_updates = 0.2 if sys.stderr.isatty() else 10
    return tqdm(unit=f" {unit}", file=sys.stderr, mininterval=seconds_between_updates, **options)
