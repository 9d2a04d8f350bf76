"""The addresses of thumbnails and icons. Each names a post or a blog, so no caller can name an image."""

from urllib.parse import urljoin

from django.conf import settings
from django.db.models import QuerySet

from aggregator.core.db.prepared import prepared
from aggregator.core.hashing import hash64
from aggregator.models import Blog, Post
from aggregator.store.mirror import is_mirror

SIZES = {Post: {"small": 320, "large": 960}, Blog: {"icon": 96}}  # the longer side, in pixels


def public_owner(kind: str, pk: int) -> Post | Blog | None:
    """The post or the blog that an address names, with only the fields that lead to its picture."""
    found = _public_post(pk) if kind == "post" else _public_blog(pk)
    return found[0] if found else None


@prepared
def _public_post(pk: int) -> QuerySet[Post]:
    return Post.objects.public().filter(pk=pk).only("blog_id", "image_url", "image_is_dead")


@prepared
def _public_blog(pk: int) -> QuerySet[Blog]:
    return Blog.objects.public().filter(pk=pk).only("url", "image_url", "image_is_dead")


def source_of(owner: Post | Blog) -> str:
    if owner.image_is_dead or not settings.THUMBNAILS:
        return ""
    if isinstance(owner, Blog) and owner.url and not owner.image_url:
        return urljoin(owner.url, "/favicon.ico")
    return owner.image_url


def download_url(owner: Post | Blog) -> str:
    """A mirror takes upstream's largest thumbnail, and so asks nothing of the blog."""
    if not is_mirror():
        return source_of(owner)
    kind, size = ("blog", "icon") if isinstance(owner, Blog) else ("post", "large")
    return f"{settings.UPSTREAM}/thumbnails/{kind}/{owner.pk}/{picture_key(owner)}-{size}.webp"


def picture_key(owner: Post | Blog) -> str:
    if not (source := source_of(owner)):
        return ""
    unsigned = hash64(f"{owner._meta.model_name} {source}") % 2**64
    return f"{unsigned:016x}"


def thumbnail_urls(post: Post, origin: str) -> dict[str, str] | None:
    if not (key := picture_key(post)):
        return None
    return {size: f"{origin}/thumbnails/post/{post.pk}/{key}-{size}.webp" for size in SIZES[Post]}


def icon_url(blog: Blog, origin: str) -> str | None:
    key = picture_key(blog)
    return f"{origin}/thumbnails/blog/{blog.pk}/{key}-icon.webp" if key else None
