"""The polling loop: claim, fetch many at once, and finish each blog as its answer arrives."""

import logging
import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from aggregator import outbound
from aggregator.models import Blog, Poll
from aggregator.polling import claiming
from aggregator.polling.answers import interpret
from aggregator.polling.manners import feed_request
from aggregator.polling.releasing import Outcome, release
from aggregator.polling.storing import store
from aggregator.stopping import stopping
from aggregator.sync.changes import recording

logger = logging.getLogger(__name__)

BATCH = 32
MOST_IN_FLIGHT = 320
LOOK_AGAIN = 0.5  # seconds between claims while only slow hosts are in flight
GATHER = 0.02  # seconds to wait after one answer for others to store with it


def poll_due(only: Collection[int] | None = None) -> int:
    """Polls until nothing is due or in flight, and returns how many polls it finished."""
    flying: dict[Future[outbound.Response], Blog] = {}
    finished, scale = 0, 0.0
    try:
        while not stopping.is_set() and not settings.UPSTREAM:
            more = False
            if len(flying) <= MOST_IN_FLIGHT - BATCH and claiming.anything_due(timezone.now()):
                claim = claiming.claim(BATCH, only)
                more, scale = claim.more, claim.scale
                for blog in claim.blogs:
                    flying[outbound.start(feed_request(blog.feed_url, blog.etag, blog.last_modified))] = blog
            if not flying and not more:
                break
            if wait(flying, GATHER if more else LOOK_AGAIN, FIRST_COMPLETED).done:
                answered = wait(flying, GATHER).done
                finished += _finish({future: flying[future] for future in answered}, scale)
                flying = {future: blog for future, blog in flying.items() if future not in answered}
    finally:
        for future in flying:
            future.cancel()
        if flying:
            claiming.hand_back(list(flying.values()))
    return finished


def _finish(answered: dict[Future[outbound.Response], Blog], scale: float) -> int:
    """Stores each document on its own, and the polls that brought none together."""
    plain: list[tuple[Blog, Outcome]] = []
    since = time.monotonic()
    for future, blog in answered.items():
        if stopping.is_set():
            claiming.hand_back([blog])
        elif outcome := _conclude(blog, future, scale):
            plain.append((blog, outcome))
        if time.monotonic() - since > LOOK_AGAIN:
            _release(plain, scale)
            plain, since = [], time.monotonic()
    _release(plain, scale)
    return len(answered)


def _conclude(blog: Blog, future: Future[outbound.Response], scale: float) -> Outcome | None:
    try:
        answer = interpret(blog, future.result())
        if isinstance(answer, Outcome):
            return answer
        store(blog, answer, scale)
    except outbound.FetchError as error:
        return Outcome(Poll.Result.FAILED, str(error))
    except (OperationalError, InterfaceError):  # the database's trouble, not the blog's
        raise
    except Exception:
        logger.exception("A poll failed", extra={"facts": {"blog": blog.pk}})
        return Outcome(Poll.Result.FAILED, "Blogwire could not process this feed. The cause is in its log.")
    return None


def _release(plain: list[tuple[Blog, Outcome]], scale: float) -> None:
    if not plain:
        return
    outcomes = {(blog.pk, blog.lease): outcome for blog, outcome in plain}
    with recording() as log:
        blogs = Blog.objects.select_for_update().filter(pk__in=[blog.pk for blog, _ in plain])
        held = [blog for blog in blogs.defer("last_entries").order_by("pk") if (blog.pk, blog.lease) in outcomes]
        release([(blog, outcomes[blog.pk, blog.lease]) for blog in held], scale, log)
