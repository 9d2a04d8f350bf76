from dataclasses import dataclass

from django.shortcuts import get_object_or_404
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Invalid
from aggregator.core.parameters import ID, Parameters, parameter, text
from aggregator.listings.filters import Ids, PostFilter, any_id
from aggregator.listings.posts import unread_counts
from aggregator.listings.public_fields import Json
from aggregator.models import SavedList
from aggregator.readers import lists, marks
from aggregator.site.credentials import new_reader
from api import limits
from api.rest import serializers
from api.rest.access import IsReader, IsReaderOrStaff
from api.rest.base import View, operation
from api.rest.deriving import of, page_of
from api.rest.paging import ShortPaging


@dataclass(frozen=True)
class MarksQuery(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")


@dataclass(frozen=True)
class UnmarkQuery(Parameters):
    posts: Ids = any_id("Ids of posts")
    blog: int | None = parameter(ID, "The id of a blog")


class Readers(View):
    permission_classes = [AllowAny]

    @operation("addReader", "Get an anonymous reader's token", {201: serializers.NewReader})
    def post(self, request: Request) -> Response:
        limits.spend(limits.NEW_READERS, request)
        return Response({"token": new_reader()}, 201)


class Me(View):
    permission_classes = [IsReader]

    @operation("removeReader", "Delete this reader, with its marks and lists", {204: None})
    def delete(self, request: Request) -> Response:
        self.caller.delete()
        return Response(status=204)


class Read(View):
    permission_classes = [IsReader]

    @operation("listMarks", "Marks since a cursor; with none, all", {200: of(marks.ReadMarks)}, query=MarksQuery)
    def get(self, request: Request, query: MarksQuery) -> Response:
        return Response(marks.marks_since(self.caller, query.since))

    @operation("markRead", "Mark posts, or a blog's posts, read", {204: None}, body=serializers.Marking)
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
        if twice := sorted(body.keys() & query.chosen().keys()):
            raise Invalid(twice[0], "give this in the body or as a parameter, not both")
        marks.mark(self.caller, read=False, **query.chosen(), **body)
        return Response(status=204)


class Unread(View):
    permission_classes = [IsReader]

    @operation("countUnread", "Unread posts by blog", {200: serializers.Unread}, query=PostFilter)
    def get(self, request: Request, query: PostFilter) -> Response:
        counts = unread_counts(query, self.caller)
        results = [{"blog": blog, "unread": count} for blog, count in counts.items()]
        return Response({"total": sum(counts.values()), "results": results})

    @operation("markUnread", "Mark posts, or a whole blog, unread", {204: None}, body=serializers.Marking)
    def post(self, request: Request, body: Json) -> Response:
        marks.mark(self.caller, read=False, **body)
        return Response(status=204)


class Lists(View):
    permission_classes = [IsReaderOrStaff]

    @operation("listLists", "The caller's saved lists", {200: page_of(serializers.SavedList)}, query=ShortPaging)
    def get(self, request: Request, query: ShortPaging) -> Response:
        results = [_list_json(saved, self.origin) for saved in SavedList.objects.owned_by(self.caller)]
        return Response(query.page_json(self.address, results))

    @operation("addList", "Save a filter as a list", {201: serializers.SavedList}, body=serializers.SavedList)
    def post(self, request: Request, body: Json) -> Response:
        return Response(_list_json(lists.create(self.caller, body["name"], body["filter"]), self.origin), 201)


class OneList(View):
    permission_classes = [IsReaderOrStaff]

    @operation("getList", "Get a saved list", {200: serializers.SavedList})
    def get(self, request: Request, id: int) -> Response:
        return Response(_list_json(self._find(id), self.origin))

    @operation(
        "editList", "Rename a list, or replace its filter", {200: serializers.SavedList}, body=serializers.SavedList
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        return Response(_list_json(lists.change(self._find(id), body.get("name"), body.get("filter")), self.origin))

    @operation("removeList", "Delete a saved list", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        self._find(id).delete()
        return Response(status=204)

    def _find(self, id: int) -> SavedList:
        return get_object_or_404(SavedList.objects.owned_by(self.caller), pk=id)


def _list_json(saved: SavedList, origin: str) -> Json:
    return {"id": saved.pk, "name": saved.name, "filter": saved.filter, "feed_url": lists.feed_url(saved, origin)}
