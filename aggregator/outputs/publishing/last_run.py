"""Remembers what `publish` last wrote to a folder, so that the next run makes only the pages that could differ.

A page is kept if all of these hold. In any doubt it is made again, which costs only time.

- The code, the templates and the settings are as they were.
- Its recipe is as it was. That is whatever else it is made from, such as the ids of its posts.
- None of its posts has changed.
- Nobody has touched its file.
"""

import os
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import django
import orjson
from django.conf import settings

import aggregator
from aggregator.core.errors import Expired
from aggregator.core.hashing import hash64
from aggregator.models import Change, Post
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log

RECORDS_KEPT = timedelta(days=30)

Comments = set[tuple[int, int, int | None]]  # Each is a post's id, its blog's id, and its number of comments.


class MadePage(NamedTuple):
    recipe: int
    formula_files: list[str]  # These are the patterns of the files that it needs for its formulas.
    stamp: str = ""  # This tells whether its file has been touched.


class Record(NamedTuple):
    """What a run leaves for the next."""

    last_change: int
    pages: dict[str, MadePage]
    comments: Comments


def fingerprint(*values: object) -> int:
    return hash64(orjson.dumps(values))


class LastRun:
    def __init__(self, folder: Path, common_recipe: int) -> None:
        """Reads what the last run left. `common_recipe` stands for whatever every page is made from."""
        self._folder = folder
        self._record = settings.DATA_DIR / "published" / f"{hash64(os.fsencode(folder.resolve())):x}.json"
        self._basis = fingerprint(common_recipe, django.__version__, _stamps_of_code())
        self._log = current_log()  # Whatever changes after this is read, the next run will see as a change.
        self._pages: dict[str, MadePage] = {}
        self._comments = _counts_of_comments()
        record = self._read_record()
        self._earlier_pages = record.pages

        logged = Change.objects.filter(number__gt=record.last_change, type__startswith="post.")
        changed = set(logged.values_list("object_id", "blog_id"))
        changed.update((post_id, blog_id) for post_id, blog_id, _ in self._comments ^ record.comments)
        self.changed_post_ids = {post_id for post_id, _ in changed}
        self.blog_ids_with_changed_posts = {blog_id for _, blog_id in changed}

    def unchanged_page(self, file: str, recipe: int) -> MadePage | None:
        """Returns the page if the last run made it by this recipe, and its file is as that run left it."""
        page = self._earlier_pages.get(file)
        if page and page.recipe == recipe and page.stamp == _stamp(self._folder / file):
            return page
        return None

    def note(self, file: str, page: MadePage) -> None:
        """Notes a page that this run has made or kept."""
        self._pages[file] = page

    def save(self) -> None:
        """Records this run for the next. Call it once the folder has been written."""
        pages = {}
        for file, page in self._pages.items():
            pages[file] = (page.recipe, page.formula_files, page.stamp or _stamp(self._folder / file))
        self._record.parent.mkdir(exist_ok=True)
        self._record.write_bytes(orjson.dumps([self._basis, cursors.head_of(self._log), pages, list(self._comments)]))
        _drop_old_records(self._record.parent)

    def _read_record(self) -> Record:
        """Returns an empty record if there was no run, it was killed as it saved, or the log does not reach back."""
        with suppress(FileNotFoundError, orjson.JSONDecodeError, Expired):
            basis, *parts = orjson.loads(self._record.read_bytes())
            if basis == self._basis:
                cursor, pages, comments = parts
                return Record(
                    last_change=cursors.change_number(cursor, self._log),
                    pages={file: MadePage(*page) for file, page in pages.items()},
                    comments=set(map(tuple, comments)),
                )
        return Record(self._log.head, pages={}, comments=set())


def _drop_old_records(folder: Path) -> None:
    """A site that is published to a new folder each time would otherwise gather records for ever."""
    oldest_kept = time.time() - RECORDS_KEPT.total_seconds()
    for record in folder.iterdir():
        if record.stat().st_mtime < oldest_kept:
            record.unlink()


def _counts_of_comments() -> Comments:
    """Reads the one thing that a page shows of a post and that can change without the change log saying so."""
    return set(Post.objects.exclude(comments=None).values_list("pk", "blog", "comments"))


def _stamps_of_code() -> list[str]:
    return [_stamp(path) for path in sorted(Path(aggregator.__file__).parent.rglob("*.py"))]


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"
