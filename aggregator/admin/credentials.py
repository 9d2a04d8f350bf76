"""Lets an admin issue and revoke client keys and staff tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin import cells
from aggregator.admin.actions import DELETE, Action, delete_row
from aggregator.admin.base import BaseAdmin
from aggregator.admin.pages import render_page
from aggregator.core.hashing import hash64
from aggregator.models.access import Credential
from aggregator.store import credentials

# The session remembers this many earlier forms, so that reloading the page of a secret does not issue another.
MAX_REMEMBERED_FORMS = 20


def _form_fingerprint(request: HttpRequest) -> int:
    """Identifies a posted form. A reload posts the very same form, while a new form has another CSRF token."""
    return hash64(request.path + request.POST.urlencode())


class CredentialAdmin(BaseAdmin):
    row_actions = (
        Action(
            name=DELETE,
            label="Revoke",
            success_message="Revoked {}.",
            run=delete_row,
            warning="Whatever uses it is refused from now on. This cannot be undone.",
        ),
    )
    ordering = ("-id",)
    search_fields = ("name",)
    header: str  # The secret is sent in this HTTP header.

    def issued(self, credential: Credential) -> str:
        return cells.moment(credential.created_at)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if request.method == "POST" and _form_fingerprint(request) in request.session.get("issued", []):
            messages.warning(request, "That was issued already, and is shown only once. If it is lost, revoke it.")
            return HttpResponseRedirect(self.admin_url("changelist"))
        context = {
            "title": f"Issue a {self.opts.verbose_name}",
            "show_save_and_continue": False,
            "show_save_and_add_another": False,
        }
        return super().add_view(request, form_url, context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.secret = credentials.issue(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        """Shows the secret in this response, because a redirect would have to carry it in a cookie or the session."""
        earlier = request.session.get("issued", [])[-MAX_REMEMBERED_FORMS:]
        request.session["issued"] = [*earlier, _form_fingerprint(request)]
        return render_page(
            self, request, "admin/blogwire/secret.html", title=f"Issued “{obj}”", secret=obj.secret, header=self.header
        )


class ClientKeyAdmin(CredentialAdmin):
    list_display = ("name", "requests_per_minute", "issued")
    header = "X-API-Key:"


class StaffTokenAdmin(CredentialAdmin):
    list_display = ("name", "issued")
    header = "Authorization: Bearer"
