"""Serves the first answer at each of the site's addresses."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from aggregator.core.errors import Expired, Invalid, Missing
from aggregator.outputs.site import views
from aggregator.outputs.site.addresses import Address, front_page_for, read_address
from aggregator.outputs.site.visits import Answer, Visit, render
from aggregator.store.origin import serves_site
from api.gateway.error_formats import problem_as_page
from api.origin import origin_of
from api.policies import RANKED_SORTS, Lifetime, Policy, served_with, with_lifetime


def origin_of_the_site(request: HttpRequest) -> str:
    """Returns the request's origin. Raises Missing if the community's site is not the one that is served here."""
    origin = origin_of(request)
    if not serves_site(origin):
        raise Missing(f"This community's site is at {settings.SITE_URL}")
    return origin


def _canonicalise(query: str, body: bytes | None) -> tuple[str, bytes]:
    return read_address(query).query(), b""


@served_with(Policy(canonicalise=_canonicalise, write_problem=problem_as_page))
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    origin = origin_of_the_site(request)
    query = request.META["QUERY_STRING"]
    try:
        visit = Visit(read_address(query), origin)
        answer = views.answer_for(visit)
    except (Missing, Expired, Invalid) as refusal:
        return _error_page(Visit(front_page_for(query), origin), refusal)
    return with_lifetime(_response(visit, answer, 200), _lifetime(visit.address))


def _response(visit: Visit, answer: Answer, status: int) -> HttpResponse:
    response = HttpResponse(render(visit, answer), status=status)
    response["Content-Language"] = visit.words.code
    if not answer.is_indexed:  # The scripts may rewrite the head before a search engine reads it.
        response["X-Robots-Tag"] = "noindex"
    return response


def _error_page(visit: Visit, refusal: Missing | Expired | Invalid) -> HttpResponse:
    words = visit.words
    if isinstance(refusal, Invalid) and refusal.parameter == "q":
        advice = words.say("This search is too long. Try fewer words.")
        return _response(visit, views.notice(words.say("Search"), advice), 400)
    if isinstance(refusal, Expired):
        return _response(visit, views.notice(words.say("Not found"), words.say("This order is out of date.")), 410)
    return _response(visit, views.notice(words.say("Not found"), words.say("There is nothing at this address.")), 404)


def _lifetime(address: Address) -> Lifetime:
    # A post's words are indexed after its change is logged, and an edit of the About page is not logged at all.
    if address.view in ("q", "about"):
        return Lifetime.BRIEFLY
    return Lifetime.LONG if address.get("sort") in RANKED_SORTS else Lifetime.UNTIL_A_CHANGE
