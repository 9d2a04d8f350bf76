"""The lines in which blogs wait to be polled, and how a blog is moved to the front.

`Blog.line` is one of:
  a tier      it is due at `next_poll_at`; never, where that is null
  ASKED       someone asked for a refresh
  ORDERED     staff did, which also overrides a platform's rest
  LEASED      a worker has it and keeps moving `next_poll_at` on, so it is due again soon after that worker dies
  ALONE       two workers in a row died with it, so it is polled with no other, to see whether it is to blame
  @PLATFORM   it came due while its platform was busy or resting; `next_poll_at` is its place there
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from aggregator.core.errors import Conflict, TooSoon
from aggregator.models import Blog
from aggregator.site import mirror

ASKED, ORDERED, LEASED, ALONE = "asked", "ordered", "leased", "alone"
SUSPECTED, GUILTY = 2, 3  # values of `Blog.lapses`
REFRESH_GAP = timedelta(minutes=5)


def platform_line(platform: str) -> str:
    return f"@{platform}"


@transaction.atomic
def poll_now(blogs: QuerySet[Blog], line: str = ORDERED) -> None:
    """A blog that is being polled gets one more poll, since the one in flight may have missed the news."""
    mirror.refuse()
    now = timezone.now()
    ids = list(blogs.exclude(status__in=Blog.UNPOLLED).values_list("pk", flat=True))
    for start in range(0, len(ids), 2000):
        some = Blog.objects.filter(pk__in=ids[start : start + 2000])
        list(some.select_for_update().order_by("pk").values_list("pk"))
        some.filter(line=LEASED, next_poll_at__gt=now).update(poll_again=True)
        some.exclude(line=LEASED, next_poll_at__gt=now).update(line=line, next_poll_at=now)


def make_all_due() -> None:
    """All but those that said 410, or asked with Retry-After to be left alone."""
    now = timezone.now()
    waiting = Blog.objects.filter(line__in=Blog.Tier.values, next_poll_at__gt=now).exclude(retry_after__gt=now)
    waiting.update(line=F("tier"), next_poll_at=now)


def refresh(blog: Blog, *, by_staff: bool) -> None:
    mirror.refuse()
    if blog.status in Blog.UNPOLLED:
        raise Conflict(f"This blog is {blog.status}, so it is not polled.")
    blogs, now = Blog.objects.filter(pk=blog.pk), timezone.now()
    if not by_staff:
        if blog.retry_after and blog.retry_after > now:
            raise TooSoon("The blog's server has asked us to wait.", (blog.retry_after - now).total_seconds())
        if not blogs.filter(Q(refreshed_at=None) | Q(refreshed_at__lte=now - REFRESH_GAP)).update(refreshed_at=now):
            wait = max(blog.refreshed_at or now, now - REFRESH_GAP) + REFRESH_GAP - now
            raise TooSoon("A blog can be refreshed once in five minutes.", wait.total_seconds())
    poll_now(blogs, ORDERED if by_staff else ASKED)
