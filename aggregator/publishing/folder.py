"""Bringing a folder's files up to date while a web server may be reading them."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

DRAFTS = ".blogwire-drafts-"
MANIFEST = ".blogwire-files"  # the names that we wrote, which are the only ones that we delete


class Written(NamedTuple):
    changed: int
    same: int
    deleted: int


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> Written:
    """Nothing changes until every file is made. They then take their places one by one, in the order given."""
    folder.mkdir(parents=True, exist_ok=True)
    earlier, names, changed = _listed(folder), set[str](), dict[str, Path]()
    for left_by_a_killed_run in folder.glob(f"{DRAFTS}*"):
        shutil.rmtree(left_by_a_killed_run)
    with TemporaryDirectory(prefix=DRAFTS, dir=folder) as drafts:

        def draft(name: str, content: bytes) -> Path | None:
            if (folder / name).is_file() and (folder / name).read_bytes() == content:
                return None
            path = Path(drafts, MANIFEST if name == MANIFEST else str(len(names)))
            path.write_bytes(content)
            return path

        def note(ours: set[str]) -> None:
            if path := draft(MANIFEST, json.dumps(sorted(ours), indent=0).encode()):
                path.replace(folder / MANIFEST)

        for name, content in files:
            names.add(name)
            if path := draft(name, content):
                changed[name] = path
        note(earlier | names)  # so that a run that is killed leaves no file that the next would not delete
        for name, path in changed.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / name)
        for name in earlier - names:
            (folder / name).unlink(missing_ok=True)
        note(names)
    return Written(len(changed), len(names) - len(changed), len(earlier - names))


def _listed(folder: Path) -> set[str]:
    """The folder may have come from a repository, so no name in it is trusted to stay inside."""
    try:
        names = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return set()
    return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}
