"""Fetches a feed or a picture whose address a person has typed, so that they learn of a mistake before it is saved."""

from typing import Any

from django.conf import settings

from aggregator.core import outbound
from aggregator.core.addresses import checked_address, platform_of
from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid, TooSoon
from aggregator.core.steps import run
from aggregator.intake.fetching import downloading, finding
from aggregator.models import Blog
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.pictures import thumbnails
from aggregator.store.pictures.links import SIZES
from aggregator.store.pictures.resizing import UnusableImage, resize
from aggregator.store.poll_queue import claiming

FETCH_TIMEOUT_SECONDS = 8  # A request holds a thread while it waits.


def addresses_to_check(blog: Blog, changes: dict[str, Any]) -> dict[str, str]:
    """Returns the addresses among the changes that would be fetched, by field. Raises Invalid for a malformed one."""
    names = ["feed_url", "image_url"] if settings.THUMBNAILS else ["feed_url"]
    addresses = {name: checked_address(name, changes[name]) for name in names if changes.get(name)}
    if addresses.get("feed_url") == blog.feed_url:
        del addresses["feed_url"]
    return addresses


def check(blog: Blog, addresses: dict[str, str]) -> dict[str, str]:
    """Returns the addresses as they should be saved, with a web page replaced by its feed. Raises Invalid."""
    refuse_on_mirror()
    checked = dict(addresses)
    if "feed_url" in addresses:
        _respect_wait(blog, addresses["feed_url"])
        search = finding.find_feed(addresses["feed_url"], SandboxUsage(), FETCH_TIMEOUT_SECONDS, FETCH_TIMEOUT_SECONDS)
        try:
            checked["feed_url"] = run(search).url
        except (outbound.FetchError, finding.NoFeed) as error:
            raise Invalid("feed_url", str(error), Code.NO_FEED) from None
    if "image_url" in addresses:
        _respect_wait(blog, addresses["image_url"])
        _check_picture(addresses["image_url"])
        thumbnails.forget_failures(blog, addresses["image_url"])
    return checked


def _respect_wait(blog: Blog, url: str) -> None:
    if platform_of(url) == blog.queue.platform:
        refuse_if_asked_to_wait(blog)


def refuse_if_asked_to_wait(blog: Blog) -> None:
    if wait := claiming.seconds_asked_to_wait(blog, blog.queue.platform):
        raise TooSoon("The blog's server has asked us to wait.", wait, Code.BLOG_ASKED_TO_WAIT)


def _check_picture(url: str) -> None:
    try:
        response = run(downloading.send(thumbnails.image_request(url)))
        resize(response.read(), SIZES[Blog])
    except outbound.FetchError as error:
        raise Invalid("image_url", str(error), Code.NO_PICTURE) from None
    except UnusableImage:
        reason = "This is not a JPEG, PNG, GIF or WebP picture of a usable size."
        raise Invalid("image_url", reason, Code.NO_PICTURE) from None
