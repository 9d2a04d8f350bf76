"""Compares a folder that `publish` has brought up to date with one that it writes from nothing."""

from pathlib import Path
from tempfile import TemporaryDirectory

from aggregator.outputs.publishing.pages import publish
from aggregator.outputs.publishing.theme import Theme


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_publishing_again_equals_publishing_afresh(folder, templates=None):
    publish(folder, Theme(templates))
    with TemporaryDirectory() as fresh:
        publish(Path(fresh), Theme(templates))
        expected = contents(Path(fresh))
    found = contents(folder)
    assert [name for name in expected.keys() | found.keys() if expected.get(name) != found.get(name)] == []
