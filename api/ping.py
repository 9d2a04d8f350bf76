"""Answers the XML-RPC ping by which blog software announces a new post."""

from xml.parsers.expat import ExpatError
from xmlrpc import client as xmlrpc

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from aggregator.core.errors import Refusal
from aggregator.models import Blog
from aggregator.store.blogs.lookup import members_at
from aggregator.store.poll_queue import requesting
from api.problems import not_found_if_gone

METHODS = ("weblogUpdates.ping", "weblogUpdates.extendedPing")
PARSING_ERRORS = (ExpatError, xmlrpc.Error, ValueError, TypeError, LookupError, ArithmeticError)
# These are XML-RPC's customary fault codes.
NOT_WELL_FORMED = -32700
METHOD_NOT_FOUND = -32601
INVALID_PARAMETERS = -32602


@csrf_exempt
@require_POST
def ping(request: HttpRequest) -> HttpResponse:
    try:
        if b"<!DOCTYPE" in request.body.replace(b"\0", b""):  # A DOCTYPE's entities could expand without bound.
            raise ValueError
        params, method = xmlrpc.loads(request.body.lstrip())
    except PARSING_ERRORS:
        return _answer(xmlrpc.Fault(NOT_WELL_FORMED, "This is not an XML-RPC call."))
    if method not in METHODS:
        return _answer(xmlrpc.Fault(METHOD_NOT_FOUND, f"The methods are {' and '.join(METHODS)}."))
    # The blog's name comes first and its address second. Senders differ in putting its feed's address third or fourth.
    addresses = [param for param in params[1:4] if isinstance(param, str)]
    if not addresses:
        return _answer(xmlrpc.Fault(INVALID_PARAMETERS, "Give the blog's name and its address."))
    refusal = "No member has this address."
    is_refreshed = False
    for blog in members_at(addresses):
        try:
            with not_found_if_gone(Blog.objects.filter(pk=blog.pk)):
                requesting.refresh(blog, by_staff=False)
            is_refreshed = True
        except Refusal as error:
            refusal = str(error)
    message = "Thanks for the ping." if is_refreshed else refusal
    return _answer(({"flerror": not is_refreshed, "message": message},))


def _answer(result: xmlrpc.Fault | tuple[dict[str, bool | str]]) -> HttpResponse:
    return HttpResponse(xmlrpc.dumps(result, methodresponse=True), "text/xml; charset=utf-8")
