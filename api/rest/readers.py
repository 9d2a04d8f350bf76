from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.parameters import LARGEST_ID, Parameters
from aggregator.listings.filters import PostFilter
from aggregator.listings.posts import unread_counts
from aggregator.listings.public_fields import Json
from aggregator.models import SavedList
from aggregator.readers import lists, marks
from aggregator.site.credentials import as_reader, new_reader
from api import limits
from api.rest import openapi, serializers
from api.rest.base import View
from api.rest.openapi import operation
from api.rest.paging import whole


class Readers(View):
    @operation("addReader", "Get an anonymous reader's token", {201: serializers.NewReader})
    def post(self, request: Request) -> Response:
        limits.spend(limits.NEW_READERS, request)
        return Response({"token": new_reader()}, 201)


class Me(View):
    @operation("removeReader", "Delete this reader, with its marks and lists", {204: None}, needs_token=True)
    def delete(self, request: Request) -> Response:
        as_reader(self.caller).delete()
        return Response(status=204)


class Read(View):
    @operation(
        "listMarks",
        "Marks since a cursor; with none, all",
        {200: serializers.of(marks.ReadMarks)},
        [openapi.SINCE],
        needs_token=True,
    )
    def get(self, request: Request) -> Response:
        return Response(marks.marks_since(as_reader(self.caller), Parameters(self.given).text("since")))

    @operation(
        "markRead", "Mark posts, or a blog's posts, read", {204: None}, body=serializers.Marking, needs_token=True
    )
    def post(self, request: Request) -> Response:
        marks.mark(as_reader(self.caller), read=True, **self.body(serializers.Marking))
        return Response(status=204)

    @operation(
        "unmarkRead",
        "Undo a POST here: give its body, or these parameters",
        {204: None},
        openapi.UNMARKING,
        needs_token=True,
    )
    def delete(self, request: Request) -> Response:
        reader, given = as_reader(self.caller), Parameters(self.given)
        in_query: dict[str, Any] = {"posts": given.ids("posts"), "blog": given.number("blog", 0, 0, LARGEST_ID) or None}
        marks.mark(reader, read=False, **in_query | self.body(serializers.Marking))
        return Response(status=204)


class Unread(View):
    @operation(
        "countUnread", "Unread posts by blog", {200: serializers.Unread}, openapi.POST_FILTER[1:-1], needs_token=True
    )
    def get(self, request: Request) -> Response:
        counts = unread_counts(PostFilter.parse(self.given), as_reader(self.caller))
        results = [{"blog": blog, "unread": count} for blog, count in counts.items()]
        return Response({"total": sum(counts.values()), "results": results})

    @operation(
        "markUnread", "Mark posts, or a whole blog, unread", {204: None}, body=serializers.Marking, needs_token=True
    )
    def post(self, request: Request) -> Response:
        marks.mark(as_reader(self.caller), read=False, **self.body(serializers.Marking))
        return Response(status=204)


class Lists(View):
    @operation(
        "listLists", "The caller's saved lists", {200: serializers.page_of(serializers.SavedList)}, needs_token=True
    )
    def get(self, request: Request) -> Response:
        return Response(whole([_list(saved, self.origin) for saved in lists.lists_of(self.caller)]))

    @operation(
        "addList", "Save a filter as a list", {201: serializers.SavedList}, body=serializers.SavedList, needs_token=True
    )
    def post(self, request: Request) -> Response:
        lists.lists_of(self.caller)
        given = self.body(serializers.SavedList)
        return Response(_list(lists.create(self.caller, given["name"], given["filter"]), self.origin), 201)


class OneList(View):
    @operation("getList", "Get a saved list", {200: serializers.SavedList}, needs_token=True)
    def get(self, request: Request, id: int) -> Response:
        return Response(_list(get_object_or_404(lists.lists_of(self.caller), pk=id), self.origin))

    @operation(
        "editList",
        "Rename a list, or replace its filter",
        {200: serializers.SavedList},
        body=serializers.SavedList,
        needs_token=True,
    )
    def patch(self, request: Request, id: int) -> Response:
        saved, given = (
            get_object_or_404(lists.lists_of(self.caller), pk=id),
            self.body(serializers.SavedList, partial=True),
        )
        return Response(_list(lists.change(saved, given.get("name"), given.get("filter")), self.origin))

    @operation("removeList", "Delete a saved list", {204: None}, needs_token=True)
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(lists.lists_of(self.caller), pk=id).delete()
        return Response(status=204)


def _list(saved: SavedList, origin: str) -> Json:
    return {"id": saved.pk, "name": saved.name, "filter": saved.filter, "feed_url": lists.feed_url(saved, origin)}
