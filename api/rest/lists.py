"""Serves the saved lists of readers and of staff."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.models import SavedList
from aggregator.people.readers import lists
from aggregator.queries.listings.public_fields import Json
from api.rest import serializers
from api.rest.access import IsReaderOrStaff
from api.rest.base import View, operation
from api.rest.deriving import page_of
from api.rest.paging import ShortPaging

IF_MATCH = OpenApiParameter(
    "If-Match", location=OpenApiParameter.HEADER, description="The list's `etag`. If it has changed since, 412"
)


class SavedListsView(View):
    permission_classes = [IsReaderOrStaff]
    is_for_any_reader = True

    @operation("listLists", "The caller's saved lists", {200: page_of(serializers.SavedList)}, query=ShortPaging)
    def get(self, request: Request, query: ShortPaging) -> Response:
        results = [list_json(saved, self.origin) for saved in SavedList.objects.owned_by(self.caller)]
        return Response(query.page_json(self.address, results))

    @operation("addList", "Save a filter as a list", {201: serializers.SavedList}, body=serializers.SavedList)
    def post(self, request: Request, body: Json) -> Response:
        saved = lists.create(self.caller, body["name"], body["filter"])
        return _list_response(saved, self.origin, 201)


class SavedListView(View):
    permission_classes = [IsReaderOrStaff]
    is_for_any_reader = True

    @operation("getList", "Get a saved list", {200: serializers.SavedList})
    def get(self, request: Request, id: int) -> Response:
        saved = get_object_or_404(SavedList.objects.owned_by(self.caller), pk=id)
        return _list_response(saved, self.origin)

    @operation(
        "editList",
        "Rename a list, or replace its filter",
        {200: serializers.SavedList},
        body=serializers.SavedList,
        also_described=[IF_MATCH],
    )
    def patch(self, request: Request, id: int, body: Json) -> Response:
        with lists.locked(self.caller, id, request.headers.get("If-Match")) as saved:
            changed = lists.change(saved, body.get("name"), body.get("filter"))
            return _list_response(changed, self.origin)

    @operation("removeList", "Delete a saved list", {204: None}, also_described=[IF_MATCH])
    def delete(self, request: Request, id: int) -> Response:
        lists.delete(self.caller, id, request.headers.get("If-Match"))
        return Response(status=204)


def _list_response(saved: SavedList, origin: str, status: int = 200) -> Response:
    return Response(list_json(saved, origin), status, headers={"ETag": lists.etag(saved)})


def list_json(saved: SavedList, origin: str) -> Json:
    return {
        "id": saved.pk,
        "name": saved.name,
        "filter": saved.filter,
        "feed_url": lists.feed_url(saved, origin),
        "etag": lists.etag(saved),
    }
