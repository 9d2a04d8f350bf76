"""The packages of tests/package.json."""

import pytest

from tests.support.instances import ROOT


def npm_file(path):
    if not (file := ROOT / "tests/node_modules" / path).exists():
        pytest.skip("needs npm, for the packages in tests/package.json")
    return file
