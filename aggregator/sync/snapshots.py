"""All public data in one file.

The cursor is taken before the first row is read, so whatever changes during the build is in the changes that follow.
"""

import gzip
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from aggregator import jobs, site
from aggregator.listings import blogs, posts
from aggregator.listings.documents import Document, blog_document, post_document, to_json
from aggregator.models import ChangeLog
from aggregator.stopping import stopping
from aggregator.sync import positions
from aggregator.sync.changes import current_log

JOB = "snapshot"
FOLDER = "snapshots"
LEASE = timedelta(minutes=2)
STEP = 200


def latest() -> tuple[IO[bytes], str] | None:
    """The file and its cursor."""
    state = jobs.state_of(JOB)
    return (default_storage.open(state["file"]), state["cursor"]) if _usable(state, current_log()) else None


def build_if_stale() -> None:
    """Spends at most a hundredth of the time on building, or a tenth while the file holds something since removed."""
    state, log = jobs.state_of(JOB), current_log()
    if _usable(state, log):
        pause = state["seconds"] * (10 if log.last_removal > state["number"] else 100)
        if (log.head, site.origin()) == (state["number"], state["origin"]) or time.time() < state["built_at"] + pause:
            return
    with jobs.exclusive(JOB, LEASE) as mine:
        if mine:
            build()


def build() -> None:
    started, log, origin = time.time(), current_log(), site.origin()
    cursor = positions.cursor(log, log.head)
    with TemporaryFile() as file:
        with gzip.open(file, "wb", compresslevel=3) as lines:
            for document in _documents(cursor, origin):
                if stopping.is_set():
                    return
                lines.write(to_json(document) + b"\n")
        name = default_storage.save(f"{FOLDER}/{cursor}.jsonl.gz", File(file))
    previous, now = jobs.state_of(JOB).get("file"), time.time()
    jobs.remember(
        JOB, file=name, cursor=cursor, era=log.era, number=log.head, origin=origin, built_at=now, seconds=now - started
    )
    for old in default_storage.listdir(FOLDER)[1]:
        if f"{FOLDER}/{old}" not in (name, previous):  # a request may be about to open the previous one
            default_storage.delete(f"{FOLDER}/{old}")


def _usable(state: dict[str, Any], log: ChangeLog) -> bool:
    if not state or state["era"] != log.era or state["number"] < log.floor:
        return False
    return default_storage.exists(state["file"])


def _documents(cursor: str, origin: str) -> Iterator[Document]:
    yield {"type": "snapshot", "cursor": cursor}
    yield from ({"type": "blog", "id": it.pk, "data": blog_document(it, origin)} for it in _by_id(blogs.visible()))
    for post in _by_id(posts.measured(), posts.load_content):
        yield {"type": "post", "id": post.pk, "data": post_document(post, origin)}


def _by_id(rows: QuerySet[Any], load: Callable[[list[Any]], int] = len) -> Iterator[Any]:
    """In short queries, since a long one would hold back SQLite's checkpoints and PostgreSQL's vacuum."""
    last = 0
    while step := list(rows.filter(pk__gt=last).order_by("pk")[:STEP]):
        step = step[: load(step)]
        yield from step
        last = step[-1].pk
        jobs.hold(JOB, LEASE)
