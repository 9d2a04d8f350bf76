"""Makes the addresses of thumbnails and icons.

Each address names a post or a blog, which is called the picture's owner. So no caller can have us fetch an image of
their own choosing.
"""

from functools import lru_cache
from urllib.parse import urljoin

from django.conf import settings

from aggregator.core.hashing import hash64
from aggregator.models import Blog, Post
from aggregator.store.mirror import is_mirror

# The longer side of each thumbnail, in pixels.
SIZES = {Post: {"small": 320, "large": 960}, Blog: {"icon": 96}}
# The fields that lead to a post's picture and describe it, and those that lead to a blog's.
POST_COLUMNS = ("blog_id", "image_url", "image_is_dead", "thumbnail_width", "thumbnail_height", "thumbnail_color")
BLOG_COLUMNS = ("url", "image_url", "image_is_dead")


def public_owner(kind: str, pk: int) -> Post | Blog | None:
    """Returns the public post or blog that an address names, with only the fields that lead to its picture."""
    if kind == "post":
        return Post.objects.public().filter(pk=pk).only(*POST_COLUMNS).first()
    return Blog.objects.public().filter(pk=pk).only(*BLOG_COLUMNS).first()


def source_of(owner: Post | Blog) -> str:
    """Returns the address of the image that the thumbnails are made from, or an empty string if there are none."""
    if owner.image_is_dead or not settings.THUMBNAILS:
        return ""
    if isinstance(owner, Blog) and owner.url and not owner.image_url:
        return _favicon_of(owner.url)
    return owner.image_url


@lru_cache(maxsize=5000)  # Every post on a page asks this of its blog, and `urljoin` is slow.
def _favicon_of(site_url: str) -> str:
    return urljoin(site_url, "/favicon.ico")


def download_url(owner: Post | Blog) -> str:
    """Returns where to fetch the image. A mirror takes upstream's largest thumbnail, and asks nothing of the blog."""
    if not is_mirror():
        return source_of(owner)
    if isinstance(owner, Blog):
        return _address(settings.UPSTREAM, "blog", owner.pk, picture_key(owner), "icon")
    return _address(settings.UPSTREAM, "post", owner.pk, picture_key(owner), "large")


def picture_key(owner: Post | Blog) -> str:
    """Returns the key of the owner's `Picture`, or an empty string. Posts with the same image share a key."""
    source = source_of(owner)
    if not source:
        return ""
    unsigned = hash64(f"{owner._meta.model_name} {source}") % 2**64
    return f"{unsigned:016x}"


def thumbnail_urls(post: Post, origin: str) -> dict[str, str] | None:
    key = picture_key(post)
    if not key:
        return None
    return {size: _address(origin, "post", post.pk, key, size) for size in SIZES[Post]}


def icon_url(blog: Blog, origin: str) -> str | None:
    key = picture_key(blog)
    return _address(origin, "blog", blog.pk, key, "icon") if key else None


def _address(origin: str, kind: str, pk: int, key: str, size: str) -> str:
    return f"{origin}/thumbnails/{kind}/{pk}/{key}-{size}.webp"
