import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session

from aggregator.models import ClientKey, Delivery, StaffToken, Webhook
from aggregator.outputs.sync import webhooks
from aggregator.store.changelog.recording import current_log
from aggregator.store.credentials import hash_of


@pytest.mark.parametrize("kind", [ClientKey, StaffToken])
def test_a_secret_is_shown_once_and_works_until_it_is_revoked(admin, kind, caplog):
    path = kind._meta.model_name
    response = admin.call(f"{path}/add/", {"name": "Web", "requests_per_minute": 60})
    secret = response.context["secret"]
    assert secret in response.text
    assert "no-store" in response["Cache-Control"]
    pk = kind.objects.get(secret_hash=hash_of(secret)).pk
    elsewhere = [
        admin.client.cookies.output(),
        caplog.text,
        [session.get_decoded() for session in Session.objects.all()],
        list(LogEntry.objects.values()),
        admin.get(f"{path}/{pk}/change/"),
    ]
    assert secret not in str(elsewhere)
    assert "messages" not in admin.client.cookies
    admin.post(f"{path}/{pk}/change/", {"name": "Back", "requests_per_minute": 60})
    assert kind.objects.get(secret_hash=hash_of(secret)).name == "Back"
    assert "Revoked “Back”" in admin.post(f"{path}/{pk}/delete/", {"post": "yes"})
    assert not kind.objects.exists()


def test_a_new_webhook_starts_at_the_present(admin, blog, site):
    assert list(admin.call("webhook/add/", {"url": "ftp://a.example"}).context["adminform"].form.errors) == ["url"]
    admin.post("webhook/add/", {"url": site.url + "/hook", "types": ["post.created"], "active": "on"})
    webhook = Webhook.objects.get()
    assert webhook.types == ["post.created"]
    assert webhook.queued_up_to == current_log().head
    admin.post(f"webhook/{webhook.pk}/change/", {"url": webhook.url})
    assert list(Webhook.objects.values_list("types", "active", "secret")) == [([], False, webhook.secret)]


def test_only_those_who_may_change_a_webhook_see_its_secret(admin, admin_who_may, failed_delivery):
    path = f"webhook/{failed_delivery.webhook_id}/change/"
    secret = failed_delivery.webhook.secret
    assert secret in admin.get(path)
    assert secret not in admin_who_may("view_webhook").get(path)


@pytest.mark.parametrize("path", ["delivery/{0.pk}/do/send_again/", "webhook/{0.webhook_id}/do/send_failed_again/"])
def test_a_failed_delivery_is_sent_again(admin, failed_delivery, site, path):
    site.pages["/hook"] = ""
    assert len(admin.listed(f"delivery/?webhook__id__exact={failed_delivery.webhook_id}&status__exact=failed")) == 1
    admin.post(path.format(failed_delivery))
    webhooks.deliver_due()
    assert len(site.asked("/hook")) == 1
    assert Delivery.objects.get().status == "delivered"


def test_discarding_failed_deliveries_clears_the_dashboard(admin, failed_delivery):
    assert "Nothing is waiting" in admin.post(f"webhook/{failed_delivery.webhook_id}/do/discard_failed/?dashboard")
