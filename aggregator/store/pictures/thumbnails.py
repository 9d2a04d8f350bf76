"""Fetching images, and keeping their thumbnails under the disk cap."""

import logging
from concurrent.futures import Future
from contextlib import suppress
from datetime import timedelta
from typing import IO

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Q, Sum
from django.utils import timezone

from aggregator.core import disk, outbound
from aggregator.core.db.deferred import Deferred
from aggregator.core.errors import TooSoon
from aggregator.core.steps import Steps, pause, run_together
from aggregator.core.stopping import stopping
from aggregator.models import Blog, Picture, Post
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Type, recording
from aggregator.store.pictures.links import SIZES, download_url, picture_key
from aggregator.store.pictures.resizing import UnusableImage, resize

logger = logging.getLogger(__name__)

MOST_BYTES, MOST_SECONDS = 10_000_000, 10
LEASE = timedelta(seconds=30)
RETRIES = (timedelta(minutes=30), timedelta(hours=6), timedelta(days=2))  # then the image counts as dead
AFTER_OUR_FAULT = timedelta(minutes=5)  # the blog is not asked for an image again and again
DEAD = len(RETRIES) + 1  # failures
FRONT_PAGE = 100  # the newest posts, whose thumbnails are made before anyone asks
AT_ONCE = 24


_touch = Deferred(lambda key, now: Picture.objects.filter(key=key).update(touched_at=now))
_give_up_later = Deferred(lambda key, owner: _give_up(owner), most=100)


def thumbnail(owner: Post | Blog, size: str) -> IO[bytes] | None:
    """None where it cannot be had. Raises TooSoon where it has yet to be made."""
    picture, now = Picture.objects.filter(key=picture_key(owner)).first(), timezone.now()
    if picture and picture.size:
        if picture.touched_at < now - timedelta(hours=1):
            _touch(picture.key, now)
        with suppress(FileNotFoundError):
            return default_storage.open(_file_name(picture.key, size))
    elif picture and _has_failed(picture):
        if picture.failures >= DEAD:  # found so for another post
            _give_up_later((picture.key, owner.pk), owner)
        return None
    raise TooSoon("This thumbnail is being made.", MOST_SECONDS)


def make_or_await(owner: Post | Blog) -> Steps[None]:
    """Of several callers, one fetches and the rest wait."""
    pictures = Picture.objects.filter(key=picture_key(owner))
    if not all(default_storage.exists(_file_name(picture_key(owner), size)) for size in SIZES[type(owner)]):
        pictures.filter(size__gt=0).update(size=0, retry_at=None)  # the database was restored or moved without them
    for _ in range(MOST_SECONDS * 4):
        if (picture := pictures.first()) and (picture.size or _has_failed(picture)):
            return
        if disk.is_full() or (yield from _make(owner)):
            return
        yield pause(0.25)


def _has_failed(picture: Picture) -> bool:
    return bool(picture.retry_at and picture.retry_at > timezone.now() + LEASE)


def prepare_front_page() -> None:
    if not settings.THUMBNAILS or disk.is_full():
        return
    posts = Post.objects.public().only("blog_id", "image_url", "image_is_dead").order_by("-listed_at")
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
    wanted = (owner for key, owner in owners.items() if key not in done and not stopping.is_set())
    run_together(map(_make, wanted), AT_ONCE)


def _make(owner: Post | Blog) -> Steps[bool]:
    """Says whether the work fell to this caller."""
    now, key = timezone.now(), picture_key(owner)
    Picture.objects.get_or_create(key=key, defaults={"touched_at": now, "retry_at": now})
    free = Picture.objects.filter(Q(retry_at=None) | Q(retry_at__lte=now), key=key, size=0)
    if not (free.exists() and free.update(retry_at=now + LEASE, touched_at=now)):
        return False
    answer = outbound.start(
        outbound.Request(download_url(owner), {"Accept": "image/*"}, None, MOST_BYTES, MOST_SECONDS)
    )
    yield answer
    try:
        _keep(owner, answer)
        _keep_under_cap()
    except OSError as error:
        logger.warning("A thumbnail could not be stored: %s", error)
        Picture.objects.filter(key=key, size=0).update(retry_at=timezone.now() + AFTER_OUR_FAULT)
    return True


def _keep(owner: Post | Blog, answer: Future[outbound.Response]) -> None:
    picture = Picture.objects.get(key=picture_key(owner))
    try:
        files = _thumbnails_from(answer.result(), SIZES[type(owner)])
    except outbound.OurFault:
        return
    except (outbound.FetchError, UnusableImage) as error:
        dead = isinstance(error, outbound.OverLimit | UnusableImage) or picture.failures >= len(RETRIES)
        wait = timedelta(days=30) if dead else RETRIES[picture.failures]
        Picture.objects.filter(key=picture.key).update(
            failures=DEAD if dead else picture.failures + 1, retry_at=timezone.now() + wait
        )
        if dead:
            _give_up(owner)
        return
    discard(picture.key)
    for size, data in files.items():
        default_storage.save(_file_name(picture.key, size), ContentFile(data))
    Picture.objects.filter(key=picture.key).update(size=sum(map(len, files.values())), failures=0, retry_at=None)


def _thumbnails_from(response: outbound.Response, sizes: dict[str, int]) -> dict[str, bytes]:
    """Raises FetchError where another try may succeed, and UnusableImage where it will not."""
    if response.status in (404, 410):
        raise UnusableImage
    if not response.ok:
        raise outbound.FetchError
    try:
        return resize(response.read(), sizes)
    except UnusableImage as error:
        if response.may_be_cut_off:
            raise outbound.FetchError from error
        raise


def _give_up(owner: Post | Blog) -> None:
    """Stops advertising thumbnails that cannot be made."""
    same = {"pk": owner.pk, "image_url": owner.image_url}
    with recording(allowed_on_mirror=True) as log:
        if isinstance(owner, Blog):
            for blog in Blog.objects.select_for_update().filter(**same):
                save_changes(blog, log, image_is_dead=True)
        elif Post.objects.public().filter(**same).update(image_is_dead=True):
            log.posts(Type.POST_UPDATED, owner.blog_id, [owner.pk])


def _keep_under_cap() -> None:
    made = Picture.objects.filter(size__gt=0)
    excess = made.aggregate(total=Sum("size", default=0))["total"] - settings.THUMBNAIL_BYTES
    while excess > 0 and (oldest := made.order_by("touched_at").first()):
        made.filter(key=oldest.key).update(size=0)
        discard(oldest.key)
        excess -= oldest.size


def discard(key: str) -> None:
    for sizes in SIZES.values():
        for size in sizes:
            default_storage.delete(_file_name(key, size))


def _file_name(key: str, size: str) -> str:
    return f"thumbnails/{key[:2]}/{key}-{size}.webp"
