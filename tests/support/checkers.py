"""Finds files in the npm packages of tests/package.json."""

import pytest

from tests.support.instances import ROOT


def npm_file(path):
    file = ROOT / "tests/node_modules" / path
    if not file.exists():
        pytest.skip("needs npm, for the packages in tests/package.json")
    return file
