"""Every write that an owner makes is limited. This module is also a URL root, which adds one endpoint."""

from itertools import count

import pytest
from django.urls import path
from rest_framework.response import Response

from aggregator.models import ClientKey, Ownership
from aggregator.store.credentials import identify, issue, new_reader
from api import limits
from api.limits import Limit
from api.rest.access import IsReader
from api.rest.base import View, operation
from backend import urls
from tests.support.api import Api
from tests.support.gateway import GatewayClient
from tests.support.sites import ago, item

pytestmark = [pytest.mark.urls(__name__), pytest.mark.usefixtures("limited")]


class Forgetful(View):
    permission_classes = [IsReader]

    @operation("forgetful", "", {})
    def post(self, request):
        return Response(status=204)


urlpatterns = [path("api/v1/forgetful/", Forgetful.as_view()), *urls.urlpatterns]


@pytest.fixture
def limited(settings, no_tries_yet, monkeypatch):
    settings.RATE_LIMIT = (100_000, 60)
    monkeypatch.setattr(limits, "OWNERS_WRITES", Limit("writes by an owner", 2, 3600))


@pytest.fixture
def tea(blog):
    return blog.publish(item("Tea"))


@pytest.fixture
def caller(db):
    """Makes a new reader that owns these blogs. It calls from an address of its own, unless it is given one."""
    numbers = count(1)

    def make(*blogs, address=None, **headers):
        token = new_reader()
        made = Api(token)
        headers |= {"Authorization": f"Bearer {token}", "X-Forwarded-For": address or f"192.0.2.{next(numbers)}"}
        made.client = GatewayClient(headers=headers)
        for blog in blogs:
            Ownership.objects.create(reader=identify(f"Bearer {token}"), blog_id=blog.id, proof="x", verified_at=ago())
        return made

    return make


def hide_and_show(owner, blog):
    for hidden in (True, False):
        owner.expect(200, "PATCH", f"posts/{blog.post('Tea').pk}/", {"hidden": hidden})


@pytest.mark.parametrize("address", ["192.0.2.1", "192.0.2.200"], ids=["the same address", "another address"])
@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PATCH", "posts/{post}/", {"hidden": True}),
        ("PATCH", "blogs/{blog}/", {"name": "Mine"}),
        ("DELETE", "blogs/{blog}/", None),
        ("PATCH", "me/blogs/{blog}/", {"email": ""}),
        ("DELETE", "me/blogs/{blog}/", None),
        ("POST", "forgetful/", None),
    ],
)
def test_a_blogs_owners_share_one_limit_on_every_write(tea, caller, address, method, path, body):
    hide_and_show(caller(tea), tea)
    path = path.format(post=tea.post("Tea").pk, blog=tea.id)
    refused = caller(tea, address=address).call(method, path, body)
    assert refused.status_code == 429
    assert "2 writes by an owner" in refused.json()["detail"]
    assert int(refused["Retry-After"]) > 0
    assert tea.titles == ["Tea"]


def test_an_address_has_one_limit_for_all_its_blogs_and_claims(tea, member, caller):
    rain = member()
    owner = caller(tea, rain)
    hide_and_show(owner, tea)
    owner.expect(429, "PATCH", f"blogs/{rain.id}/", {"name": "Mine"})
    owner.post("me/blogs/", {"blog": member().id}, 429)


def test_a_client_key_raises_no_blogs_limit(tea, member, caller):
    rain = member()
    owner = caller(tea, rain, **{"X-API-Key": issue(ClientKey(name="A front end"))})
    hide_and_show(owner, tea)
    owner.expect(429, "PATCH", f"blogs/{tea.id}/", {"name": "Mine"})
    owner.expect(200, "PATCH", f"blogs/{rain.id}/", {"name": "Mine"})


def test_a_stranger_cannot_use_up_a_blogs_writes(tea, caller):
    for _ in range(3):
        stranger = caller()
        stranger.post("me/blogs/", {"blog": tea.id})
        stranger.expect(403, "PATCH", f"blogs/{tea.id}/", {"name": "Mine"})
        stranger.expect(204, "DELETE", f"me/blogs/{tea.id}/")
    hide_and_show(caller(tea), tea)


def test_an_owner_at_the_limit_is_still_a_reader_and_staff_are_not_held_up(tea, caller, staff, site):
    owner = caller(tea)
    hide_and_show(owner, tea)
    owner.get(f"me/blogs/{tea.id}/posts/")
    owner.post("me/read/", {"all": True}, 204)
    owner.post("me/unread/", {"all": True}, 204)
    owner.expect(204, "PUT", f"me/following/{tea.id}/")
    saved = owner.post("lists/", {"name": "Mine", "filter": {}})
    owner.expect(204, "DELETE", f"lists/{saved['id']}/")
    owner.post("me/devices/")
    owner.post("readers/")
    owner.post("submissions/", {"url": f"{site.url}/newcomer"})
    owner.expect(204, "DELETE", "me/")
    hide_and_show(staff, tea)


def test_emails_are_limited_for_a_blog_whoever_asks(tea, caller, smtp, monkeypatch):
    monkeypatch.setattr(limits, "EMAILS", Limit("emails", 1, 3600))
    for status in (200, 429):
        caller(tea).expect(status, "PATCH", f"me/blogs/{tea.id}/", {"email": "ann@mail.example"})
    assert len(smtp.mails) == 1


def test_a_refused_email_changes_no_language_either(tea, caller, smtp, monkeypatch):
    monkeypatch.setattr(limits, "EMAILS", Limit("emails", 1, 3600))
    owner = caller(tea)
    owner.expect(200, "PATCH", f"me/blogs/{tea.id}/", {"email": "ann@mail.example", "language": "ta"})
    owner.expect(429, "PATCH", f"me/blogs/{tea.id}/", {"email": "bo@mail.example", "language": "si"})
    assert owner.get(f"me/blogs/{tea.id}/")["language"] == "ta"


def test_looks_for_a_proof_are_limited_for_a_blog_whoever_asks(tea, caller, monkeypatch):
    monkeypatch.setattr(limits, "PROOF_CHECKS_PER_BLOG", Limit("looks", 1, 3600))
    tea.set(url="")
    for status in (200, 429):
        claimant = caller()
        claimant.post("me/blogs/", {"blog": tea.id})
        claimant.post("me/blogs/", {"blog": tea.id}, status)


def test_checks_of_an_address_are_limited_for_a_blog_whoever_asks(tea, caller, monkeypatch):
    monkeypatch.setattr(limits, "ADDRESS_CHECKS", Limit("checks", 1, 3600))
    for status in (400, 429):
        caller(tea).expect(status, "PATCH", f"blogs/{tea.id}/", {"feed_url": f"{tea.site.url}/fede", "check": True})
