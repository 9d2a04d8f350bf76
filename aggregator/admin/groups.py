"""Groups of blogs. A blog's page and an imported list make them; here they are respelt, merged and deleted."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from aggregator.admin.actions import Action
from aggregator.admin.base import BaseAdmin
from aggregator.core.words import label
from aggregator.models import Group
from aggregator.store.blogs import groups


class GroupForm(forms.ModelForm):
    class Meta:
        help_texts = {"name": "Give another group's name to merge this one into it."}

    def clean_name(self) -> str:
        if not label(self.cleaned_data["name"]):
            raise forms.ValidationError("A name needs a letter or a digit.")
        return self.cleaned_data["name"]


class GroupAdmin(BaseAdmin):
    row_actions = (Action("delete", "Delete", "Deleted {}.", groups.delete, warning="Its blogs stay, and leave it."),)
    mirrored = True
    can_add = False

    form = GroupForm
    fields = ("name",)
    list_display = ("name", "its_blogs")
    ordering = ("key",)
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(blog_count=Count("blogs"))

    @admin.display(description="blogs")
    def its_blogs(self, group: Any) -> str:
        url = reverse("admin:aggregator_blog_changelist", query={"group": group.key})
        return format_html('<a href="{}">{} blog{}</a>', url, group.blog_count, "" if group.blog_count == 1 else "s")

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        obj.pk = groups.rename(obj, obj.name).pk
