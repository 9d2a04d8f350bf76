"""Renders our own admin pages, including those that preview what a form would do before it is saved."""

from typing import Any

from django.contrib.admin import ModelAdmin
from django.forms import Form
from django.http import HttpRequest
from django.template.response import TemplateResponse


def render_page(
    model_admin: ModelAdmin, request: HttpRequest, template: str, *, title: str, **context: Any
) -> TemplateResponse:
    """Renders a template with the context that the admin's frame and menu need."""
    context = {**model_admin.admin_site.each_context(request), "opts": model_admin.opts, "title": title, **context}
    return TemplateResponse(request, template, context)


def render_preview(
    model_admin: ModelAdmin, request: HttpRequest, template: str, *, title: str, **context: Any
) -> TemplateResponse:
    """Renders a page that shows what a posted form would do. The page posts the same values again as hidden fields."""
    typed = []
    for name, values in request.POST.lists():
        if name != "csrfmiddlewaretoken":
            typed += [(name, value) for value in values]
    return render_page(model_admin, request, template, title=title, typed=typed, **context)


def is_valid_and_not_cancelled(request: HttpRequest, form: Form) -> bool:
    """Returns whether to go on with a form.

    A preview's Cancel button also posts what was typed, so that the form can be shown again as it was left.
    """
    return form.is_valid() and "cancel" not in request.POST
