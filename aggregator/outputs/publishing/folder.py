"""Bringing a folder's files up to date while a web server may be reading them."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aggregator.core.errors import Invalid

DRAFTS = ".blogwire-drafts-"
MANIFEST = ".blogwire-files"  # the names that we wrote, which are the only ones that we replace or delete
NAMED = 5  # files, in an error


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
        _refuse_to_replace(folder, [name for name in changed if name not in earlier])
        note(earlier | names)  # so that a run that is killed leaves no file that the next would not delete
        for name, path in changed.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / name)
        for name in earlier - names:
            if (folder / name).is_file():
                (folder / name).unlink()
        note(names)
    return Written(len(changed), len(names) - len(changed), len(earlier - names))


def _refuse_to_replace(folder: Path, new_names: list[str]) -> None:
    """Whatever stands where one of our new files would go is somebody else's."""
    theirs = sorted(name for name in new_names if os.path.lexists(folder / name))
    if theirs:
        more = f" and {len(theirs) - NAMED} more" if len(theirs) > NAMED else ""
        raise Invalid(
            str(folder),
            f"Publishing would replace files that it did not write: {', '.join(theirs[:NAMED])}{more}. "
            "Nothing was changed. Move them away, or publish to another folder.",
        )


def _listed(folder: Path) -> set[str]:
    """Reads the manifest. The folder may have come from a repository, so no name in it is trusted to stay inside."""
    try:
        names = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return set()
    except (ValueError, RecursionError):
        names = None
    if not isinstance(names, list) or not all(map(_is_a_name, names)):
        # To go on would leave earlier pages in place for good, with any posts that have since been hidden.
        raise Invalid(
            str(folder / MANIFEST),
            "This should list the files that were published, but it is damaged. Nothing was changed. "
            "Restore it, or delete it together with those files.",
        )
    return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}


def _is_a_name(name: object) -> bool:
    try:
        return isinstance(name, str) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False
