import os
import subprocess
import sys

import pytest

from tests.support.instances import ROOT
from tests.support.skips import NEEDS_MINIFLUX

HARMLESS = f"""
import pytest

def test_passes(): pass
def test_allowed(): pytest.skip({NEEDS_MINIFLUX!r})
def test_known_to_fail(): pytest.xfail("known")
"""
SKIPS_IN_TESTS = """
import pytest

@pytest.fixture
def program(): pytest.skip("in a fixture")
def test_fixture(program): pass
def test_body(): pytest.skip("in the body")
@pytest.mark.skipif(True, reason="by a mark")
def test_mark(): pass
"""
SKIP_AT_COLLECTION = "import pytest; pytest.skip('at collection', allow_module_level=True)"


@pytest.fixture
def run_pytest(tmp_path):
    def run(modules, *options, forbid):
        for number, source in enumerate(modules):
            (tmp_path / f"test_{number}.py").write_text(source)
        environment = os.environ | {
            "PYTHONPATH": str(ROOT),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "TEST_FORBID_SKIPS": "1" if forbid else "",
        }
        command = [sys.executable, "-m", "pytest", "-p", "tests.support.skips", *options]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("options", [["--continue-on-collection-errors"], ["-p", "xdist", "-n", "1"]])
def test_in_ci_every_kind_of_skip_fails_the_run(run_pytest, options):
    done = run_pytest([SKIPS_IN_TESTS, SKIP_AT_COLLECTION], *options, forbid=True)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED
    for reason in ("in a fixture", "in the body", "by a mark", "at collection"):
        assert f"does not allow: {reason}" in done.stdout


def test_in_ci_a_stated_skip_and_an_expected_failure_pass(run_pytest):
    done = run_pytest([HARMLESS], forbid=True)
    assert done.returncode == pytest.ExitCode.OK
    assert "1 passed, 1 skipped, 1 xfailed" in done.stdout


def test_outside_ci_a_skip_is_only_a_skip(run_pytest):
    done = run_pytest([SKIPS_IN_TESTS, SKIP_AT_COLLECTION], forbid=False)
    assert done.returncode == pytest.ExitCode.OK
    assert "4 skipped" in done.stdout
