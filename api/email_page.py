"""Serves the page on which a blog's owner confirms their email address or stops the emails.

Either takes the press of a button, because mail filters follow the links in an email. The page that follows Confirm has
no button, so that a second tap deletes nothing.
"""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from aggregator.core.catalogues import Catalogue, catalogue
from aggregator.models import Ownership
from aggregator.people.members import emails, letters
from api.gateway.error_formats import problem_as_page
from api.policies import Policy, served_with

Context = dict[str, str]


@served_with(Policy(write_problem=problem_as_page))
@never_cache
@csrf_exempt  # The key in the URL is the secret.
@require_http_methods(["GET", "HEAD", "POST"])
def email_page(request: HttpRequest, key: str) -> HttpResponse:
    ownership = Ownership.objects.select_related("blog").filter(email_key=key).first()
    if not ownership:
        words = catalogue(request.GET.get("lang", ""))
        detail = words.say("The address that it was for has been deleted or replaced.")
        return _render(request, words, {"title": words.say("This link no longer works"), "detail": detail}, 404)

    words = catalogue(ownership.email_language)
    if request.method == "POST" and request.POST.get("wanted") == "no":
        emails.stop(ownership)
        context = {"title": words.say("No more emails"), "detail": words.say("Your address has been deleted.")}
    elif request.method == "POST":
        emails.confirm(ownership)
        context = _confirmed(words, ownership)
    elif "stop" in request.GET:
        context = _asking_to_stop(words, ownership)
    elif ownership.email_is_confirmed:
        context = _confirmed(words, ownership)
    else:
        context = _asking_to_confirm(words, ownership)
    return _render(request, words, context)


def _asking_to_confirm(words: Catalogue, ownership: Ownership) -> Context:
    title = words.say("Confirm your address")
    return {"title": title, "detail": _promise(words, ownership), "button": words.say("Confirm"), "wanted": "yes"}


def _confirmed(words: Catalogue, ownership: Ownership) -> Context:
    return {
        "title": words.say("Your address is confirmed"),
        "detail": _promise(words, ownership),
        "own_page": letters.own_page(ownership),
        "own_page_label": words.say("Go to your blog's page"),
        "stop_label": words.say("Stop these emails"),
    }


def _asking_to_stop(words: Catalogue, ownership: Ownership) -> Context:
    detail = words.say("{site} will write no more about {blog}.", site=settings.SITE_NAME, blog=ownership.blog.name)
    button = words.say("Delete my address")
    return {"title": words.say("Stop these emails"), "detail": detail, "button": button, "wanted": "no"}


def _promise(words: Catalogue, ownership: Ownership) -> str:
    if not ownership.verified_at:
        return words.say("You get no warnings until you have proved again that {blog} is yours.", blog=ownership.blog)
    return words.say(
        "A confirmed address gets one email if the feed of {blog} has been broken for three days, "
        "and one when a request to move it is answered.",
        blog=ownership.blog,
    )


def _render(request: HttpRequest, words: Catalogue, context: Context, status: int = 200) -> HttpResponse:
    in_language = context | {"language": words.code, "direction": words.direction}
    return render(request, "admin/blogwire/email.html", in_language, status=status)
