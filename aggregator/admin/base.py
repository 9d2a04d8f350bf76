"""What every model's admin shares: bounded lists, and steps in place of Django's own saving and deleting."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import Truncator

from aggregator.admin.lists import CappedPaginator
from aggregator.admin.steps import Step


class DeskAdmin(admin.ModelAdmin):
    steps: Sequence[Step] = ()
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
        offered = any(step.name == "delete" for step in self.steps)
        return offered and self._is_ours() and super().has_delete_permission(request, obj)

    def allowed_steps(self, request: HttpRequest) -> dict[str, Step]:
        change, delete = self.has_change_permission(request), self.has_delete_permission(request)
        return {step.name: step for step in self.steps if (delete if step.name == "delete" else change)}

    def buttons(self, request: HttpRequest, row: Model, names: Sequence[str] = ()) -> list[tuple[Step, str]]:
        allowed = self.allowed_steps(request)
        steps = [allowed[name] for name in names or allowed if name in allowed]
        return [(step, self.url("step", row.pk, step.name)) for step in steps if step.fits(row)]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def action(step: Step) -> tuple[Any, str, str]:
            return (
                lambda _, request, rows: self._take(request, step, rows, request.get_full_path()),
                step.name,
                step.label,
            )

        return {name: action(step) for name, step in self.allowed_steps(request).items()}

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<int:object_id>/do/<slug:name>/", self.step_view, "step"), *super().get_urls()]

    def route(self, pattern: str, view: Any, name: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=f"aggregator_{self.opts.model_name}_{name}")

    def url(self, name: str, *args: object) -> str:
        return reverse(f"admin:aggregator_{self.opts.model_name}_{name}", args=args)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": title, **context}
        return TemplateResponse(request, f"admin/desk/{template}.html", context)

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
        return self.step_view(request, object_id, "delete")

    def step_view(self, request: HttpRequest, object_id: int | str, name: str) -> HttpResponse:
        if not (step := self.allowed_steps(request).get(name)):
            raise PermissionDenied
        if not (row := self.get_object(request, str(object_id))):
            return self._missing(request)
        back = self.url("changelist") if name == "delete" else self.url("change", row.pk)
        back = reverse("admin:index") if "dashboard" in request.GET else back
        return self._take(request, step, self.get_queryset(request).filter(pk=row.pk), back)

    def _take(self, request: HttpRequest, step: Step, chosen: QuerySet[Any], back: str) -> HttpResponse:
        rows = list(chosen.prefetch_related(None)[: step.most + 1])
        if len(rows) > step.most:
            limit = f"{step.most:,} {self.opts.verbose_name_plural}"
            messages.error(request, f"“{step.label}” takes at most {limit} at once, so nothing was changed.")
            return HttpResponseRedirect(back)
        fitting = [row for row in rows if step.fits(row)]
        if fitting and (request.method != "POST" or (step.warning and "post" not in request.POST)):
            return self.page(
                request, "confirm", f"{step.label} {self._name(fitting)}?", step=step, rows=fitting, back=back
            )
        done, refusals = step.take(fitting)
        if done:
            flag = DELETION if step.name == "delete" else CHANGE
            LogEntry.objects.log_actions(request.user.pk, done, flag, step.label)  # type: ignore[arg-type]
            messages.success(request, step.done.format(self._name(done)))
        for refusal in refusals[:10]:
            messages.error(request, refusal)
        if unfit := [row for row in rows if not step.fits(row)]:
            messages.warning(request, f"“{step.label}” does not apply to {self._name(unfit)}.")
        return HttpResponseRedirect(back)

    def _name(self, rows: Sequence[Model]) -> str:
        if len(rows) == 1:
            return f"“{Truncator(str(rows[0])).chars(80)}”"
        return f"{len(rows):,} {self.opts.verbose_name_plural}"

    def _missing(self, request: HttpRequest) -> HttpResponse:
        messages.warning(request, f"That {self.opts.verbose_name} is no longer here.")
        return HttpResponseRedirect(self.url("changelist"))

    def _is_ours(self) -> bool:
        return not (self.mirrored and settings.UPSTREAM)
