"""What a mirror may not do: change a blog or a post, or poll.

Every such change is made inside `changelog.recording()`, which asks here first, so a new one is refused with no
code of its own. tasks/jobs.py leaves the polling jobs out.
"""

from django.conf import settings

from aggregator.core.errors import Forbidden
from aggregator.models import Blog


def is_mirror() -> bool:
    return bool(settings.UPSTREAM)


def would_overwrite_own_blogs() -> bool:
    return is_mirror() and Blog.objects.filter(is_mirrored=False).exists()


def refuse_on_mirror() -> None:
    if is_mirror():
        raise Forbidden(f"This is a mirror. Blogs and posts are managed at {settings.UPSTREAM}.")
