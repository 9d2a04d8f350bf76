"""Serves the page on which a blog's owner confirms their email address or stops the emails.

Either takes the press of a button, because mail filters follow the links in an email.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from aggregator.models import Ownership
from api.gateway.error_formats import problem_as_page
from api.policies import Policy, served_with


@served_with(Policy(write_problem=problem_as_page))
@never_cache
@csrf_exempt  # The key in the URL is the secret.
@require_http_methods(["GET", "HEAD", "POST"])
def email_page(request: HttpRequest, key: str) -> HttpResponse:
    def page(title: str, detail: str, button: str = "", wanted: str = "", status: int = 200) -> HttpResponse:
        context = {"title": title, "detail": detail, "button": button, "wanted": wanted}
        return render(request, "admin/blogwire/email.html", context, status=status)

    with_key = Ownership.objects.filter(email_key=key)
    ownership = with_key.select_related("blog").first()
    if not ownership:
        return page("This link no longer works", "No email will be sent to the address that it was for.", status=404)
    if request.method == "POST" and request.POST.get("wanted") == "no":
        with_key.update(email="", email_key=None, email_is_confirmed=False)
        return page("No more emails", "Your address has been deleted.")
    if request.method == "POST":
        with_key.update(email_is_confirmed=True)
        ownership.email_is_confirmed = True
    promise = f"one email if the feed of “{ownership.blog}” has been broken for three days."
    if ownership.email_is_confirmed:
        return page("Your address is confirmed", f"You get {promise}", "Stop these emails", "no")
    return page("Confirm your address", f"You will then get {promise}", "Confirm", "yes")
