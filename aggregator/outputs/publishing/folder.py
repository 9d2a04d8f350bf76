"""Brings a folder's files up to date while a web server may be reading them."""

import json
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aggregator.core.errors import Invalid

DRAFTS_PREFIX = ".blogwire-drafts-"
MANIFEST = ".blogwire-files"  # This lists the files that we wrote, which are the only ones that we replace or delete.
MAX_FILES_IN_AN_ERROR = 5

SiteFile = tuple[str, bytes | None]  # This is a file's name and its content, or None if it is to stay as it is.


class FileCounts(NamedTuple):
    changed: int
    same: int
    deleted: int


def write_folder(folder: Path, files: Iterable[SiteFile], optional: Collection[str] = ()) -> FileCounts:
    """Makes the folder hold these files, and deletes those that an earlier run wrote and that are not among them.

    Nothing changes until every file has been drafted. The drafts then take their places one by one, in the order given.
    A file that is named in `optional` is left out if somebody else's stands in its place.
    """
    folder.mkdir(parents=True, exist_ok=True)
    earlier_names = _read_manifest(folder)
    for left_by_a_killed_run in folder.glob(f"{DRAFTS_PREFIX}*"):
        shutil.rmtree(left_by_a_killed_run)

    names: set[str] = set()
    drafts: dict[str, Path] = {}
    with TemporaryDirectory(prefix=DRAFTS_PREFIX, dir=folder) as drafts_folder:
        for number, (name, content) in enumerate(files):
            if name in optional and not _is_ours(folder, name, earlier_names) and os.path.lexists(folder / name):
                continue
            names.add(name)
            if content is not None and not _has_content(folder / name, content):
                drafts[name] = Path(drafts_folder, str(number))
                drafts[name].write_bytes(content)
        _refuse_to_replace(folder, [name for name in drafts if not _is_ours(folder, name, earlier_names)])

        # Listing both sets first means that a killed run leaves no file which the next run would fail to delete.
        _write_manifest(folder, earlier_names | names, drafts_folder)
        for name, draft in drafts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
        unneeded = [name for name in earlier_names - names if _is_ours(folder, name, earlier_names)]
        for name in unneeded:
            if (folder / name).is_file():
                (folder / name).unlink()
        _write_manifest(folder, names, drafts_folder)
    return FileCounts(changed=len(drafts), same=len(names) - len(drafts), deleted=len(unneeded))


def _is_ours(folder: Path, name: str, earlier_names: set[str]) -> bool:
    """The folder may have come from a repository, so a listed name that leads outside it does not count."""
    return name in earlier_names and (folder / name).resolve().is_relative_to(folder.resolve())


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _refuse_to_replace(folder: Path, new_names: list[str]) -> None:
    """Raises Invalid if anything stands where one of our new files would go, because that is somebody else's."""
    theirs = sorted(name for name in new_names if os.path.lexists(folder / name))
    if theirs:
        named = ", ".join(theirs[:MAX_FILES_IN_AN_ERROR])
        if len(theirs) > MAX_FILES_IN_AN_ERROR:
            named += f" and {len(theirs) - MAX_FILES_IN_AN_ERROR} more"
        raise Invalid(
            str(folder),
            f"Publishing would replace files that it did not write: {named}. "
            "Nothing was changed. Move them away, or publish to another folder.",
        )


def _write_manifest(folder: Path, names: set[str], drafts_folder: str) -> None:
    content = json.dumps(sorted(names), indent=0).encode()
    if not _has_content(folder / MANIFEST, content):
        draft = Path(drafts_folder, MANIFEST)
        draft.write_bytes(content)
        draft.replace(folder / MANIFEST)


def _read_manifest(folder: Path) -> set[str]:
    """Returns the names of the files that earlier runs wrote."""
    try:
        names = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return set()
    except (ValueError, RecursionError):
        names = None
    if not isinstance(names, list) or not all(map(_is_file_name, names)):
        # To go on would leave earlier pages in place for good, with any posts that have since been hidden.
        raise Invalid(
            str(folder / MANIFEST),
            "This should list the files that were published, but it is damaged. Nothing was changed. "
            "Restore it, or delete it together with those files.",
        )
    return set(names)


def _is_file_name(name: object) -> bool:
    try:
        return isinstance(name, str) and b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        return False
