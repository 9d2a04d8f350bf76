import hmac
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.utils import timezone

from aggregator.blogs.editing import edit, remove
from aggregator.models import Subscription
from aggregator.polling.hubs import subscribe_due
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item, rss


class Hub:
    def __init__(self, site):
        self.site, self.url = site, site.url + "/hub"
        site.pages["/hub"] = Reply(status=202)

    def named_by(self, topic):
        return f'<atom:link rel="hub" href="{self.url}"/><atom:link rel="self" href="{topic}"/>'

    @property
    def request(self):
        return dict(parse_qsl(self.site.asked("/hub")[-1].body.decode()))

    @property
    def callback(self):
        return urlsplit(self.request["hub.callback"]).path

    def verification(self, **changed):
        query = {"mode": "subscribe", "topic": self.request["hub.topic"], "challenge": "<x>", "lease_seconds": 1000}
        return f"{self.callback}?{urlencode({f'hub.{name}': value for name, value in (query | changed).items()})}"

    def signed(self, body, method="sha256"):
        digest = hmac.new(self.request["hub.secret"].encode(), body.encode(), method).hexdigest()
        return {"X-Hub-Signature": f"{method}={digest}", "Content-Type": "application/rss+xml"}

    def push(self, client, body, headers=None):
        headers = headers or self.signed(body)
        return client.generic("POST", self.callback, body, "application/rss+xml", headers=headers).status_code


@pytest.fixture
def hub(site, blog, settings):
    settings.PUBLIC_URL = "http://testserver"
    hub = Hub(site)
    blog.publish(item("First", date=ago(hours=1)), head=hub.named_by(blog.url))
    subscribe_due()
    return hub


def test_without_a_public_address_no_hub_is_asked(site, blog):
    blog.publish(head=Hub(site).named_by(blog.url))
    subscribe_due()
    assert Subscription.objects.exists() and not site.asked("/hub")


def test_only_the_subscription_that_we_asked_for_is_confirmed(hub, client, blog):
    assert (hub.request["hub.mode"], hub.request["hub.topic"]) == ("subscribe", blog.url)
    for wrong in ({"topic": "https://other.example/"}, {"mode": "unsubscribe"}, {"lease_seconds": "soon"}):
        assert client.get(hub.verification(**wrong)).status_code == 404
    confirmed = client.get(hub.verification())
    assert (confirmed.content, confirmed["Content-Type"]) == (b"<x>", "application/octet-stream")


def test_a_subscription_is_renewed_before_it_ends_and_polling_slows_meanwhile(hub, client, blog, site):
    client.get(hub.verification(lease_seconds=86400))
    subscribe_due()
    assert len(site.asked("/hub")) == 1
    assert timezone.now() < Subscription.objects.get().request_at < blog.row.pushed_until
    assert (blog.poll().row.next_poll_at - timezone.now()).total_seconds() > 3.9 * 3600
    Subscription.objects.update(request_at=ago(seconds=1))
    subscribe_due()
    assert len(site.asked("/hub")) == 2


@pytest.mark.parametrize("method", ["sha1", "sha256", "sha384", "sha512"])
def test_a_signed_push_is_stored_and_the_next_poll_does_not_double_it(hub, client, blog, method):
    body = rss(item("Pushed"))
    assert hub.push(client, body, hub.signed(body, method)) == 204
    assert blog.titles == ["Pushed", "First"]
    assert blog.publish(item("Pushed"), item("First", date=ago(hours=1))).titles == ["Pushed", "First"]


@pytest.mark.parametrize("signature", ["", "sha256=00", "md5=00", "sha256=é"])
def test_a_push_with_a_wrong_signature_is_ignored(hub, client, blog, signature):
    assert hub.push(client, rss(item("Forged")), {"X-Hub-Signature": signature}) == 204
    assert blog.titles == ["First"] and blog.row.next_poll_at > timezone.now()


def test_a_push_for_a_wider_topic_only_causes_a_poll(hub, client, blog):
    blog.publish(item("First"), head=hub.named_by("https://blog.example/everything"))
    subscribe_due()
    hub.push(client, rss(item("From another category")))
    assert blog.titles == ["First"] and blog.row.next_poll_at <= timezone.now()


def test_a_hub_in_the_link_header_wins(hub, blog, site):
    blog.answer(
        Reply(rss(item("First"), head=hub.named_by(blog.url)), headers={"Link": f'<{site.url}/other>; rel="hub"'})
    )
    assert Subscription.objects.get().hub == site.url + "/other"


def test_a_removed_blogs_callback_is_gone(hub, client, blog):
    remove(blog.id)
    assert hub.push(client, rss(item("Pushed"))) == 410


def test_a_running_site_subscribes_and_shows_a_pushed_post(instance, site):
    hub, blogwire = Hub(site), instance()
    blogwire.environment["BLOGWIRE_PUBLIC_URL"] = blogwire.url
    site.pages["/feed"] = rss(item("First"), head=hub.named_by(site.url + "/feed"))
    blogwire.start("up", site.url + "/feed")
    eventually(lambda: site.asked("/hub"))
    assert blogwire.call(hub.verification()).body == b"<x>"
    body = rss(item("Pushed"))
    assert blogwire.call(hub.callback, body.encode(), headers=hub.signed(body)).status == 204
    eventually(lambda: [post["title"] for post in blogwire.everything("posts/")] == ["Pushed", "First"], 5)


def test_a_blog_that_is_resumed_subscribes_again(hub, client, blog, site):
    client.get(hub.verification())
    for status in ("paused", "active"):
        edit(blog.id, status=status)
    subscribe_due()
    assert (len(site.asked("/hub")), blog.row.pushed_until) == (2, None)
