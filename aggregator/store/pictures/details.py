"""Measures a thumbnail's size and colour, and gives them to the posts that have its image.

A `Picture` keeps these details when its files are evicted. Each post has a copy, so that a page of posts needs no join.
"""

from collections.abc import Mapping
from typing import IO, NamedTuple

from PIL import Image, ImageStat

from aggregator.models import Picture, Post
from aggregator.store.changelog.recording import recording
from aggregator.store.mirror import is_mirror
from aggregator.store.pictures.links import POST_COLUMNS, picture_key
from aggregator.store.posts import batches

TRANSPARENT_PICTURES_COLOR = "#ffffff"


class Details(NamedTuple):
    """The size of a large thumbnail and its colour. The names are those of the columns in `Post` and in `Picture`."""

    thumbnail_width: int | None
    thumbnail_height: int | None
    thumbnail_color: str | None


def details_of(row: Post | Picture) -> Details | None:
    """Returns the details that a row holds, or None if it has none yet."""
    if row.thumbnail_width is None:
        return None
    return Details(row.thumbnail_width, row.thumbnail_height, row.thumbnail_color)


def measure(webp: IO[bytes]) -> Details:
    """Reads the details from one of our own thumbnails. Raises OSError if the file is damaged."""
    with Image.open(webp, formats=["WEBP"]) as image:
        return Details(image.width, image.height, _average_color(image.convert("RGBA")))


def _average_color(image: Image.Image) -> str:
    """Returns the average as `#rrggbb`. Each pixel counts as much as it is opaque, so what is unseen has no say."""
    *colors, opacity = ImageStat.Stat(image.convert("RGBa")).sum  # In this mode, colours are multiplied by opacity.
    if not opacity:
        return TRANSPARENT_PICTURES_COLOR
    return "#" + bytes(round(255 * color / opacity) for color in colors).hex()


def give_to(post: Post, details: Details) -> None:
    give([post.pk], {picture_key(post): details})


def give(post_ids: list[int], details_by_key: Mapping[str, Details]) -> None:
    """Saves and logs the details of each post whose picture is among these. A mirror copies its upstream's instead."""
    if is_mirror() or not details_by_key:
        return
    with recording() as log:
        # The posts are read again under their blogs' locks, because a poll may have given one another image.
        for post in batches.under_lock(post_ids, Post.objects.only(*POST_COLUMNS, "visible")):
            details = details_by_key.get(picture_key(post))
            if details and details != details_of(post):
                Post.objects.filter(pk=post.pk).update(**details._asdict())
                log.post_updated(post)
