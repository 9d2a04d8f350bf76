from html import unescape

import pytest
from django.contrib.auth.models import Permission, User
from django.core.cache import cache

from aggregator.admin import large_tables
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Change, Delivery
from aggregator.outputs.sync import webhooks
from tests.support.gateway import GatewayClient
from tests.support.sites import item, rss


class Admin:
    """Acts as a signed-in admin. Paths start after /admin/aggregator/, and each call follows any redirects."""

    def __init__(self, user):
        self.client = GatewayClient()
        self.client.force_login(user)

    def call(self, path, data=None):
        path = path if path.startswith("/") else f"/admin/aggregator/{path}"
        return self.client.get(path, follow=True) if data is None else self.client.post(path, data, follow=True)

    def get(self, path):
        return self.post(path, None)

    def post(self, path, data=()):
        response = self.call(path, None if data is None else dict(data))
        assert response.status_code == 200, response.content
        return unescape(response.text)

    def bulk(self, path, action, ids, **more):
        return self.post(path, {"action": action, "index": 0, "_selected_action": ids, **more})

    def listed(self, path):
        return [str(row) for row in self.call(path).context["cl"].result_list]


@pytest.fixture(autouse=True)
def nothing_cached(monkeypatch):
    cache.clear()
    monkeypatch.setattr(large_tables, "SLOW_SECONDS", float("inf"))


@pytest.fixture
def admin(admin_user):
    return Admin(admin_user)


@pytest.fixture
def admin_who_may(db):
    def make(*codenames):
        user = User.objects.create(username="-".join(codenames)[:100] or "nothing", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return Admin(user)

    return make


@pytest.fixture
def submitted(db, site):
    def make(name="Newcomer", title="Hello all", path="/newcomer"):
        site.pages[path] = rss(item(title, "https://new.example" + path, text=title), name=name)
        submission = submit(site.url + path, name)
        poll_due([submission.blog_id])
        return submission

    return make


@pytest.fixture
def held(member):
    blog = member().publish(item("Old news"))
    blog.publish(item("Cheap pills", "https://pills.example/1"), name="Pills")
    assert blog.row.status == Blog.Status.HELD
    return blog


@pytest.fixture
def failed_delivery(blog, site):
    webhook = webhooks.register(site.url + "/hook")
    return Delivery.objects.create(webhook=webhook, change=Change.objects.latest("pk"), status="failed", attempts=11)
