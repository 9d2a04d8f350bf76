"""Issuing and revoking client keys and staff tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin import cells
from aggregator.admin.actions import deletion
from aggregator.admin.base import BaseAdmin
from aggregator.core.hashing import hash64
from aggregator.models.access import Credential
from aggregator.store import credentials


def _form_key(request: HttpRequest) -> int:
    """A reload sends the very same form. One that is filled in anew has another CSRF token."""
    return hash64(request.path + request.POST.urlencode())


class CredentialAdmin(BaseAdmin):
    row_actions = (
        deletion("Revoke", "Revoked {}.", "Whatever uses it is refused from now on. This cannot be undone."),
    )
    ordering = ("-id",)
    search_fields = ("name",)
    header: str

    def issued(self, credential: Credential) -> str:
        return cells.moment(credential.created_at)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if request.method == "POST" and _form_key(request) in request.session.get("issued", []):
            messages.warning(request, "That was issued already, and is shown only once. If it is lost, revoke it.")
            return HttpResponseRedirect(self.url("changelist"))
        context = {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().add_view(request, form_url, {**context, "title": f"Issue a {self.opts.verbose_name}"})

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.secret = credentials.issue(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        """The secret is in this answer alone: a redirect would have to carry it in a cookie or the session."""
        request.session["issued"] = [*request.session.get("issued", [])[-20:], _form_key(request)]
        return self.page(request, "secret", f"Issued “{obj}”", secret=obj.secret, header=self.header)


class ClientKeyAdmin(CredentialAdmin):
    list_display = ("name", "requests_per_minute", "issued")
    header = "X-API-Key:"


class StaffTokenAdmin(CredentialAdmin):
    list_display = ("name", "issued")
    header = "Authorization: Bearer"
