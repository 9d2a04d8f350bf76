import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.cache import cache

from aggregator.core.errors import TooSoon
from aggregator.models import ClientKey
from aggregator.store.credentials import issue
from api.gateway.messages import client_of
from api.limits import Allowance, Limit, Limiter
from tests.conftest import PRODUCTION


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.9", "198.51.100.1", "192.0.2.9"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.9", "192.0.2.9"),
        ("::ffff:127.0.0.1", "192.0.2.9, 127.0.0.1", "192.0.2.9"),
        ("127.0.0.1", "192.0.2.9, nonsense", "127.0.0.1"),
        ("2001:db8:0:1:2:3:4:5", "", "2001:db8:0:1::"),
    ],
)
def test_a_forwarded_address_is_believed_only_from_a_trusted_proxy(peer, forwarded, client):
    assert client_of(peer, forwarded.encode())[0] == client


def test_limits_are_exact_for_each_client_and_cover_both_apis(serve, staff, site):
    cache.clear()
    key = issue(ClientKey(name="A front end", requests_per_minute=40))
    web = serve("--workers", 2 if PRODUCTION else 1, BLOGWIRE_RATE_LIMIT="30/minute")

    def statuses(count, path="posts/", body=None, **headers):
        sent = {name.replace("_", "-"): value for name, value in headers.items()}
        with ThreadPoolExecutor(10) as pool:
            return Counter(pool.map(lambda _: web.call(path, body, headers=sent).status, range(count)))

    assert statuses(50) == {200: 30, 429: 20}
    refused = web.call("/graphql/", {"query": "{ __typename }"})
    assert refused.status == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 61
    assert "30 requests in 60 seconds" in refused.json()["errors"][0]["message"]
    assert refused.json()["errors"][0]["extensions"]["code"] == "rate_limited"
    assert refused.headers["Access-Control-Allow-Origin"]
    assert statuses(5, X_Forwarded_For="192.0.2.1") == {200: 5}
    assert statuses(50, X_API_Key=key) == {200: 40, 429: 10}
    assert statuses(1, X_API_Key="made up", X_Forwarded_For="192.0.2.1") == {401: 1}
    assert statuses(40, Authorization=f"Bearer {staff.token}") == {200: 40}
    assert statuses(22, "readers/", {}, X_Forwarded_For="192.0.2.2") == {201: 20, 429: 2}
    assert statuses(6, "submissions/", {"url": site.url}, X_Forwarded_For="192.0.2.3") == {201: 5, 429: 1}

    for path in ("readers/", "/graphql/"):
        too_large = web.call(path, bytes(65 * 1024), token=staff.token)
        assert too_large.status == 413
        assert "64 KB" in too_large.json()["detail"]
    assert [web.call("/websub/key/", bytes(size), token=staff.token).status for size in (4_000_000, 100)] == [410, 410]
    preflight = web.call("me/read/", method="OPTIONS")
    assert preflight.status == 204
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Origin" not in web.call("/admin/login/", token=staff.token).headers


def test_an_allowance_that_arrives_after_the_last_is_still_spent(settings, monkeypatch):
    settings.REDIS_URL = "redis://unused"
    limiter = Limiter()
    limit = Limit("requests", 1, 60)
    until = time.monotonic() + 60

    def overtaken(*args):
        monkeypatch.setattr(limiter, "_reserve_from_redis", lambda *args: Allowance(0, until, final=True))
        with pytest.raises(TooSoon):
            limiter.spend(limit, "a client")
        return Allowance(1, until, final=False)

    monkeypatch.setattr(limiter, "_reserve_from_redis", overtaken)
    limiter.spend(limit, "a client")
    with pytest.raises(TooSoon):
        limiter.spend(limit, "a client")
