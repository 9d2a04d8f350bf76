"""Following another Blogwire: its snapshot, then its changes."""

import gzip
import logging
from collections.abc import Iterator
from concurrent.futures import wait
from datetime import timedelta
from itertools import groupby, islice
from typing import Any
from urllib.parse import urlencode

import orjson
from django.conf import settings

from aggregator import jobs, outbound
from aggregator.listings.documents import Document
from aggregator.models import Blog, Category, Post
from aggregator.polling.manners import status_in_words
from aggregator.stopping import stopping
from aggregator.sync.changes import Recorder, recording
from aggregator.sync.copying import copy_blog, copy_posts, drop_blogs, drop_posts

logger = logging.getLogger(__name__)

JOB = "mirror"
LEASE = timedelta(seconds=60)
SNAPSHOT_BYTES, SNAPSHOT_SECONDS = 50_000_000_000, 3600
STEP = 200


class CursorExpired(Exception):
    pass


def would_overwrite_own_blogs() -> bool:
    return bool(settings.UPSTREAM) and not jobs.state_of(JOB) and Blog.objects.exists()


def catch_up() -> None:
    if not settings.UPSTREAM or would_overwrite_own_blogs():
        return
    with jobs.exclusive(JOB, LEASE) as mine:
        if not mine:
            return
        try:
            try:
                _follow(jobs.state_of(JOB).get("cursor") or _load_snapshot())
            except CursorExpired:
                jobs.remember(JOB, cursor="")
            if jobs.take_turn("mirror categories", timedelta(seconds=30)):
                _copy_categories()
            error = ""
        except (outbound.FetchError, gzip.BadGzipFile, EOFError, orjson.JSONDecodeError) as failure:
            error = str(failure)
        if error != (state := jobs.state_of(JOB)).get("error", ""):
            logger.warning("Following upstream: %s", error or "working again")
            jobs.remember(JOB, **{**state, "error": error})


def _follow(cursor: str) -> None:
    """The cursor is saved with the changes that it covers, so a crash at any moment loses and repeats nothing."""
    while cursor and not stopping.is_set():
        page = orjson.loads(_get(f"changes/?{urlencode({'since': cursor})}", max_bytes=500_000_000).read())
        if page["cursor"] == cursor:
            return
        with recording() as log:
            for (kind, present), run in groupby(page["results"], lambda it: (it["type"][:4], bool(it["data"]))):
                changes = list(run)
                if present:
                    _copy(kind, changes, log)
                else:
                    _drop(kind, log, pk__in=[change["id"] for change in changes])
            jobs.remember(JOB, cursor=page["cursor"])
        cursor = page["cursor"] if page["more"] else ""
        jobs.hold(JOB, LEASE)


def _load_snapshot() -> str:
    """Rows come in order of id, so whatever we hold between them is gone upstream. The site serves throughout."""
    jobs.remember(JOB, **{**jobs.state_of(JOB), "cursor": ""})
    request = _request("snapshot/", max_bytes=SNAPSHOT_BYTES, max_seconds=SNAPSHOT_SECONDS)
    download = outbound.start(request)
    while not wait([download], 1).done:
        if stopping.is_set():
            download.cancel()
            return ""
        jobs.hold(JOB, LEASE)
    with _checked(download.result()).file as file, gzip.open(file) as lines:
        documents: Iterator[Document] = map(orjson.loads, lines)
        cursor, last = next(documents)["cursor"], {"blog": 0, "post": 0}
        for kind, run in groupby(documents, lambda document: document["type"]):
            while step := list(islice(run, STEP)):
                if stopping.is_set():
                    return ""
                ids = [document["id"] for document in step]
                with recording() as log:
                    _drop(kind, log, but=ids, pk__gt=last[kind], pk__lte=ids[-1])
                    _copy(kind, step, log)
                last[kind] = ids[-1]
                jobs.hold(JOB, LEASE)
    with recording() as log:
        for kind in last:
            _drop(kind, log, pk__gt=last[kind])
        jobs.remember(JOB, cursor=cursor)
    return cursor


def _copy(kind: str, items: list[Document], log: Recorder) -> None:
    if kind == "post":
        copy_posts([item["data"] for item in items], log)
    else:
        for item in items:
            copy_blog(item["data"], log)


def _drop(kind: str, log: Recorder, but: list[int] | None = None, **which: Any) -> None:
    if kind == "post":
        drop_posts(Post.objects.filter(**which).exclude(pk__in=but or []), log)
    else:
        drop_blogs(Blog.objects.filter(**which).exclude(pk__in=but or []), log)


def _copy_categories() -> None:
    names = {each["slug"]: each["name"] for each in orjson.loads(_get("categories/").read())["results"]}
    if names != dict(Category.objects.values_list("slug", "name")):
        Category.objects.exclude(slug__in=names).delete()
        for slug, name in names.items():
            Category.objects.update_or_create(slug=slug, defaults={"name": name})


def _get(path: str, **limits: Any) -> outbound.Response:
    return _checked(outbound.fetch(_request(path, **limits)))


def _request(path: str, **limits: Any) -> outbound.Request:
    return outbound.Request(f"{settings.UPSTREAM}/api/v1/{path}", **limits)


def _checked(response: outbound.Response) -> outbound.Response:
    if response.status == 410:
        raise CursorExpired
    if response.status != 200:
        raise outbound.FetchError(status_in_words(response.status))
    return response
