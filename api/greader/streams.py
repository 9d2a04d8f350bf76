"""Serves the posts of streams, as ids, as items and as counts.

A stream is in order of id, the newest first, which within a blog is the order of arrival. Its continuation is the id of
the last post that was sent.
"""

from collections import Counter
from datetime import datetime

from django.db.models import Count, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse

from aggregator.models import Pick, Post, Reader
from aggregator.people.readers.subscriptions import subscribed_blogs, subscribed_posts
from aggregator.queries.group_names import group_names_of
from aggregator.queries.listings.recent import recent_posts
from aggregator.queries.read_state import is_read_by
from api.greader import names
from api.greader.base import READS, Call, endpoint, json_response
from api.greader.items import items_response, microseconds, with_continuation
from api.greader.parameters import earliest, latest, post_ids, whole_number

DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 20_000  # No stream is longer than this.


@endpoint(*READS)
def stream_ids(call: Call) -> HttpResponse:
    ids, continuation = _page(call, call.parameters.get("s", names.READING_LIST))
    answer = {"itemRefs": [{"id": str(post_id)} for post_id in ids]}
    return json_response(with_continuation(answer, continuation))


@endpoint(*READS)
def stream_contents(call: Call, stream: str = "") -> HttpResponse:
    stream = stream or call.parameters.get("s", names.READING_LIST)
    ids, continuation = _page(call, stream)
    return items_response(call, stream, ids, continuation)


@endpoint(*READS)
def item_contents(call: Call) -> HttpResponse:
    ids = post_ids(call.parameters.getlist("i"))
    last_sent = whole_number(call.parameters.get("c"))
    if last_sent in ids:
        ids = ids[ids.index(last_sent) + 1 :]
    return items_response(call, names.READING_LIST, ids[:MAX_PAGE_SIZE])


@endpoint(*READS)
def unread_count(call: Call) -> HttpResponse:
    """Counts the unread posts of the reading list, for each feed and folder and for all."""
    unread = recent_posts(subscribed_posts(call.reader), call.reader).filter(_has_state(names.UNREAD, call.reader))
    by_blog = unread.values_list("blog").annotate(count=Count("*"), newest=Max(Coalesce("found_at", "listed_at")))
    groups = group_names_of(subscribed_blogs(call.reader))
    counts: Counter[str] = Counter()
    newest_times: dict[str, datetime] = {}
    for blog_id, count, newest in by_blog:
        for stream in (names.READING_LIST, names.feed_id(blog_id), *map(names.folder_id, groups[blog_id])):
            counts[stream] += count
            newest_times[stream] = max(newest, newest_times.get(stream, newest))
    rows = [
        {"id": stream, "count": count, "newestItemTimestampUsec": microseconds(newest_times[stream])}
        for stream, count in counts.items()
    ]
    return json_response({"max": counts[names.READING_LIST], "unreadcounts": rows})


def _page(call: Call, stream: str) -> tuple[list[int], int | None]:
    """Returns the ids on one page of a stream, and the last of them if there are more."""
    posts = _posts_asked_for(call, names.own(stream))
    is_oldest_first = call.parameters.get("r") == "o"
    if last_sent := whole_number(call.parameters.get("c")):
        posts = posts.filter(pk__gt=last_sent) if is_oldest_first else posts.filter(pk__lt=last_sent)
    size = min(whole_number(call.parameters.get("n")) or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
    in_order = posts.order_by("pk" if is_oldest_first else "-pk")
    ids = list(in_order.values_list("pk", flat=True)[: size + 1])
    return ids[:size], ids[size - 1] if len(ids) > size else None


def _posts_asked_for(call: Call, stream: str) -> QuerySet[Post]:
    """Applies the oldest time `ot`, the newest time `nt`, the included state `it` and the excluded state `xt`."""
    posts = recent_posts(names.listing_of(stream, call.reader), call.reader, earliest(call.parameters.get("ot")))
    if stream == names.STARRED:  # One post of a feed that it does not know makes every sync of Read You fail.
        posts = posts.filter(blog__in=subscribed_blogs(call.reader))
    if newest := latest(call.parameters.get("nt")):
        posts = posts.exclude(found_at__gt=newest)
    for state in {stream, *map(names.own, call.parameters.getlist("it"))}:
        posts = posts.filter(_has_state(state, call.reader))
    for state in set(map(names.own, call.parameters.getlist("xt"))):
        posts = posts.filter(~_has_state(state, call.reader))
    return posts


def _has_state(name: str, reader: Reader) -> Q:
    """Returns the condition for a state, or no condition for any other name."""
    if name == names.READ:
        return Q(is_read_by(reader.pk))
    if name in (names.UNREAD, names.KEPT_UNREAD):
        return ~Q(is_read_by(reader.pk))
    if name == names.STARRED:
        return Q(pk__in=reader.picked(Pick.Kind.SAVED))
    return Q()
