"""Tests the response cache. X-Cache says whether a page was rendered for this request."""

import asyncio
import gzip
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.core.cache import cache

from aggregator.models import ChangeLog, Post
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating
from api.gateway import warming
from api.gateway.app import policy_at
from api.gateway.cache_keys import CacheKey, cache_key_of
from api.gateway.cached_responses import CachedResponse
from api.gateway.caching import ResponseCache
from api.gateway.messages import GatewayRequest
from api.gateway.watching import Watched
from api.policies import Lifetime
from tests.support.servers import eventually, free_port
from tests.support.sites import item

POPULAR = "posts/?sort=popular"
QUERY = {"query": "{ posts(sort: POPULAR) { edges { node { title } } } }"}


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()


def source(answer):
    return answer.headers["X-Cache"]


def titles(answer):
    return [post["title"] for post in answer.json()["results"]]


def test_anonymous_reads_are_shared_and_nothing_personal_is(serve, blog, reader):
    blog.publish(item("One"))
    web = serve()
    with ThreadPoolExecutor(50) as pool:
        assert Counter(pool.map(lambda _: source(web.call(POPULAR)), range(1000))) == {"miss": 1, "hit": 999}
        tokens = pool.map(lambda _: web.graphql("mutation { createReader }")["data"]["createReader"], range(20))
        assert len(set(tokens)) == 20
    assert [source(web.call("/graphql/", QUERY)) for _ in range(2)] == ["miss", "hit"]
    assert source(web.call("posts/?window=all&sort=POPULAR&limit=20&utm_source=mail")) == "hit"

    plain = web.call(POPULAR)
    packed = web.call(POPULAR, headers={"Accept-Encoding": "gzip, br"})
    assert gzip.decompress(packed.body) == plain.body
    assert plain.headers["Cache-Control"] == "public, max-age=1"
    unchanged = web.call(POPULAR, headers={"If-None-Match": plain.headers["ETag"]})
    assert unchanged.status == 304
    assert unchanged.body == b""
    assert web.call(POPULAR, method="HEAD").status == 200
    assert plain.headers["Access-Control-Allow-Origin"] == "*"

    personal = web.call(POPULAR, token=reader.token)
    assert source(personal) is None
    assert personal.headers["Cache-Control"] == "private, no-store"
    assert b'"read"' in personal.body
    assert b'"read"' not in web.call(POPULAR).body
    packed = web.call("stats/timeseries/", token=reader.token, headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.body) == web.call("stats/timeseries/").body
    assert web.call("posts?language=si").headers["Location"] == "/api/v1/posts/?language=si"
    assert [source(web.call("/graphql", QUERY)) for _ in range(2)] == ["miss", "hit"]
    assert b"other.example" in web.call(POPULAR, headers={"Host": "other.example"}).body
    assert b"other.example" not in web.call(POPULAR).body

    feeds = [
        reader.post("lists/", {"name": "x", "filter": {"sort": "popular", "tag": tags}})["feed_url"]
        for tags in ("a,B", ["b", "a"])
    ]
    assert [source(web.call(urlsplit(feed).path)) for feed in (*feeds, feeds[1])] == ["miss", "miss", "hit"]


def test_news_refreshes_the_latest_page_alone_and_a_removal_refreshes_all(lasting_cache, blog, api):
    def page(path):
        return api.call("GET", path)

    blog.publish(item("One"))
    assert titles(page(POPULAR)) == ["One"]
    assert titles(page("posts/")) == ["One"]
    blog.publish(item("Two"), item("One"))
    # Each wait is far shorter than the time for which a page is kept when nothing changes.
    eventually(lambda: titles(page("posts/")) == ["Two", "One"], 10)
    assert source(page(POPULAR)) == "hit"
    moderating.apply_to_posts(Post.objects.filter(title="One"), Event.HIDE)
    eventually(lambda: titles(page(POPULAR)) == ["Two"], 10)
    assert titles(page("posts/")) == ["Two"]


def test_the_change_log_that_the_cache_trusts_is_never_older_than_half_a_second():
    now = 0.0
    watched = Watched(lambda: now, clock=lambda: now)
    assert asyncio.run(watched.get()) == 0
    now = 0.2
    assert asyncio.run(watched.get()) == 0
    now = 0.51
    assert asyncio.run(watched.get()) == 0.51


def test_beat_warms_the_pages_that_matter_and_those_most_asked_for(serve, blog):
    blog.publish(item("අද උදේ අපි ගමට ගියා", text="ගමන හරිම ලස්සනයි."))
    web = serve()
    favourite = GatewayRequest("GET", "http", f"127.0.0.1:{web.port}", "/api/v1/posts/", "q=tea")
    warming.report_demand(Counter({cache_key_of(favourite, policy_at(favourite.path)): 5}))
    warming.warm_responses()
    for path in (
        "posts/?language=si&sort=popular&window=day",
        "posts/",
        "categories/",
        "stats/",
        "stats/topics/",
        "posts/?q=TEA",
    ):
        assert source(web.call(path)) == "warm", path
    assert source(web.call("posts/?q=coffee")) == "miss"


def test_with_redis_down_answers_stay_right_and_limits_hold(serve, blog):
    blog.publish(item("One"))
    web = serve(REDIS_URL=f"redis://127.0.0.1:{free_port()}", BLOGWIRE_RATE_LIMIT="3/hour")
    assert titles(web.call("posts/")) == ["One"]
    assert [web.call("posts/").status for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("lifetime", "age", "head", "is_fresh"),
    [
        (Lifetime.BRIEFLY, 0.5, 6, True),
        (Lifetime.BRIEFLY, 1.1, 5, False),
        (Lifetime.UNTIL_A_CHANGE, 30, 5, True),
        (Lifetime.UNTIL_A_CHANGE, 1.1, 6, False),
        (Lifetime.LONG, 30, 6, True),
        (Lifetime.LONG, 56, 5, False),
    ],
)
def test_how_long_a_page_is_fresh(lifetime, age, head, is_fresh):
    log = ChangeLog(head=head, generation="a")
    page = CachedResponse([], b"", b"", b"", lifetime, time.time() - age, "a", 5, 0)
    assert page.is_fresh(log) == is_fresh
    assert not page.is_fresh(ChangeLog(head=6, last_removal=6, generation="a"))
    assert not replace(page, generation="b").is_fresh(log)


def test_a_page_that_is_slow_to_make_is_never_warmed_on_demand():
    pages = ResponseCache(None)
    key = CacheKey("http://localhost", "/api/v1/posts/")
    for seconds, demand in ((5, 0), (0.01, 1)):
        pages._count_demand(key, CachedResponse([], b"", b"", b"", Lifetime.LONG, time.time(), "a", 5, seconds))
        assert pages._demand[key] == demand
