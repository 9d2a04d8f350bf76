"""Fetches images, and keeps their thumbnails in storage under the limit on disk space.

A `Picture` row says how things stand with one image:

- If it has a `size`, its thumbnails are in storage.
- If its `retry_at` is less than `LEASE` ahead, somebody is fetching it. If that is further ahead, the last try failed.
- If it has neither, its thumbnails were evicted, and are made again when somebody asks for one.
"""

import logging
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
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
from aggregator.store.pictures.details import Details, details_of, give_to, measure
from aggregator.store.pictures.links import BLOG_COLUMNS, POST_COLUMNS, SIZES, download_url, picture_key
from aggregator.store.pictures.resizing import UnusableImage, resize

logger = logging.getLogger(__name__)

MAX_IMAGE_BYTES = 10_000_000
MAX_FETCH_SECONDS = 10
MAX_FETCHES_AT_ONCE = 24
# Whoever fetches an image has it to themselves for this long, and the others look this often whether it is ready.
LEASE = timedelta(seconds=30)
LOOK_AGAIN_SECONDS = 0.25

# The waits after each failure in a row. One more failure, and the image counts as dead.
RETRY_WAITS = (timedelta(minutes=30), timedelta(hours=6), timedelta(days=2))
FAILURES_WHEN_DEAD = len(RETRY_WAITS) + 1
WAIT_WHEN_DEAD = timedelta(days=30)
# When we cannot store a thumbnail, this wait keeps us from asking the blog for the image again and again.
WAIT_AFTER_OUR_FAULT = timedelta(minutes=5)

# Thumbnails are made before anyone asks for this many of the newest posts, and as many of the trending ones.
PREPARED_POSTS = 100
# A picture's `touched_at` is written at most once in this time.
TOUCH_EVERY = timedelta(hours=1)


def thumbnail(owner: Post | Blog, size: str) -> IO[bytes] | None:
    """Opens a thumbnail, or returns None if the image cannot be had. Raises `TooSoon` if it has yet to be made."""
    picture = Picture.objects.filter(key=picture_key(owner)).first()
    now = timezone.now()
    if picture and picture.size:
        if picture.touched_at < now - TOUCH_EVERY:
            _update_soon(picture.key, {"touched_at": now})
        if isinstance(owner, Post):
            _catch_up_with(picture, owner)
        with suppress(FileNotFoundError):
            return default_storage.open(_file_name(picture.key, size))
    elif picture and has_failed(picture):
        if picture.failures >= FAILURES_WHEN_DEAD:
            # The image was found dead for another owner, and this one still advertises it.
            _give_up_soon((picture.key, owner.pk), owner)
        return None
    raise TooSoon("This thumbnail is being made.", MAX_FETCH_SECONDS)


def _catch_up_with(picture: Picture, post: Post) -> None:
    """Gives a post that a reader is looking at its picture's details, if it lacks them or has older ones."""
    details = stored_details(picture)
    if details and details != details_of(post):
        _give_soon(post.pk, post, details)


def stored_details(picture: Picture) -> Details | None:
    """Returns the details of a post's picture, or None if its image must be fetched for them.

    A thumbnail that an earlier version made has none in its row, so its file is measured.
    """
    if details_of(picture) or not picture.size:
        return details_of(picture)
    try:
        with default_storage.open(_file_name(picture.key, "large")) as file:
            webp = BytesIO(file.read())
    except FileNotFoundError:
        webp = BytesIO()
    try:
        details = measure(webp)
    except OSError:  # The file is missing or damaged, so it counts as evicted.
        _update_soon(picture.key, {"size": 0})
        return None
    _update_soon(picture.key, details._asdict())
    return details


_update_soon = Deferred(lambda key, values: Picture.objects.filter(key=key).update(**values))
_give_soon = Deferred(lambda post_id, post, details: give_to(post, details), max_waiting=100)
_give_up_soon = Deferred(lambda key, owner: give_up(owner), max_waiting=100)


def make_or_await(owner: Post | Blog) -> Steps[None]:
    """Makes the owner's thumbnails. Of several callers, one fetches the image and the rest wait for it."""
    key = picture_key(owner)
    pictures = Picture.objects.filter(key=key)
    if not all(default_storage.exists(_file_name(key, size)) for size in SIZES[type(owner)]):
        # If the row says that they were made, the database was restored or moved without the files.
        pictures.filter(size__gt=0).update(size=0, retry_at=None)
    for _ in range(int(MAX_FETCH_SECONDS / LOOK_AGAIN_SECONDS)):
        picture = pictures.first()
        if picture and (picture.size or has_failed(picture)):
            return
        if disk.is_full():
            return
        has_fetched = yield from make(owner)
        if has_fetched:
            return
        yield pause(LOOK_AGAIN_SECONDS)


def has_failed(picture: Picture) -> bool:
    return picture.retry_at is not None and picture.retry_at > timezone.now() + LEASE


def prepare_front_page() -> None:
    """Makes the thumbnails of the newest and the trending posts, and their blogs' icons, before anyone asks."""
    if not settings.THUMBNAILS or disk.is_full():
        return
    owners = _front_page_owners()
    owner_by_key = {picture_key(owner): owner for owner in owners}
    owner_by_key.pop("", None)
    # Only a picture whose retry is due is tried again. An evicted one has no `retry_at`, and waits for a request.
    left_alone = Picture.objects.filter(key__in=owner_by_key).exclude(size=0, retry_at__lte=timezone.now())
    failures_by_key = dict(left_alone.values_list("key", "failures"))
    for owner in owners:
        if failures_by_key.get(picture_key(owner), 0) >= FAILURES_WHEN_DEAD:
            give_up(owner)
    wanted = [owner for key, owner in owner_by_key.items() if key not in failures_by_key]
    # The generator is lazy, so that no further fetch starts once the process has been told to stop.
    run_together((make(owner) for owner in wanted if not stopping.is_set()), MAX_FETCHES_AT_ONCE)


def _front_page_owners() -> list[Post | Blog]:
    posts = Post.objects.public().only(*POST_COLUMNS)
    newest = posts.order_by("-listed_at")[:PREPARED_POSTS]
    trending = posts.filter(clicks__gt=0).order_by("-heat")[:PREPARED_POSTS]
    shown = [*newest, *trending]
    blogs = Blog.objects.filter(pk__in={post.blog_id for post in shown}).only(*BLOG_COLUMNS)
    return [*shown, *blogs]


def make(owner: Post | Blog, used_at: datetime | None = None) -> Steps[bool]:
    """Fetches the image and stores its thumbnails. Returns False, having done nothing, if the lease is not free.

    The thumbnails take their place in the order of eviction by `used_at`, which by default is now.
    """
    key = picture_key(owner)
    if not _take_lease(key):
        return False
    answer = outbound.start(image_request(download_url(owner)))
    yield answer
    try:
        _store_outcome(owner, answer, used_at or timezone.now())
        _evict_over_limit()
    except OSError as error:
        logger.warning("A thumbnail could not be stored: %s", error)
        Picture.objects.filter(key=key, size=0).update(retry_at=timezone.now() + WAIT_AFTER_OUR_FAULT)
    return True


def image_request(url: str) -> outbound.Request:
    return outbound.Request(url, {"Accept": "image/*"}, None, MAX_IMAGE_BYTES, MAX_FETCH_SECONDS)


def _take_lease(key: str) -> bool:
    now = timezone.now()
    Picture.objects.get_or_create(key=key, defaults={"touched_at": now, "retry_at": now})
    free = Picture.objects.filter(Q(retry_at=None) | Q(retry_at__lte=now), key=key, size=0)
    # The UPDATE decides between callers. Reading first spares the losers SQLite's write lock.
    return free.exists() and bool(free.update(retry_at=now + LEASE, touched_at=now))


def _store_outcome(owner: Post | Blog, answer: Future[outbound.Response], used_at: datetime) -> None:
    picture = Picture.objects.get(key=picture_key(owner))
    try:
        files = _thumbnails_from(answer.result(), SIZES[type(owner)])
    except outbound.OurFault:
        # This is no failure of the image's. It is tried again when the lease runs out.
        return
    except (outbound.FetchError, UnusableImage) as error:
        _record_failure(owner, picture, is_final=isinstance(error, outbound.OverLimit | UnusableImage))
        return
    discard(picture.key)
    for size, data in files.items():
        default_storage.save(_file_name(picture.key, size), ContentFile(data))
    stored_bytes = sum(len(data) for data in files.values())
    row = Picture.objects.filter(key=picture.key)
    made = {"size": stored_bytes, "failures": 0, "retry_at": None, "touched_at": used_at}
    if isinstance(owner, Blog):
        row.update(**made)
        return
    details = measure(BytesIO(files["large"]))
    row.update(**made, **details._asdict())
    give_to(owner, details)


def _record_failure(owner: Post | Blog, picture: Picture, *, is_final: bool) -> None:
    row = Picture.objects.filter(key=picture.key)
    if is_final or picture.failures >= len(RETRY_WAITS):
        row.update(failures=FAILURES_WHEN_DEAD, retry_at=timezone.now() + WAIT_WHEN_DEAD)
        give_up(owner)
    else:
        row.update(failures=picture.failures + 1, retry_at=timezone.now() + RETRY_WAITS[picture.failures])


def _thumbnails_from(response: outbound.Response, sizes: dict[str, int]) -> dict[str, bytes]:
    """Returns the files by size. Raises `FetchError` if another try may succeed, and `UnusableImage` if none will."""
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


def give_up(owner: Post | Blog) -> None:
    """Stops advertising thumbnails that cannot be made, unless the owner has been given another image meanwhile."""
    same = {"pk": owner.pk, "image_url": owner.image_url}
    with recording(allowed_on_mirror=True) as log:
        if isinstance(owner, Blog):
            for blog in Blog.objects.select_for_update().filter(**same):
                save_changes(blog, log, image_is_dead=True)
        elif Post.objects.public().filter(**same).update(image_is_dead=True):
            log.posts(Type.POST_UPDATED, owner.blog_id, [owner.pk])


def forget_failures(blog: Blog, image_url: str) -> None:
    """Lets a blog's icon be made at once from an image that has just been found to work, whatever it did before."""
    failed = Picture.objects.filter(key=picture_key(Blog(image_url=image_url)), size=0, failures__gt=0)
    failed.update(failures=0, retry_at=None)
    with recording() as log:
        for locked in Blog.objects.select_for_update().filter(pk=blog.pk, image_url=image_url):
            save_changes(locked, log, image_is_dead=False)


def _evict_over_limit() -> None:
    """Deletes the least recently used thumbnails until the rest fit in `THUMBNAIL_BYTES`."""
    made = Picture.objects.filter(size__gt=0)
    excess = made.aggregate(total=Sum("size", default=0))["total"] - settings.THUMBNAIL_BYTES
    while excess > 0:
        oldest = made.order_by("touched_at").first()
        if oldest is None:
            return
        made.filter(key=oldest.key).update(size=0)
        discard(oldest.key)
        excess -= oldest.size


def discard(key: str) -> None:
    """Deletes a picture's files from storage, and leaves its row as it is."""
    for sizes in SIZES.values():
        for size in sizes:
            default_storage.delete(_file_name(key, size))


def _file_name(key: str, size: str) -> str:
    return f"thumbnails/{key[:2]}/{key}-{size}.webp"
