import hmac
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from urllib.request import urlopen

import pytest
from django.utils import timezone

from aggregator.intake.polling.loop import poll_due
from aggregator.intake.websub import pushes
from aggregator.intake.websub.subscriptions import subscribe_due
from aggregator.models import Blog, Subscription
from aggregator.store.blogs.editing import edit
from aggregator.store.blogs.removing import remove
from aggregator.store.poll_queue import claiming, requesting
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item, rss
from tests.support.spam import casino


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
    assert Subscription.objects.exists()
    assert not site.asked("/hub")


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
    assert timezone.now() < Subscription.objects.get().request_at < blog.row.queue.pushed_until
    assert (blog.poll().row.queue.due_at - timezone.now()).total_seconds() > 3.9 * 3600
    Subscription.objects.update(request_at=ago(seconds=1))
    subscribe_due()
    assert len(site.asked("/hub")) == 2


@pytest.mark.parametrize("method", ["sha1", "sha256", "sha384", "sha512"])
def test_a_signed_push_is_stored_and_the_next_poll_does_not_double_it(hub, client, blog, method):
    body = rss(item("Pushed"))
    assert hub.push(client, body, hub.signed(body, method)) == 204
    assert blog.titles == ["Pushed", "First"]
    assert blog.publish(item("Pushed"), item("First", date=ago(hours=1))).titles == ["Pushed", "First"]


def test_pushed_spam_is_held(hub, client, blog):
    assert hub.push(client, rss(casino())) == 204
    assert (blog.titles, blog.row.posts.held().count()) == (["First"], 1)


@pytest.mark.parametrize("signature", ["", "sha256=00", "md5=00", "sha256=é"])
def test_a_push_with_a_wrong_signature_is_ignored(hub, client, blog, signature):
    assert hub.push(client, rss(item("Forged")), {"X-Hub-Signature": signature}) == 204
    assert blog.titles == ["First"]
    assert blog.row.queue.due_at > timezone.now()


def test_a_push_for_a_wider_topic_only_causes_a_poll(hub, client, blog):
    blog.publish(item("First"), head=hub.named_by("https://blog.example/everything"))
    subscribe_due()
    hub.push(client, rss(item("From another category")))
    assert blog.titles == ["First"]
    assert blog.row.queue.due_at <= timezone.now()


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
    assert (len(site.asked("/hub")), blog.row.queue.pushed_until) == (2, None)


def test_a_hub_may_verify_again_and_respell_the_topic(hub, client, blog):
    blog.publish(item("First"), head=hub.named_by("https://blog.example/tag/තේ/feed#top"))
    subscribe_due()
    respelt = hub.verification(topic=quote(hub.request["hub.topic"], safe=":/"))
    assert "#" not in hub.request["hub.topic"]
    assert [client.get(respelt).content for _ in range(2)] == [b"<x>"] * 2


def test_a_relation_is_read_in_any_case(hub, blog, site):
    blog.answer(Reply(rss(item("First")), headers={"Link": f'<{site.url}/a>; REL="Hub", <{blog.url}>; Rel=SELF'}))
    assert Subscription.objects.get().hub == site.url + "/a"
    blog.publish(item("First"), head=f'<atom:link REL="Hub" href="{site.url}/b"/>')
    assert Subscription.objects.get().hub == site.url + "/b"


def test_a_hubs_answer_is_on_the_blogs_page_as_text(hub, blog, site, admin_client):
    site.pages["/hub"] = Reply("You may only subscribe to &lt;b&gt;", 400)
    Subscription.objects.update(request_at=ago())
    subscribe_due()
    page = admin_client.get(f"/admin/aggregator/blog/{blog.id}/change/").text
    assert "It answered 400: You may only subscribe to &lt;b&gt;" in page


def test_a_post_that_was_not_pushed_renews_the_subscription_and_the_usual_polls(hub, client, blog, site):
    head, first = hub.named_by(blog.url), item("First", date=ago(hours=1))
    client.get(hub.verification(lease_seconds=315360000))
    hub.push(client, rss(item("Pushed")))
    blog.publish(item("Pushed"), first, head=head)
    subscribe_due()
    assert len(site.asked("/hub")) == 1
    assert blog.row.queue.pushed_until

    blog.publish(item("Not pushed"), item("Pushed"), first, head=head)
    subscribe_due()
    client.get(hub.verification(lease_seconds=315360000))
    assert (len(site.asked("/hub")), blog.row.queue.pushed_until) == (2, None)
    hub.push(client, rss(item("Pushed again")))
    assert blog.row.queue.pushed_until > timezone.now()


def test_an_entry_that_is_never_stored_is_no_missed_push(hub, client, blog, settings):
    settings.KEEP_POSTS_DAYS = 30
    client.get(hub.verification())
    hub.push(client, rss(item("Pushed")))
    blog.publish(item("Pushed"), item("Expired", date=ago(days=90)), head=hub.named_by(blog.url))
    assert blog.row.queue.pushed_until
    assert not Subscription.objects.get().missed


def test_a_post_that_a_push_announced_was_not_missed(hub, client, blog, site):
    head = hub.named_by("https://www.blogger.example/feeds/1/posts/default")
    blog.publish(item("First"), head=head)
    subscribe_due()
    client.get(hub.verification())
    hub.push(client, rss(item("Second")))
    blog.publish(item("Second"), item("First"), head=head)
    assert blog.row.queue.pushed_until
    assert not Subscription.objects.get().missed


def test_a_push_never_holds_a_blog_and_one_that_looks_like_a_takeover_is_left_to_a_poll(hub, client, blog):
    hub.push(client, f"<rss><channel>{item('Elsewhere', 'https://news.example/1')}</channel></rss>")
    hub.push(client, rss(item("Spins", "https://spins.example/1"), name="Casino"))
    assert (blog.row.status, blog.titles, blog.row.queue.state) == ("active", ["Elsewhere", "First"], "requested")


def test_a_push_overtakes_a_poll_in_flight_which_is_done_again(hub, client, blog):
    requesting.poll_now(Blog.objects.all())
    (claimed,) = claiming.claim(1).blogs
    hub.push(client, rss(item("Pushed")))
    assert blog.titles == ["Pushed", "First"]
    assert blog.row.queue.lease != claimed.queue.lease
    assert blog.row.queue.state == "requested"


def test_a_flood_of_pushes_or_a_large_one_costs_only_a_poll(hub, client, blog, site):
    hub.push(client, rss(item("Large", text="x " * 600_000)))
    assert (blog.titles, blog.row.queue.state) == (["First"], "requested")
    for number in range(2 * pushes.MAX_PUSHES_PER_HOUR + 10):
        assert hub.push(client, rss(item(f"Flood {number}"))) == 204
        poll_due()
    assert len(blog.titles) <= 2 * pushes.MAX_PUSHES_PER_HOUR
    assert len(site.asked(blog.path)) == 3


def wordpress_com(seen, topic):
    """As PuSHPress does: it needs hub.verify, takes its own feeds alone, and verifies before it answers."""
    form = dict(parse_qsl(seen.body.decode()))
    if missing := [name for name in ("callback", "mode", "topic", "verify") if not form.get(f"hub.{name}")]:
        return Reply(f"hub.{missing[0]} is empty", 400)
    if form["hub.topic"] != topic:
        return Reply("not allowed", 400)
    query = {"hub.lease_seconds": 315360000, "hub.mode": "subscribe", "hub.topic": topic, "hub.challenge": "1a.2b"}
    with urlopen(f"{form['hub.callback']}?{urlencode(query)}", timeout=5) as answer:
        return Reply(status=204 if answer.read() == b"1a.2b" else 400)


def google(seen):
    """As the reference hub does: it needs a hub.verify that it knows, and a lease in plain digits."""
    form = dict(parse_qsl(seen.body.decode()))
    is_valid = form.get("hub.verify") in ("sync", "async") and form["hub.lease_seconds"].isdigit()
    return Reply(status=202 if is_valid and "#" not in form["hub.topic"] + form["hub.callback"] else 400)


def test_the_hubs_of_wordpress_com_and_google_accept_us(serve, member, site, settings):
    web = serve()
    settings.PUBLIC_URL, (first, second) = web.url, (member(), member())
    site.pages |= {"/": lambda seen: wordpress_com(seen, first.url), "/google": google}
    site.pages["/plain"] = Reply(status=301, headers={"Location": "/google"})
    first.publish(item("One"), head=f"<atom:link rel='hub' href='{site.url}/?pushpress=hub'/>")
    second.publish(item("Two"), head=f"<atom:link rel='hub' href='{site.url}/plain'/>")
    subscribe_due()
    assert [row.answer for row in Subscription.objects.order_by("pk")] == ["It answered 204.", "It answered 202."]
    assert first.row.queue.pushed_until > timezone.now()
