from collections.abc import Sequence

from aggregator.models import Post
from aggregator.outputs.publishing.feed_entries import link_of, load_for_feed
from aggregator.outputs.publishing.feed_formats import FEED_FORMATS
from aggregator.outputs.publishing.feed_headers import FeedHeader

__all__ = ["TYPES", "link_of", "load_for_feed", "write_feed"]

TYPES = {extension: feed_format.media_type for extension, feed_format in FEED_FORMATS.items()}


def write_feed(form: str, header: FeedHeader, posts: Sequence[Post]) -> bytes:
    return FEED_FORMATS[form].write(header, posts)
