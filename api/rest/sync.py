from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.blogs.editing import checked_address
from aggregator.listings.public_fields import Json
from aggregator.models import Webhook
from aggregator.site.credentials import as_staff
from aggregator.sync import following, snapshots, webhooks
from api.freshness import Lifetime
from api.rest import openapi, serializers
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import whole


class Changes(View):
    @operation(
        "listChanges",
        "Changes since a cursor; with none, the present cursor",
        {200: serializers.Changes},
        [openapi.SINCE, openapi.BLOG, openapi.LIMIT],
    )
    def get(self, request: Request) -> Response:
        found = following.follow(following.ChangeFilter.parse(self.given))
        results = [event.document(self.origin) for event in found.results]
        return self.answer({"results": results, "cursor": found.cursor, "more": found.more}, Lifetime.BRIEFLY)


class Stream(View):
    """`api.front.streams` answers a GET before it gets here. This describes it, and answers HEAD."""

    @operation(
        "streamChanges",
        "Changes as server-sent events, resumed by Last-Event-ID",
        {(200, "text/event-stream"): OpenApiTypes.STR},
        [openapi.SINCE, openapi.BLOG],
    )
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(content_type="text/event-stream")


class Snapshot(View):
    @operation(
        "getSnapshot",
        "All public data as gzipped JSON Lines",
        {(200, "application/gzip"): OpenApiTypes.BINARY, 202: OpenApiResponse(description="The first is being built")},
    )
    def get(self, request: Request) -> HttpResponseBase:
        if not (latest := snapshots.latest()):
            return Response(status=202, headers={"Retry-After": "5"})
        file, cursor = latest
        return FileResponse(file, as_attachment=True, filename="blogwire.jsonl.gz", headers={"Blogwire-Cursor": cursor})


class Webhooks(View):
    @operation(
        "listWebhooks", "List webhooks (staff)", {200: serializers.page_of(serializers.Webhook)}, needs_token=True
    )
    def get(self, request: Request) -> Response:
        as_staff(self.caller)
        return Response(whole([_webhook(webhook) for webhook in Webhook.objects.order_by("pk")]))

    @operation(
        "addWebhook", "Add a webhook (staff)", {201: serializers.Webhook}, body=serializers.NewWebhook, needs_token=True
    )
    def post(self, request: Request) -> Response:
        as_staff(self.caller)
        return Response(_webhook(webhooks.register(**self.body(serializers.NewWebhook))), 201)


class OneWebhook(View):
    @operation("getWebhook", "Get a webhook (staff)", {200: serializers.Webhook}, needs_token=True)
    def get(self, request: Request, id: int) -> Response:
        return Response(_webhook(self._find(id)))

    @operation(
        "editWebhook",
        "Edit a webhook (staff)",
        {200: serializers.Webhook},
        body=serializers.NewWebhook,
        needs_token=True,
    )
    def patch(self, request: Request, id: int) -> Response:
        webhook, fields = self._find(id), self.body(serializers.NewWebhook, partial=True)
        for name, value in fields.items():
            setattr(webhook, name, checked_address(name, value) if name == "url" else value)
        webhook.save(update_fields=fields)
        return Response(_webhook(webhook))

    @operation("removeWebhook", "Remove a webhook (staff)", {204: None}, needs_token=True)
    def delete(self, request: Request, id: int) -> Response:
        self._find(id).delete()
        return Response(status=204)

    def _find(self, id: int) -> Webhook:
        as_staff(self.caller)
        return get_object_or_404(Webhook, pk=id)


def _webhook(webhook: Webhook) -> Json:
    return {name: getattr(webhook, name) for name in ("id", "url", "types", "active", "secret")}
