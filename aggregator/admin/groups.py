"""Lets an admin rename, merge and delete groups of blogs. They are created on a blog's page or by an import."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html

from aggregator.admin.actions import DELETE, Action
from aggregator.admin.base import BaseAdmin
from aggregator.core.words import fold_label
from aggregator.models import Group
from aggregator.operations import renaming
from aggregator.store.blogs import groups


class GroupForm(forms.ModelForm):
    class Meta:
        help_texts = {"name": "Give another group's name to merge this one into it."}

    def clean_name(self) -> str:
        if not fold_label(self.cleaned_data["name"]):
            raise forms.ValidationError("A name needs a letter or a digit.")
        return self.cleaned_data["name"]


class GroupAdmin(BaseAdmin):
    row_actions = (
        Action(
            name=DELETE,
            label="Delete",
            success_message="Deleted {}.",
            run=groups.delete,
            warning="Its blogs stay, and leave it.",
        ),
    )
    read_only_on_mirror = True
    can_add = False

    form = GroupForm
    fields = ("name",)
    list_display = ("name", "blogs_link")
    ordering = ("key",)
    search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(blog_count=Count("blogs"))

    @admin.display(description="blogs")
    def blogs_link(self, group: Any) -> str:
        url = reverse("admin:aggregator_blog_changelist", query={"group": group.key})
        return format_html('<a href="{}">{} blog{}</a>', url, group.blog_count, pluralize(group.blog_count))

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        renaming.follow_group(obj.key, fold_label(obj.name))
        # After a merge, the history and the redirect are for the group that remains.
        obj.pk = groups.rename(obj, obj.name).pk
