"""The XML-RPC ping by which blog software tells of a new post: `weblogUpdates.ping` and `extendedPing`."""

from xml.parsers.expat import ExpatError
from xmlrpc import client as xmlrpc

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from aggregator.core.errors import Refusal
from aggregator.store.blogs.lookup import members_at
from aggregator.store.poll_queue import requesting

METHODS = ("weblogUpdates.ping", "weblogUpdates.extendedPing")
MALFORMED = (ExpatError, xmlrpc.Error, ValueError, TypeError, LookupError, ArithmeticError)


@csrf_exempt
@require_POST
def ping(request: HttpRequest) -> HttpResponse:
    try:
        if b"<!DOCTYPE" in request.body.replace(b"\0", b""):  # its entities could expand
            raise ValueError
        params, method = xmlrpc.loads(request.body.lstrip())
    except MALFORMED:
        return _answer(xmlrpc.Fault(-32700, "This is not an XML-RPC call."))
    if method not in METHODS:
        return _answer(xmlrpc.Fault(-32601, f"The methods are {' and '.join(METHODS)}."))
    # After the blog's name comes its address, and then, as senders differ, its feed's third or fourth.
    if not (addresses := [param for param in params[1:4] if isinstance(param, str)]):
        return _answer(xmlrpc.Fault(-32602, "Give the blog's name and its address."))
    refusal = "No member has this address."
    is_refreshed = False
    for blog in members_at(addresses):
        try:
            requesting.refresh(blog, by_staff=False)
            is_refreshed = True
        except Refusal as error:
            refusal = str(error)
    return _answer(({"flerror": not is_refreshed, "message": "Thanks for the ping." if is_refreshed else refusal},))


def _answer(result: xmlrpc.Fault | tuple[dict[str, bool | str]]) -> HttpResponse:
    return HttpResponse(xmlrpc.dumps(result, methodresponse=True), "text/xml; charset=utf-8")
