"""What every model's admin shares: bounded lists, and actions in place of Django's own saving and deleting."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import Truncator

from aggregator.admin.actions import Action
from aggregator.admin.large_tables import CappedPaginator
from aggregator.store.mirror import is_mirror


class BaseAdmin(admin.ModelAdmin):
    row_actions: Sequence[Action] = ()
    mirrored = False  # on a mirror, these rows are upstream's
    can_add = True
    page_template = ""  # a row's page, where it is not Django's form

    paginator = CappedPaginator
    list_per_page = 50
    list_select_related = ()
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by: ClassVar[tuple[str, ...]] = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add and self._is_ours() and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._is_ours() and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        offered = any(action.name == "delete" for action in self.row_actions)
        return offered and self._is_ours() and super().has_delete_permission(request, obj)

    def allowed_actions(self, request: HttpRequest) -> dict[str, Action]:
        change, delete = self.has_change_permission(request), self.has_delete_permission(request)
        return {action.name: action for action in self.row_actions if (delete if action.name == "delete" else change)}

    def buttons(self, request: HttpRequest, row: Model, names: Sequence[str] = ()) -> list[tuple[Action, str, str]]:
        allowed = self.allowed_actions(request)
        row_actions = [allowed[name] for name in names or allowed if name in allowed]
        fitting = [action for action in row_actions if action.fits(row)]
        return [(action, self.url("action", row.pk, action.name), action.about(row)) for action in fitting]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def as_bulk(action: Action) -> tuple[Any, str, str]:
            return (
                lambda _, request, rows: self._take(request, action, rows, request.get_full_path()),
                action.name,
                action.label,
            )

        return {name: as_bulk(action) for name, action in self.allowed_actions(request).items()}

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<int:object_id>/do/<slug:name>/", self.action_view, "action"), *super().get_urls()]

    def route(self, pattern: str, view: Any, name: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=f"aggregator_{self.opts.model_name}_{name}")

    def url(self, name: str, *args: object) -> str:
        return reverse(f"admin:aggregator_{self.opts.model_name}_{name}", args=args)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": title, **context}
        return TemplateResponse(request, f"admin/blogwire/{template}.html", context)

    def asking_again(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        """A page that shows what a form would do, and carries what was `typed` in it."""
        typed = [(name, it) for name, values in request.POST.lists() for it in values if name != "csrfmiddlewaretoken"]
        return self.page(request, template, title, typed=typed, **context)

    def is_going_ahead(self, request: HttpRequest, form: Form) -> bool:
        """Cancel on a preview posts what was typed, so that the form can be shown again as it was left."""
        return form.is_valid() and "cancel" not in request.POST

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.page_template:
            return super().change_view(request, object_id, form_url, extra_context)
        if not self.has_view_permission(request):
            raise PermissionDenied
        row = self.get_object(request, object_id)
        return self.row_view(request, row) if row else self._missing(request)

    def row_view(self, request: HttpRequest, row: Any, **context: Any) -> HttpResponse:
        return self.page(request, self.page_template, str(row), row=row, buttons=self.buttons(request, row), **context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data if change else None)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return self.action_view(request, object_id, "delete")

    def action_view(self, request: HttpRequest, object_id: int | str, name: str) -> HttpResponse:
        if not (action := self.allowed_actions(request).get(name)):
            raise PermissionDenied
        if not (row := self.get_object(request, str(object_id))):
            return self._missing(request)
        back = self.url("changelist") if name == "delete" else self.url("change", row.pk)
        back = reverse("admin:index") if "dashboard" in request.GET else back
        if request.POST.get("about", "") not in ("", action.about(row)):
            messages.error(request, f"“{row}” has changed since that page was shown. Look at it again.")
            return HttpResponseRedirect(back)
        return self._take(request, action, self.get_queryset(request).filter(pk=row.pk), back)

    def _take(self, request: HttpRequest, action: Action, chosen: QuerySet[Any], back: str) -> HttpResponse:
        rows = list(chosen.prefetch_related(None)[: action.most + 1])
        if len(rows) > action.most:
            limit = f"{action.most:,} {self.opts.verbose_name_plural}"
            messages.error(request, f"“{action.label}” takes at most {limit} at once, so nothing was changed.")
            return HttpResponseRedirect(back)
        # Both are known before the action is taken, since it usually stops fitting the rows that it was done to.
        fitting = [row for row in rows if action.fits(row)]
        unfit = list(set(rows).difference(fitting))
        if fitting and (request.method != "POST" or (action.warning and "post" not in request.POST)):
            title, noted = f"{action.label} {self._name(fitting)}?", [(row, action.note(row)) for row in fitting]
            return self.page(request, "confirm", title, action=action, rows=noted, back=back)
        done, refusals = action.take(fitting, request.POST.get("answer", ""))
        if done:
            flag = DELETION if action.name == "delete" else CHANGE
            LogEntry.objects.log_actions(request.user.pk, done, flag, action.label)  # type: ignore[arg-type]
            messages.success(request, action.done.format(self._name(done)))
        for refusal in refusals[:10]:
            messages.error(request, refusal)
        if unfit:
            messages.warning(request, f"“{action.label}” does not apply to {self._name(unfit)}.")
        return HttpResponseRedirect(back)

    def _name(self, rows: Sequence[Model]) -> str:
        if len(rows) == 1:
            return f"“{Truncator(str(rows[0])).chars(80)}”"
        return f"{len(rows):,} {self.opts.verbose_name_plural}"

    def _missing(self, request: HttpRequest) -> HttpResponse:
        messages.warning(request, f"That {self.opts.verbose_name} is no longer here.")
        return HttpResponseRedirect(self.url("changelist"))

    def _is_ours(self) -> bool:
        return not (self.mirrored and is_mirror())
