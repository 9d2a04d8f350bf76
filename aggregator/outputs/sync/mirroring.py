"""Following another Blogwire: its snapshot, then its changes."""

import gzip
import logging
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import wait
from datetime import timedelta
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

JOB = "mirror"  # its state: `cursor`; `heard_at`, when upstream was last followed; and the last `error`
LEASE = timedelta(seconds=60)
PAUSE = timedelta(seconds=3)  # after a failure
SNAPSHOT_BYTES, SNAPSHOT_SECONDS = 50_000_000_000, 3600
STEP = 200
UNREADABLE = (gzip.BadGzipFile, zlib.error, EOFError, StopIteration, orjson.JSONDecodeError, KeyError)


def catch_up() -> None:
    with job_state.exclusive(JOB, LEASE) as mine:
        if not mine:
            return
        error = _attempt()
        if error != job_state.state_of(JOB).get("error", ""):
            logger.warning("Following upstream: %s", error or "working again")
            _note(error=error)
    if error:
        job_state.hold(JOB, PAUSE)


def _attempt() -> str:
    """Says what went wrong, if anything."""
    try:
        _follow(job_state.state_of(JOB).get("cursor") or _load_snapshot())
        if job_state.acquire("mirror categories", timedelta(seconds=30)):  # their names are not in the change log
            copy_categories(_get("categories/")["results"])
            _note(heard_at=time.time())
    except Expired:
        logger.warning("Upstream no longer has the changes from our cursor. Starting over from its snapshot.")
        _note(cursor="")
    except (outbound.FetchError, Conflict) as failure:
        return str(failure)
    except UNREADABLE:
        return "Its answer is cut off, or is not a Blogwire's."
    return ""


def _follow(cursor: str) -> None:
    """The cursor is saved with the changes that it covers, so a crash at any moment loses and repeats nothing."""
    while cursor and not stopping.is_set():
        page = _get(f"changes/?{urlencode({'since': cursor})}")
        if page["cursor"] == cursor:
            return
        with recording(allowed_on_mirror=True) as log:
            for (kind, present), run in groupby(page["results"], lambda it: (it["type"][:4], bool(it["data"]))):
                if present:
                    copy(kind, [change["data"] for change in run], log)
                else:
                    drop(kind, Q(pk__in=[change["id"] for change in run]), log)
            _progress(cursor=page["cursor"])
        cursor = page["cursor"] if page["more"] else ""


def _load_snapshot() -> str:
    """Rows come in order of id, so whatever we hold between them is gone upstream. The site serves throughout."""
    if would_overwrite_own_blogs():
        raise Conflict("This database has blogs of its own.")
    download = outbound.start(_request("snapshot/", SNAPSHOT_BYTES, SNAPSHOT_SECONDS))
    while not wait([download], 1).done:
        if stopping.is_set():
            download.cancel()
            return ""
        job_state.hold(JOB, LEASE)
    with _checked(download.result()).file as file, gzip.open(file) as lines:
        records: Iterator[Json] = map(orjson.loads, lines)
        cursor, last = next(records)["cursor"], {"blog": 0, "post": 0}
        for kind, run in groupby(records, lambda record: record["type"]):
            while step := {record["id"]: record["data"] for record in islice(run, STEP)}:
                if stopping.is_set():
                    return ""
                with recording(allowed_on_mirror=True) as log:
                    drop(kind, Q(pk__gt=last[kind], pk__lte=max(step)) & ~Q(pk__in=step), log)
                    copy(kind, step.values(), log)
                    _progress()
                last[kind] = max(step)
    with recording(allowed_on_mirror=True) as log:
        for kind in last:
            drop(kind, Q(pk__gt=last[kind]), log)
        _progress(cursor=cursor)
    return cursor


def _progress(**state: Any) -> None:
    _note(heard_at=time.time(), **state)
    job_state.hold(JOB, LEASE)


def _note(**state: Any) -> None:
    job_state.remember(JOB, **job_state.state_of(JOB) | state)


def _get(path: str) -> Json:
    return orjson.loads(_checked(outbound.fetch(_request(path, 500_000_000, outbound.MAX_SECONDS))).read())


def _request(path: str, max_bytes: int, max_seconds: int) -> outbound.Request:
    return outbound.Request(f"{settings.UPSTREAM}/api/v1/{path}", max_bytes=max_bytes, max_seconds=max_seconds)


def _checked(response: outbound.Response) -> outbound.Response:
    if response.status == 410:
        raise Expired
    if response.status == 202:
        raise outbound.FetchError("Its snapshot is still being built.")
    if response.status != 200:
        raise outbound.FetchError(status_in_words(response.status))
    return response
