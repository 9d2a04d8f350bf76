"""Says whether this site is a mirror, which may neither poll nor change a blog or a post.

Every such change is made inside `recording()`, which asks here first, so a new kind of change is refused with no code
of its own. The polling jobs are not scheduled on a mirror.
"""

from django.conf import settings

from aggregator.core.error_codes import Code
from aggregator.core.errors import Forbidden
from aggregator.models import Blog


def is_mirror() -> bool:
    return bool(settings.UPSTREAM)


def would_overwrite_own_blogs() -> bool:
    """Returns whether this site is set up as a mirror, although it has blogs that did not come from upstream."""
    return is_mirror() and Blog.objects.filter(is_mirrored=False).exists()


def refuse_on_mirror() -> None:
    if is_mirror():
        raise Forbidden(f"This is a mirror. Blogs and posts are managed at {settings.UPSTREAM}.", Code.SITE_IS_A_MIRROR)
