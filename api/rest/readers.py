"""Serves readers, with their devices, read marks, bookmarks, follows and mutes."""

from dataclasses import dataclass

from django.urls import URLPattern, path
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Invalid
from aggregator.core.parameters import ID, Parameters, parameter, text
from aggregator.models import Pick
from aggregator.people.readers import devices, marks, picks
from aggregator.people.readers.unread import unread_counts
from aggregator.queries.listings.filters import Ids, PostFilter, any_id
from aggregator.queries.listings.public_fields import Json
from aggregator.store.credentials import new_reader
from api import limits
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import serializer_for


@dataclass(frozen=True)
class SinceQuery(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")


@dataclass(frozen=True)
class UnmarkQuery(Parameters):
    posts: Ids = any_id("Ids of posts")
    blog: int | None = parameter(ID, "The id of a blog")


class NewReaderView(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation(
        "addReader",
        "Get a token: a new reader's, or with a code, a further device's",
        {201: serializers.NewReader},
        body=serializers.Joining,
    )
    def post(self, request: Request, body: Json) -> Response:
        if "code" in body:
            limits.spend(limits.CODES, request)
            token = devices.join(body["code"], self.caller, request.headers.get("Authorization", ""))
            return Response({"token": token}, 201)
        limits.spend(limits.NEW_READERS, request)
        return Response({"token": new_reader()}, 201)


class ReaderView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation("removeReader", "Delete this reader, with all that it keeps", {204: None})
    def delete(self, request: Request) -> Response:
        self.caller.delete()
        return Response(status=204)


class DevicesView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation(
        "addDeviceCode",
        "Get a code by which another device joins this reader",
        {201: serializer_for(devices.DeviceCode)},
    )
    def post(self, request: Request) -> Response:
        return Response(devices.new_code(self.caller), 201)

    @operation("removeOtherDevices", "End every token of this reader but this one", {204: None})
    def delete(self, request: Request) -> Response:
        devices.sign_out_other_devices(self.caller, request.headers["Authorization"])
        return Response(status=204)


class ReadMarksView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation(
        "listMarks", "Marks since a cursor; with none, all", {200: serializer_for(marks.ReadMarks)}, query=SinceQuery
    )
    def get(self, request: Request, query: SinceQuery) -> Response:
        return Response(marks.marks_since(self.caller, query.since))

    @operation("markRead", "Mark posts, a blog or everything read", {204: None}, body=serializers.Marking)
    def post(self, request: Request, body: Json) -> Response:
        marks.mark(self.caller, read=True, **body)
        return Response(status=204)

    @operation(
        "unmarkRead",
        "Undo a POST here: give its body, or these parameters",
        {204: None},
        query=UnmarkQuery,
        body=serializers.Marking,
    )
    def delete(self, request: Request, query: UnmarkQuery, body: Json) -> Response:
        if given_twice := sorted(body.keys() & query.chosen().keys()):
            raise Invalid(given_twice[0], "give this in the body or as a parameter, not both")
        marks.mark(self.caller, read=False, **query.chosen(), **body)
        return Response(status=204)


class UnreadView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation("countUnread", "Unread posts by blog", {200: serializers.Unread}, query=PostFilter)
    def get(self, request: Request, query: PostFilter) -> Response:
        counts = unread_counts(query, self.caller)
        results = [{"blog": blog, "unread": count} for blog, count in counts.items()]
        return Response({"total": sum(counts.values()), "results": results})

    @operation("markUnread", "Mark posts, a blog or everything unread", {204: None}, body=serializers.Marking)
    def post(self, request: Request, body: Json) -> Response:
        marks.mark(self.caller, read=False, **body)
        return Response(status=204)


def pick_paths(kind: Pick.Kind) -> list[URLPattern]:
    """Returns the URL patterns for one kind of pick: bookmarks, follows or mutes."""
    name = kind.title()
    plural = picks.PLURAL_NAMES[kind]
    target = kind.column.removesuffix("_id")

    class PickListView(View):
        permission_classes = [IsReader]

        @operation(
            f"list{name}",
            f"A reader's {plural}, or how they have changed",
            {200: serializer_for(picks.Picks)},
            query=SinceQuery,
        )
        def get(self, request: Request, query: SinceQuery) -> Response:
            return Response(picks.picks_since(self.caller, kind, query.since))

    class PickView(View):
        permission_classes = [IsReader]
        is_for_any_reader = True

        @operation(f"add{name}", f"Add a {target} to a reader's {plural}", {204: None})
        def put(self, request: Request, id: int) -> Response:
            picks.add(self.caller, kind, id)
            return Response(status=204)

        @operation(f"remove{name}", f"Take a {target} out of a reader's {plural}", {204: None})
        def delete(self, request: Request, id: int) -> Response:
            picks.remove(self.caller, kind, id)
            return Response(status=204)

    return [path(f"me/{kind}/", PickListView.as_view()), path(f"me/{kind}/<int:id>/", PickView.as_view())]
