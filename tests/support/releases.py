"""Released versions of Blogwire, taken from the repository's history."""

import subprocess
import sys
import tarfile
from io import BytesIO

import pytest

from tests.support.instances import ROOT


def released_program(commit, folder):
    """What an `Instance` takes as its `program`."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone whose history holds {commit}")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    return sys.executable, folder / "release/manage.py"
