import shutil
from importlib import import_module

import pytest
import trustme

from aggregator.models import Post
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating
from tests.support.servers import Redis, free_port
from tests.support.sites import item


@pytest.mark.parametrize(
    ("query", "public"),
    [
        ("token=abc", ""),
        ("feed=rss2&cat=3&api_key=1&Auth=2&password=3&X-Amz-Signature=4", "?feed=rss2&cat=3"),
        ("u=0123456789abcdef0123", ""),
        ("0123456789abcdef0123", ""),
        ("channel_id=UCabcdefghij0123456789ab&author=2", "?channel_id=UCabcdefghij0123456789ab&author=2"),
        ("alt=rss&tag=best-of-2020-and-2021&keywords=tea", "?alt=rss&tag=best-of-2020-and-2021&keywords=tea"),
    ],
)
def test_what_migration_0005_cuts_from_an_address(query, public):
    without_secrets = import_module("aggregator.migrations.0005_real_web").without_secrets
    assert without_secrets(f"https://a.example/feed?{query}") == f"https://a.example/feed{public}"


def test_the_poll_log_forgets_the_title_of_a_hidden_post_that_stood_twice(blog, api):
    blog.publish(item("Rude", text="Once"), item("Rude", text="Once").replace("<item>", "<item> "))
    entries = api.get(f"blogs/{blog.id}/polls/")["results"][0]["entries"]
    assert [(entry["action"], entry["title"]) for entry in entries] == [("listed_back", "Rude"), ("skipped", "Rude")]
    moderating.apply_to_posts(Post.objects.all(), Event.HIDE)
    assert "Rude" not in str(api.get(f"blogs/{blog.id}/polls/"))


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis")
@pytest.mark.parametrize(("name", "is_trusted"), [("127.0.0.1", False), ("other.example", True), ("127.0.0.1", True)])
def test_the_broker_talks_only_to_a_redis_whose_certificate_holds(instance, tmp_path, cleanup, name, is_trusted):
    authority = trustme.CA()
    port = free_port()
    pem = tmp_path / "redis.pem"
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ("--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no")
    cleanup.enter_context(Redis(*tls))
    trust = f"?ssl_ca_certs={tmp_path / 'ca.pem'}" if is_trusted else ""
    connect = "from backend.celery import app; app.connection_for_write().ensure_connection(max_retries=0).channel()"
    done = instance(REDIS_URL=f"rediss://127.0.0.1:{port}/0{trust}").run("shell", "-c", connect, check=False)
    should_refuse = name != "127.0.0.1" or not is_trusted
    assert bool(done.returncode) == should_refuse
    assert ("CERTIFICATE_VERIFY_FAILED" in done.stderr) == should_refuse
