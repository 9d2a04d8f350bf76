"""Serves a reader's read marks, bookmarks, follows and mutes."""

from dataclasses import dataclass

from django.urls import URLPattern, path
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Invalid
from aggregator.core.parameters import ID, Parameters, parameter, text
from aggregator.models import Pick
from aggregator.people.readers import catching_up, marks, picks
from aggregator.people.readers.unread import unread_counts
from aggregator.queries.listings.filters import Ids, PostFilter, any_id
from aggregator.queries.listings.public_fields import Json
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import serializer_for
from api.rest.lists import list_json


@dataclass(frozen=True)
class SinceQuery(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")


@dataclass(frozen=True)
class UnmarkQuery(Parameters):
    posts: Ids = any_id("Ids of posts")
    blog: int | None = parameter(ID, "The id of a blog")


class SyncView(View):
    permission_classes = [IsReader]

    @operation(
        "syncReader", "Marks, picks and lists since a cursor; with none, all", {200: serializers.Sync}, query=SinceQuery
    )
    def get(self, request: Request, query: SinceQuery) -> Response:
        changed = catching_up.sync(self.caller, query.since)
        lists = None if changed.lists is None else [list_json(saved, self.origin) for saved in changed.lists]
        return Response(vars(changed) | {"lists": lists})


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
