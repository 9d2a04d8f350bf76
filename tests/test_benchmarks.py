"""The benchmarks run by hand, and mypy does not see the scripts that they pass to `blogwire shell` as strings."""

import re
from pathlib import Path

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"
IMPORT = re.compile(r"from (?:aggregator|api|backend|tasks)[\w.]* import [\w, ]+")


def test_all_that_a_benchmark_imports_from_the_product_exists():
    statements = [found for path in BENCHMARKS.glob("*.py") for found in IMPORT.findall(path.read_text())]

    assert statements
    for statement in statements:
        exec(statement, {})
