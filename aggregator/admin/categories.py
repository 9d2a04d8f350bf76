"""Categories, and the rules that fill them."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest
from django.utils.text import Truncator

from aggregator.admin.actions import Action
from aggregator.admin.base import BaseAdmin
from aggregator.models import Category
from aggregator.posts import categories


@transaction.atomic
def _delete(category: Category) -> None:
    Category.objects.filter(pk=category.pk).delete()
    categories.rules_changed()


class CategoryAdmin(BaseAdmin):
    row_actions = (Action("delete", "Delete", "Deleted {}.", _delete, warning="Posts stay, and leave the category."),)
    mirrored = True

    fields = ("name", "slug", "rules")
    list_display = ("name", "slug", "tags")
    search_fields = ("name", "rules")

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    @admin.display(description="rules")
    def tags(self, category: Category) -> str:
        return Truncator(", ".join(filter(None, category.rules.splitlines()))).chars(160)

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        categories.rules_changed()
        messages.info(request, "Existing posts are being sorted again in the background.")
