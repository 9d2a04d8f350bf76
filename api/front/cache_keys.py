"""An anonymous read in its one canonical spelling, which is both its cache key and what Django is asked."""

import re
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

import orjson

from aggregator.core.errors import Invalid
from aggregator.core.parameters import joined
from aggregator.listings.filters import BlogFilter, PostFilter
from aggregator.readers import lists
from aggregator.stats.timeseries import SeriesFilter
from aggregator.stats.topics import TopicFilter
from aggregator.sync.following import ChangeFilter
from api.front.messages import Request
from api.rest.paging import Paging

REST, GRAPHQL = "/api/v1/", "/graphql/"
PARAMETERS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("posts/", "posts.atom", "posts.rss", "posts.json"), (PostFilter, Paging)),
    "blogs/": (BlogFilter, Paging),
    "stats/timeseries/": (SeriesFilter,),
    "stats/topics/": (TopicFilter,),
    "changes/": (ChangeFilter,),
}
LIST_FEED = re.compile(r"/api/v1/lists/([\w-]+)\.(atom|rss|json)", re.ASCII)
REMEMBERED_BYTES = 4096


class CacheKey(NamedTuple):
    origin: str
    path: str
    query: str = ""
    body: bytes = b""  # makes it a POST

    def ask(self, client: str = "", client_key: str = "") -> Request:
        """With none of the caller's headers, so the answer cannot depend on them."""
        parts, method = urlsplit(self.origin), "POST" if self.body else "GET"
        headers = {b"content-type": b"application/json"}
        return Request(
            method, parts.scheme, parts.netloc, self.path, self.query, self.body, headers, client, client_key
        )


def question_of(ask: Request) -> CacheKey | None:
    """None for what is personal, is no read, or is wrong in a way that Django will explain."""
    if b"authorization" in ask.headers:
        return None
    posted_json = ask.method == "POST" and ask.headers.get(b"content-type", b"").startswith(b"application/json")
    if ask.method not in ("GET", "HEAD") and not (posted_json and ask.path == GRAPHQL):
        return None
    spell = (
        _spell
        if len(ask.query) + len(ask.body) + len(ask.path) + len(ask.host) < REMEMBERED_BYTES
        else _spell.__wrapped__
    )
    return spell(ask.origin, ask.path, ask.query, ask.body if posted_json else None)


def question_of_list_feed(ask: Request) -> CacheKey | None:
    """A list's feed is the feed of its filter, so lists with equal filters share a page. This reads the database."""
    found = LIST_FEED.fullmatch(ask.path)
    if not found or not (saved := lists.with_feed(found[1])) or saved.filter.get("unread"):
        return None
    paging = [pair for pair in ask.query.split("&") if pair.startswith(("limit=", "cursor="))]
    query = "&".join([urlencode(PostFilter.parse(saved.filter).spelt()), *paging])
    return _spell.__wrapped__(ask.origin, f"{REST}posts.{found[2]}", query, None)


@lru_cache(maxsize=1000)
def _spell(origin: str, path: str, query: str, body: bytes | None) -> CacheKey | None:
    try:
        if urlsplit(origin).netloc != origin.partition("://")[2]:  # a Host that Django will refuse
            return None
        given = joined(parse_qs(query.encode("latin-1").decode(), keep_blank_values=True, max_num_fields=1000).items())
        if path == GRAPHQL:
            asked = (
                {**given, "variables": orjson.loads(given.get("variables") or "null")}
                if body is None
                else orjson.loads(body)
            )
            parts = {name: asked[name] for name in ("query", "variables", "operationName") if asked.get(name)}
            if body is not None:
                return CacheKey(origin, path, body=orjson.dumps(parts, option=orjson.OPT_SORT_KEYS))
            if "variables" in parts:
                parts["variables"] = orjson.dumps(parts["variables"], option=orjson.OPT_SORT_KEYS)
            return CacheKey(origin, path, urlencode(parts))
        # Django redirects an address that lacks its last slash, and needs the whole query for that.
        if not (path.startswith(REST) and path.endswith(("/", ".atom", ".rss", ".json"))):
            return None
        spelt = [
            pair for kind in PARAMETERS.get(path.removeprefix(REST), ()) for pair in kind.parse(given).spelt().items()
        ]
        return CacheKey(origin, path, urlencode(spelt, safe=","))
    except (Invalid, ValueError, AttributeError, TypeError):
        return None
