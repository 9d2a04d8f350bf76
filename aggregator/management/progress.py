"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
from typing import Any

from tqdm import tqdm


def progress(unit: str, **options: Any) -> "tqdm[Any]":
    return tqdm(unit=f" {unit}", file=sys.stderr, mininterval=0.2 if sys.stderr.isatty() else 10, **options)
