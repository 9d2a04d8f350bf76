"""Keeps a mirror in step with its upstream Blogwire, by loading its snapshot and then following its changes."""

import gzip
import logging
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import wait
from datetime import timedelta
from http import HTTPStatus
from itertools import groupby, islice
from typing import Any
from urllib.parse import urlencode

import orjson
from django.conf import settings
from django.db.models import Q

from aggregator.core import outbound
from aggregator.core.errors import Conflict, Expired
from aggregator.core.stopping import stopping
from aggregator.intake.fetching.headers import status_in_words
from aggregator.outputs.sync.copying import copy, copy_categories, drop
from aggregator.queries.listings.public_fields import Json
from aggregator.store import job_state
from aggregator.store.changelog.recording import recording
from aggregator.store.mirror import would_overwrite_own_blogs

logger = logging.getLogger(__name__)

# The job's state holds its `cursor`, the time `heard_at` when upstream was last followed, and the last `error`.
JOB = "mirror"
CATEGORIES_JOB = "mirror categories"
LEASE = timedelta(seconds=60)
PAUSE_AFTER_FAILURE = timedelta(seconds=3)
CATEGORIES_INTERVAL = timedelta(seconds=30)
MAX_PAGE_BYTES = 500_000_000
MAX_SNAPSHOT_BYTES = 50_000_000_000
MAX_SNAPSHOT_SECONDS = 3600
SNAPSHOT_BATCH_ROWS = 200  # One transaction copies this many rows of the snapshot.
UNREADABLE_ERRORS = (gzip.BadGzipFile, zlib.error, EOFError, StopIteration, orjson.JSONDecodeError, KeyError)


def catch_up() -> None:
    """Copies whatever is new upstream, unless another worker is doing so."""
    with job_state.exclusive(JOB, LEASE) as has_lease:
        if not has_lease:
            return
        error = _try_to_catch_up()
        if error != job_state.state_of(JOB).get("error", ""):
            logger.warning("Following upstream: %s", error or "working again")
            _update_state(error=error)
    if error:
        job_state.set_lease(JOB, PAUSE_AFTER_FAILURE)


def _try_to_catch_up() -> str:
    """Returns a message that says what went wrong, or an empty string."""
    try:
        cursor = job_state.state_of(JOB).get("cursor")
        if not cursor:
            cursor = _load_snapshot()
        _follow_changes(cursor)
        # The categories' names are not in the change log, so they are fetched from time to time.
        if job_state.acquire(CATEGORIES_JOB, CATEGORIES_INTERVAL):
            copy_categories(_get_json("categories/")["results"])
            _update_state(heard_at=time.time())
    except Expired:
        logger.warning("Upstream no longer has the changes from our cursor. Starting over from its snapshot.")
        _update_state(cursor="")
    except (outbound.FetchError, Conflict) as failure:
        return str(failure)
    except UNREADABLE_ERRORS:
        return "Its answer is cut off, or is not a Blogwire's."
    return ""


def _follow_changes(cursor: str) -> None:
    """Applies upstream's changes, page by page.

    The cursor is saved in one transaction with the changes that it covers, so a crash loses and repeats nothing.
    """
    while cursor and not stopping.is_set():
        page = _get_json(f"changes/?{urlencode({'since': cursor})}")
        if page["cursor"] == cursor:
            return
        with recording(allowed_on_mirror=True) as log:
            for (kind, has_data), changes in groupby(page["results"], _kind_and_presence):
                if has_data:
                    copy(kind, [change["data"] for change in changes], log)
                else:
                    drop(kind, Q(pk__in=[change["id"] for change in changes]), log)
            _record_progress(cursor=page["cursor"])
        if not page["more"]:
            return
        cursor = page["cursor"]


def _kind_and_presence(change: Json) -> tuple[str, bool]:
    """Returns whether a change is to a "blog" or a "post", and whether that still exists upstream."""
    return change["type"].partition(".")[0], bool(change["data"])


def _load_snapshot() -> str:
    """Makes the mirror equal to upstream's snapshot, and returns its cursor, or "" if the process is stopping.

    The site goes on serving throughout. The snapshot's rows come in order of id, so any row of ours whose id lies
    between two of them is gone upstream.
    """
    if would_overwrite_own_blogs():
        raise Conflict("This database has blogs of its own.")
    response = _download_snapshot()
    if response is None:
        return ""
    last_ids = {"blog": 0, "post": 0}
    with response.file as file, gzip.open(file) as lines:
        records: Iterator[Json] = map(orjson.loads, lines)
        cursor = next(records)["cursor"]
        for kind, batch in _in_batches(records):
            if stopping.is_set():
                return ""
            with recording(allowed_on_mirror=True) as log:
                drop(kind, Q(pk__gt=last_ids[kind], pk__lte=max(batch)) & ~Q(pk__in=batch), log)
                copy(kind, batch.values(), log)
                _record_progress()
            last_ids[kind] = max(batch)
    with recording(allowed_on_mirror=True) as log:
        for kind, last_id in last_ids.items():
            drop(kind, Q(pk__gt=last_id), log)
        _record_progress(cursor=cursor)
    return cursor


def _download_snapshot() -> outbound.Response | None:
    """Downloads the snapshot while renewing the job's lease. Returns None if the process is stopping."""
    download = outbound.start(_request("snapshot/", MAX_SNAPSHOT_BYTES, MAX_SNAPSHOT_SECONDS))
    while not wait([download], timeout=1).done:
        if stopping.is_set():
            download.cancel()
            return None
        job_state.set_lease(JOB, LEASE)
    return _checked(download.result())


def _in_batches(records: Iterator[Json]) -> Iterator[tuple[str, dict[int, Json]]]:
    """Yields the snapshot's records in batches of one kind, each as that kind and the records' data by id."""
    for kind, records_of_kind in groupby(records, lambda record: record["type"]):
        while batch := {record["id"]: record["data"] for record in islice(records_of_kind, SNAPSHOT_BATCH_ROWS)}:
            yield kind, batch


def _record_progress(**state: Any) -> None:
    _update_state(heard_at=time.time(), **state)
    job_state.set_lease(JOB, LEASE)


def _update_state(**changes: Any) -> None:
    state = job_state.state_of(JOB) | changes
    job_state.save_state(JOB, **state)


def _get_json(path: str) -> Json:
    response = outbound.fetch(_request(path, MAX_PAGE_BYTES, outbound.MAX_SECONDS))
    return orjson.loads(_checked(response).read())


def _request(path: str, max_bytes: int, max_seconds: int) -> outbound.Request:
    return outbound.Request(f"{settings.UPSTREAM}/api/v1/{path}", max_bytes=max_bytes, max_seconds=max_seconds)


def _checked(response: outbound.Response) -> outbound.Response:
    if response.status == HTTPStatus.GONE:
        raise Expired
    if response.status == HTTPStatus.ACCEPTED:
        raise outbound.FetchError("Its snapshot is still being built.")
    if response.status != HTTPStatus.OK:
        raise outbound.FetchError(status_in_words(response.status))
    return response
