"""Takes released versions of Blogwire from the repository's history."""

import subprocess
import sys
import tarfile
from io import BytesIO

import pytest

from tests.support.instances import ROOT
from tests.support.skips import NEEDS_HISTORY


def released_program(commit, folder):
    """Unpacks a commit, and returns the command that an `Instance` takes as its `program`."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(NEEDS_HISTORY)
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    return sys.executable, folder / "release/manage.py"
