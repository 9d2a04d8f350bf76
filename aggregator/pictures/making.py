"""Fetching images, and keeping their thumbnails under the disk cap."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from datetime import timedelta
from typing import IO

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Q, Sum
from django.utils import timezone

from aggregator import outbound
from aggregator.blogs.editing import amend
from aggregator.errors import TooSoon
from aggregator.models import Blog, Picture, Post
from aggregator.pictures.links import SIZES, download_url, picture_key
from aggregator.pictures.resizing import UnusableImage, resize
from aggregator.stopping import stopping
from aggregator.sync.changes import Type, recording

MOST_BYTES, MOST_SECONDS = 10_000_000, 10
LEASE = timedelta(seconds=30)
RETRIES = (timedelta(minutes=30), timedelta(hours=6), timedelta(days=2))  # then the image counts as dead
DEAD = len(RETRIES) + 1  # failures
FRONT_PAGE = 100  # the newest posts, whose thumbnails are made before anyone asks
AT_ONCE = 4


def thumbnail(owner: Post | Blog, size: str, *, may_fetch: bool) -> IO[bytes] | None:
    """Makes it now if need be. Of several callers, one fetches and the rest wait."""
    pictures, now = Picture.objects.filter(key=picture_key(owner)), timezone.now()
    for _ in range(MOST_SECONDS * 5):
        picture = pictures.first()
        if picture and picture.size:
            if picture.touched_at < now - timedelta(hours=1):
                pictures.update(touched_at=now)
            try:
                return default_storage.open(_file_name(picture.key, size))
            except FileNotFoundError:  # the database was restored or moved without its files
                pictures.update(size=0, retry_at=None)
        elif picture and picture.retry_at and picture.retry_at > timezone.now() + LEASE:
            if picture.failures >= DEAD:  # found so for another post
                _give_up(owner)
            break
        elif not may_fetch:
            raise TooSoon("Too many thumbnails are being made.", MOST_SECONDS)
        elif not _make([owner]):
            time.sleep(0.2)
    return None


def prepare_front_page() -> None:
    if not settings.THUMBNAILS:
        return
    posts = Post.objects.filter(visible=True).only("blog_id", "image_url", "image_is_dead").order_by("-listed_at")
    clicked = posts.filter(clicks__gt=0).order_by("-heat")
    shown = [*posts[:FRONT_PAGE], *clicked[:FRONT_PAGE]]
    blogs = Blog.objects.filter(pk__in={post.blog_id for post in shown}).only("url", "image_url", "image_is_dead")
    everything: list[Post | Blog] = [*shown, *blogs]
    owners = {key: owner for owner in everything if (key := picture_key(owner))}
    # One that the cap pushed out has no `retry_at`, and is made again only on request.
    settled = Picture.objects.filter(key__in=owners).exclude(size=0, retry_at__lte=timezone.now())
    done = dict(settled.values_list("key", "failures"))
    for owner in everything:
        if done.get(picture_key(owner), 0) >= DEAD:
            _give_up(owner)
    wanted = [owner for key, owner in owners.items() if key not in done]
    for start in range(0, len(wanted), AT_ONCE):
        if not stopping.is_set():
            _make(wanted[start : start + AT_ONCE])


def _make(owners: Sequence[Post | Blog]) -> bool:
    """Says whether any of the work fell to this caller."""
    now, started = timezone.now(), []
    for owner in owners:
        Picture.objects.get_or_create(key=picture_key(owner), defaults={"touched_at": now, "retry_at": now})
        free = Picture.objects.filter(Q(retry_at=None) | Q(retry_at__lte=now), key=picture_key(owner), size=0)
        if free.update(retry_at=now + LEASE, touched_at=now):
            request = outbound.Request(download_url(owner), {"Accept": "image/*"}, None, MOST_BYTES, MOST_SECONDS)
            started.append((owner, outbound.start(request)))
    for owner, answer in started:
        _keep(owner, answer)
    if started:
        _keep_under_cap()
    return bool(started)


def _keep(owner: Post | Blog, answer: Future[outbound.Response]) -> None:
    picture = Picture.objects.get(key=picture_key(owner))
    try:
        response = answer.result()
        if response.status == 429 or response.status >= 500:
            raise outbound.FetchError
        files = resize(response.read() if response.ok else b"", SIZES[type(owner)])
    except (outbound.FetchError, UnusableImage) as error:
        dead = isinstance(error, outbound.OverLimit | UnusableImage) or picture.failures >= len(RETRIES)
        wait = timedelta(days=30) if dead else RETRIES[picture.failures]
        Picture.objects.filter(key=picture.key).update(
            failures=DEAD if dead else picture.failures + 1, retry_at=timezone.now() + wait
        )
        if dead:
            _give_up(owner)
        return
    _discard(picture.key)
    for size, data in files.items():
        default_storage.save(_file_name(picture.key, size), ContentFile(data))
    Picture.objects.filter(key=picture.key).update(size=sum(map(len, files.values())), failures=0, retry_at=None)


def _give_up(owner: Post | Blog) -> None:
    """Stops advertising thumbnails that cannot be made."""
    same = {"pk": owner.pk, "image_url": owner.image_url}
    with recording() as log:
        if isinstance(owner, Blog):
            for blog in Blog.objects.select_for_update().filter(**same):
                amend(blog, log, image_is_dead=True)
        elif Post.objects.filter(**same, visible=True).update(image_is_dead=True):
            log.posts(Type.POST_UPDATED, owner.blog_id, [owner.pk])


def _keep_under_cap() -> None:
    made = Picture.objects.filter(size__gt=0)
    excess = made.aggregate(total=Sum("size", default=0))["total"] - settings.THUMBNAIL_BYTES
    while excess > 0 and (oldest := made.order_by("touched_at").first()):
        made.filter(key=oldest.key).update(size=0)
        _discard(oldest.key)
        excess -= oldest.size


def _discard(key: str) -> None:
    for sizes in SIZES.values():
        for size in sizes:
            default_storage.delete(_file_name(key, size))


def _file_name(key: str, size: str) -> str:
    return f"thumbnails/{key[:2]}/{key}-{size}.webp"
