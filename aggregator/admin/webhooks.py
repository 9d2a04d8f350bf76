"""Webhooks and their deliveries."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from aggregator.admin import cells
from aggregator.admin.actions import Action, deletion
from aggregator.admin.base import BaseAdmin
from aggregator.core.addresses import checked_address
from aggregator.core.errors import Invalid
from aggregator.models import Change, Delivery, Webhook
from aggregator.outputs.sync import webhooks


def _failed(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.filter(status=Delivery.Status.FAILED)


class WebhookForm(forms.ModelForm):
    types = forms.MultipleChoiceField(
        choices=[(name, name) for name in Change.Type.values],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, every change is sent.",
    )

    class Meta:
        labels = {"url": "Address"}

    def clean_url(self) -> str:
        try:
            return checked_address("url", self.cleaned_data["url"])
        except Invalid as error:
            raise forms.ValidationError(error.reason) from None


class WebhookAdmin(BaseAdmin):
    row_actions = (
        Action(
            "send_failed_again",
            "Send failed again",
            "The failed deliveries of {} will be sent again.",
            lambda webhook: webhooks.send_again(_failed(webhook)),
        ),
        Action(
            "switch_on",
            "Switch on",
            "Switched on {}.",
            lambda webhook: Webhook.objects.filter(pk=webhook.pk).update(active=True),
            lambda webhook: not webhook.active,
        ),
        Action(
            "discard_failed",
            "Discard failed",
            "Discarded the failed deliveries of {}.",
            lambda webhook: _failed(webhook).delete(),
        ),
        deletion("Delete", "Deleted {}.", "Its deliveries go with it, sent or not."),
    )
    form = WebhookForm
    list_display = ("address", "active", "sends", "its_deliveries")
    ordering = ("id",)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("url", "types", "active", *self.get_readonly_fields(request, obj))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if not obj:
            return ()
        return ("secret", "its_deliveries") if self.has_change_permission(request) else ("its_deliveries",)

    def address(self, webhook: Webhook) -> str:
        return webhook.url

    def sends(self, webhook: Webhook) -> str:
        return ", ".join(webhook.types) or "every change"

    @admin.display(description="deliveries")
    def its_deliveries(self, webhook: Webhook) -> str:
        url = reverse("admin:aggregator_delivery_changelist", query={"webhook__id__exact": webhook.pk})
        return format_html('<a href="{0}">All</a> · <a href="{0}&amp;status__exact=failed">Failed</a>', url)

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.pk = webhooks.register(obj.url, obj.types, obj.active).pk


class DeliveryAdmin(BaseAdmin):
    row_actions = (Action("send_again", "Send again", "{} will be sent again.", webhooks.send_again, in_bulk=True),)
    can_add = False
    page_template = "delivery"

    list_display = ("delivery", "state", "attempts", "last_result", "last_attempt", "next_attempt")
    list_filter = ("status", "webhook")
    ordering = ("-id",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        return super().get_queryset(request).prefetch_related("webhook", "change")

    def delivery(self, delivery: Delivery) -> str:
        return cells.two_lines(f"{delivery.change.type} {delivery.change.object_id}", delivery.webhook.url)

    @admin.display(description="status")
    def state(self, delivery: Delivery) -> str:
        return cells.badge(delivery.status)

    def last_attempt(self, delivery: Delivery) -> str:
        return cells.moment(delivery.last_attempt_at)

    def next_attempt(self, delivery: Delivery) -> str:
        return cells.moment(delivery.next_attempt_at)
