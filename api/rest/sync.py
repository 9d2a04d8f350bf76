"""Serves the ways of keeping a copy in step with the site: changes, their stream, the snapshot and webhooks."""

from contextlib import suppress
from dataclasses import dataclass

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.addresses import checked_address
from aggregator.models import Webhook
from aggregator.outputs.sync import following, snapshots, webhooks
from aggregator.queries.listings.conditions import require_reader
from aggregator.queries.listings.public_fields import Json
from aggregator.store import credentials
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from api import limits
from api.gateway.change_streams import CHANGE_STREAMS, ContentOption, StreamQuery
from api.gateway.stream_followers import Follower
from api.policies import Lifetime, Work
from api.rest import ranges, serializers
from api.rest.access import IsStaff
from api.rest.base import View, operation
from api.rest.deriving import page_of
from api.rest.paging import ShortPaging


@dataclass(frozen=True)
class ChangeQuery(following.ChangeFilter, ContentOption):
    pass


class ChangesView(View):
    permission_classes = [AllowAny]

    @operation(
        "listChanges",
        "Changes since a cursor; with none, the present cursor",
        {200: serializers.Changes},
        query=ChangeQuery,
        lifetime=Lifetime.BRIEFLY,
    )
    def get(self, request: Request, query: ChangeQuery) -> Response:
        page = following.follow(query, query.content, caller=self.caller)
        origin = self.origin
        results = [change.as_json(origin) for change in page.results]
        return Response({"results": results, "cursor": page.cursor, "more": page.more})


class ChangeStreamView(View):
    permission_classes = [AllowAny]

    @operation(
        "streamChanges",
        "Changes as server-sent events, resumed by Last-Event-ID",
        {(200, "text/event-stream"): OpenApiTypes.STR},
        query=StreamQuery,
    )
    def get(self, request: Request, query: StreamQuery) -> StreamingHttpResponse:
        follower = None
        if query.following:
            require_reader("following", self.caller)
            follower = Follower(credentials.hash_of_token(request.headers["Authorization"]))
        log = current_log()
        since = request.headers.get("Last-Event-ID") or query.since
        after_number = cursors.change_number(since, log) if since else log.head
        events = CHANGE_STREAMS.events(limits.client_name(request), self.origin, log, after_number, query, follower)
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingHttpResponse(events, "text/event-stream", headers=headers)


class SnapshotView(View):
    permission_classes = [AllowAny]

    @operation(
        "getSnapshot",
        "All public data as gzipped JSON Lines",
        {
            (200, "application/gzip"): OpenApiTypes.BINARY,
            202: OpenApiResponse(description="It is being built"),
            (206, "application/gzip"): OpenApiResponse(OpenApiTypes.BINARY, "The bytes that Range asks for"),
            304: OpenApiResponse(description="It is still the one that If-None-Match names"),
        },
        work=Work.FILE,
    )
    def get(self, request: Request) -> HttpResponseBase:
        wanted_etag = request.headers.get("If-Match", "")
        if not wanted_etag and "Range" in request.headers:  # The client is resuming a download.
            wanted_etag = request.headers.get("If-Range", "")
        if snapshot := snapshots.version_to_send(wanted_etag):
            file = snapshots.file_of(snapshot)
            with suppress(FileNotFoundError):
                response = ranges.download(request, "blogwire.jsonl.gz", snapshot.etag, file.size, file.open)
                response["Blogwire-Cursor"] = snapshots.cursor_of(snapshot)
                return response
        return Response(status=202, headers={"Retry-After": "5"})


class WebhookListView(View):
    permission_classes = [IsStaff]

    @operation("listWebhooks", "List webhooks (staff)", {200: page_of(serializers.Webhook)}, query=ShortPaging)
    def get(self, request: Request, query: ShortPaging) -> Response:
        results = [_webhook_json(webhook) for webhook in Webhook.objects.order_by("pk")]
        return Response(query.page_json(self.address, results))

    @operation("addWebhook", "Add a webhook (staff)", {201: serializers.Webhook}, body=serializers.NewWebhook)
    def post(self, request: Request, body: Json) -> Response:
        return Response(_webhook_json(webhooks.register(**body)), 201)


class WebhookView(View):
    permission_classes = [IsStaff]

    @operation("getWebhook", "Get a webhook (staff)", {200: serializers.Webhook})
    def get(self, request: Request, id: int) -> Response:
        return Response(_webhook_json(get_object_or_404(Webhook, pk=id)))

    @operation("editWebhook", "Edit a webhook (staff)", {200: serializers.Webhook}, body=serializers.NewWebhook)
    def patch(self, request: Request, id: int, body: Json) -> Response:
        webhook = get_object_or_404(Webhook, pk=id)
        if "url" in body:
            body["url"] = checked_address("url", body["url"])
        Webhook.objects.filter(pk=webhook.pk).update(**body)
        return Response(_webhook_json(webhook) | body)

    @operation("removeWebhook", "Remove a webhook (staff)", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(Webhook, pk=id).delete()
        return Response(status=204)


def _webhook_json(webhook: Webhook) -> Json:
    return {name: getattr(webhook, name) for name in ("id", "url", "types", "active", "secret")}
